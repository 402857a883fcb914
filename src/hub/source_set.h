#pragma once

#include <functional>
#include <mutex>

#include "collect/source_runner.h"
#include "hub/saved_sources.h"
#include "hub/source_merge.h"
#include "store/store.h"

namespace weir::hub {

// The sources that a reload or an edit touched, by name.
struct SourceReport {
  std::vector<std::string> added;
  std::vector<std::string> changed;
  std::vector<std::string> removed;
  std::vector<std::string> warnings;
};

struct TagOrigin {
  collect::SourceStatus source;
  collect::TagState tag;
};

// The hub's running sources: those of the user's file, with what the API has done to them and
// added. A change restarts only the sources whose definitions differ, and a failed one changes
// nothing. Safe to call from any thread.
class SourceSet {
 public:
  SourceSet(store::Store& store, FileSystem& files, const Clock& clock,
            const std::string& data_folder);

  // `before_change` is given the sources to be once only it can still fail.
  using Step = std::function<Status(const SourceDefinitions&)>;
  Result<SourceReport> apply(SourcesConfig config, const Step& before_change);
  void start();
  void request_stop();
  void clear();

  // These are for administrators of the whole hub, since a source reaches into its network.
  struct View {
    SourceDefinitions current;
    SourcesConfig file;
  };
  Result<View> view(const Principal& principal) const;
  // `change` replaces, adds or removes items of `current`. They are checked, and saved before they
  // run.
  Result<SourceReport> edit(const Principal& principal, const std::function<Status(View&)>& change);

  // Leaves out those in tenants that `principal` cannot read.
  std::vector<collect::SourceStatus> status(const Principal& principal) const;
  // Of one source, or with an empty name of all.
  Result<std::vector<std::pair<std::string, collect::TagState>>> tags(
      const Principal& principal, const store::Namespace& space, std::string_view source) const;
  Result<std::optional<TagOrigin>> find_tag(const Principal& principal,
                                            const store::Namespace& space,
                                            std::string_view name) const;
  Status set_value(const Principal& principal, const store::Namespace& space, std::string_view name,
                   std::string_view text) const;

 private:
  struct Entry {
    std::shared_ptr<const SourceDefinition> definition;
    std::shared_ptr<collect::SourceRunner> runner;  // Null if it cannot run.
    std::string problem;
  };
  using Entries = std::vector<Entry>;

  Entries entries() const;
  Result<Entries> prepare(const MergedSources& wanted, const std::string& folder);
  SourceReport switch_to(Entries next, SourcesConfig file);
  Result<std::vector<std::shared_ptr<collect::SourceRunner>>> runners_in(
      const Principal& principal, const store::Namespace& space, Right right) const;

  store::Store& store_;
  const collect::Site site_;

  std::mutex change_mutex_;
  SavedSources saved_;
  bool is_running_ = false;

  mutable std::mutex mutex_;
  // These change under both mutexes.
  Entries entries_;
  SourcesConfig file_;
};

}  // namespace weir::hub
