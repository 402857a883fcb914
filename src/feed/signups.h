#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "feed/cursor.h"
#include "feed/signup.h"
#include "store/system_log.h"

namespace weir::feed {

// Who is asking, and in which namespace.
struct Caller {
  const store::Namespace& space;
  const Principal& principal;
};

// The Change Broker's signups. A signup is a selection in the system log, and its readers keep
// their own places, so an idle one costs nothing and reading changes nothing.
// Its owner may do everything with it; an administrator may see and delete it.
// Safe to call from any thread.
class Signups {
 public:
  // A signup expires once it has not been used for `idle_life`.
  Signups(store::SystemLog& system, const Clock& clock, Ticks idle_life);

  Result<Signup> create(const Caller& caller, std::string name, const std::vector<std::string>& ids,
                        std::optional<std::string> query = std::nullopt);
  // Oldest first.
  Result<std::vector<Signup>> list(const Caller& caller);

  struct Activity {
    Signup signup;
    Time expires;  // Unless it is used before.
    // Of the latest read since the hub started, and the commits that came after what it took.
    std::optional<Time> last_read;
    std::uint64_t commits_behind = 0;
  };
  // In the same order.
  Result<std::vector<Activity>> activity(const Caller& caller);

  struct Opened {
    Signup signup;
    std::string bookmark;  // From now on. Empty unless the signup is active and the caller's.
  };
  // The owner's first call activates the signup.
  Result<Opened> open(const Caller& caller, std::string_view id);

  struct Described {
    Signup signup;
    std::shared_ptr<const Selection> selection;
  };
  Result<Described> describe(const Caller& caller, std::string_view id);

  Result<Signup> rename(const Caller& caller, std::string_view id, std::string name);
  // Returns the ids to remove that were not there.
  Result<std::vector<std::string>> edit_resources(const Caller& caller, std::string_view id,
                                                  const std::vector<std::string>& add,
                                                  const std::vector<std::string>& remove);
  Status remove(const Caller& caller, std::string_view id);

  struct Progress {
    std::string bookmark;    // After what the consumer took.
    std::uint64_t sequence;  // Of the last commit that it has had whole.
  };
  Result<Progress> read(const Caller& caller, std::string_view id, std::string_view bookmark,
                        const Consumer& consumer);

  // The last event of each stream that has one, and the bookmark of that very moment.
  struct Snapshot {
    std::vector<store::StreamHandle> streams;
    Batch events;  // One change for each of `streams`.
    std::string bookmark;
  };
  Result<Snapshot> snapshot(const Caller& caller, std::string_view id);

 private:
  struct Entry {
    std::mutex mutex;
    Signup signup;
    std::shared_ptr<const Selection> selection;  // Null once the signup is deleted.
    std::optional<Time> last_read;
    std::uint64_t read_to = 0;  // The sequence of a commit.
  };
  struct Locked {
    std::shared_ptr<Entry> entry;
    std::unique_lock<std::mutex> lock;
    Entry* operator->() const { return entry.get(); }
  };
  enum class Need { kToSee, kToOwn, kToOwnActive };

  Result<Locked> lock(const Caller& caller, std::string_view id, Need need);
  Result<Described> use(const Caller& caller, std::string_view id);
  std::vector<std::shared_ptr<Entry>> entries_in(const std::string& namespace_key);
  Status make_room(const std::string& namespace_key);
  Status erase(Entry& entry);
  Signup used_now(Signup signup) const;
  void note_use(Entry& entry);
  void expire_if_idle(Entry& entry);
  Status save(Entry& entry, Signup signup, std::optional<std::vector<Resource>> resources = {});

  store::SystemLog& system_;
  const Clock& clock_;
  const Ticks idle_life_;

  std::mutex creation_mutex_;
  std::mutex mutex_;  // Taken after an entry's, never before.
  std::map<std::string, std::map<std::string, std::shared_ptr<Entry>>>
      entries_;  // By namespace and id.
};

}  // namespace weir::feed
