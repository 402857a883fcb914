#pragma once

#include "store/namespace.h"
#include "table/row_set.h"
#include "table/row_type.h"

namespace weir::table {

// Writes rows to one time-keyed stream for each id. For one thread at a time.
class IdStreams {
 public:
  // All three outlive it.
  IdStreams(const TablePlan& plan, const RowType& row_type, store::Namespace& space);

  // Adds the last of `rows` to the request, as an event at `time`. `id` is any key that only rows
  // of this id have.
  Status add(KeyView id, const Rows& rows, Time time, store::WriteRequest& request);
  // Call it after each request, sent or not.
  void end_request(bool was_written);

 private:
  // Where the table's columns lie in a stream's type, which may have more.
  struct Mapping {
    TypePtr type;
    Layout layout;
    std::vector<const Field*> fields;  // As `columns_`. Null where the type lacks one.
  };
  struct Target {
    StreamNumber stream;
    const Mapping* mapping;
  };

  std::string stream_id(const Rows& rows) const;
  const Mapping* map(const TypePtr& type);
  Result<std::optional<Target>> claim(const std::string& id, store::WriteRequest& request);
  Result<bool> create_if_restricted(const std::string& id);
  Result<bool> widen(const store::StreamHandle& stream, const Mapping& mapping);

  const TablePlan& plan_;
  const RowType& row_type_;
  store::Namespace& space_;
  std::vector<std::size_t> columns_;
  TypePtr type_;
  std::map<std::string, Mapping> mappings_;
  KeyMap<Target> targets_;
  // Those that the request creates, and their folded ids.
  KeyMap<Target> new_targets_;
  std::set<std::string> new_ids_;
};

}  // namespace weir::table
