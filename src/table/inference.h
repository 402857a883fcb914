#pragma once

#include "table/table_plan.h"

namespace weir::table {

struct Inference {
  // Keys of the table that the messages call for, such as its delimiter.
  Cells settings;
  std::vector<Cells> columns;
  // What the messages leave open. Such a column is text, which loses nothing.
  std::vector<std::string> doubts;
};

// Works out the columns of at least one message. Those that cannot be read become doubts, unless
// none can.
Result<Inference> infer_columns(const TablePlan& plan, std::span<const Delivery> messages);

}  // namespace weir::table
