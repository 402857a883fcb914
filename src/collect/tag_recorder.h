#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "collect/source.h"
#include "collect/tag_streams.h"

namespace weir::collect {

// Turns a source's readings into events, one commit for each call; docs/tags.md gives the rules.
// What it remembers of a tag is a copy of its last event, so a restart changes nothing. For one
// thread at a time.
class TagRecorder {
 public:
  // Without a `source`, it leaves the definitions of streams as they are.
  TagRecorder(store::Namespace& space, std::string source, std::vector<TagSpec> tags);

  // Creates the streams whose types are known, and recalls the last events. Only the first call
  // that succeeds costs anything.
  Status prepare();
  // Makes the next call look at the tag's stream again, which someone else may have written to.
  void recall(std::uint32_t tag) { unbound_.push_back(tag); }

  // `now` is the arrival of readings that name none.
  Status record(Time now, std::span<const Reading> readings);

  const std::vector<TagSpec>& tags() const { return specs_; }
  // Why the tag's last reading gave no value that could be stored; empty if it did.
  std::string_view fault_of(std::uint32_t tag) const;
  const std::map<std::uint32_t, std::string>& faults() const { return faults_; }
  // Tags without a reading since this object was made.
  std::size_t unheard() const { return unheard_; }

 private:
  struct Event;
  // A tag's stream and last event.
  struct Last {
    const Layout* layout = nullptr;  // Null without a stream that it can use.
    Time time;
    Time source_time;
    std::int64_t word = 0;
    std::int64_t raw_word = 0;
    std::unique_ptr<std::string> text;
    std::unique_ptr<std::string> reason;
    StreamNumber stream{};
    tag::Quality quality = tag::Quality::kGood;
    tag::AlarmStatus status = tag::AlarmStatus::kNotInitialized;
    bool has_raw : 1 = false;
    bool is_foreign : 1 = false;  // Its name is taken by a stream that is not a tag's.
    bool is_heard : 1 = false;

    bool has_value() const { return status != tag::AlarmStatus::kNotInitialized; }
    TagValue value() const;
    Event repeated() const;
  };

  void unbind_all();
  Status unbind_if_deleted();
  Status bind(std::span<const Reading> readings);
  static void recall_event(Last& last, const store::Slice& event);

  Status write(Time now, std::span<const Reading> readings, int attempt);
  std::string interpret(const Reading& reading, Event& event) const;
  bool is_news(const Reading& reading, const Event& event) const;
  void note_fault(std::uint32_t tag, std::string_view fault);
  static void append(Last& last, const Event& event, Rows& rows);

  store::Namespace& space_;
  TagStreams streams_;
  std::vector<TagSpec> specs_;
  std::vector<Last> lasts_;
  std::vector<std::uint32_t> unbound_;
  std::map<std::uint32_t, std::string> faults_;
  std::size_t unheard_;
  std::uint64_t catalog_version_ = 0;
};

}  // namespace weir::collect
