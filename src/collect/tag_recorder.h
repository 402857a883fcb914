#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collect/source.h"
#include "store/namespace.h"

namespace weir::collect {

struct TagSpec {
  std::string name;
  TypeCode value_type;
};

// Turns a source's scans into events, one commit per scan, and creates each tag's stream.
// Every good reading is recorded. A fault is recorded once, with the last value and Bad quality,
// and not at all for a tag that has never had a value. For one thread at a time.
class TagRecorder {
 public:
  TagRecorder(store::Namespace& space, const std::vector<TagSpec>& tags);

  Status record(Time time, std::span<const Reading> readings);
  // Why a tag cannot be stored, if any cannot.
  const std::string& unusable_tag() const { return unusable_tag_; }

 private:
  struct Tag {
    std::string name;
    TypePtr type;
    store::StreamHandle stream;  // Null if it cannot be stored.
    std::optional<Scalar> last_value;
    std::string recorded_fault;
  };

  Status bind_streams();
  Status recall_last_event(Tag& tag, store::HistoryReader& history);
  Status write(Time time, std::span<const Reading> readings);

  store::Namespace& space_;
  std::vector<Tag> tags_;
  bool bound_ = false;
  std::string unusable_tag_;
};

}  // namespace weir::collect
