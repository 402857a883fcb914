#pragma once

#include "table/message.h"
#include "table/table_plan.h"

namespace weir::table {

// The body in the encoding that the table's format takes, without a byte-order mark. It may point
// into `room`.
Result<std::string_view> decode_body(const TablePlan& plan, std::string_view body,
                                     std::string& room);

// Turns messages into records that each have their key. For one thread at a time.
class MessageReader {
 public:
  // `plan` outlives it.
  explicit MessageReader(const TablePlan& plan);

  // Adds all of the message's records, or none.
  Status read(const Message& message, Time arrival, Records& out);

 private:
  Status add_records(const Message& message, Time arrival, Records& out);
  Status check_keys(const Records& records, std::size_t record) const;

  const TablePlan& plan_;
  std::unique_ptr<Parser> parser_;
  std::vector<std::size_t> from_topic_;
  std::vector<std::size_t> required_;
  std::string decoded_;
};

}  // namespace weir::table
