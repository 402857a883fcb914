#pragma once

#include "store/namespace.h"
#include "table/row_set.h"
#include "table/row_type.h"

// The stream that holds a table's rows, under the table's name.
namespace weir::table {

// kConflict if a stream of that name is something else.
Status check_table_name(const store::Namespace& space, std::string_view name);

// kTooLarge if the plan has other columns, and the rows are too many to carry over in one commit.
Status check_rows_can_move(const store::Namespace& space, const TablePlan& plan);

// Creates it, or carries its rows over to the plan's columns and key, matched by name or else path.
// Adds to `dropped` the rows and values that no longer fit.
Result<store::StreamHandle> ensure_table_stream(store::Namespace& space, const TablePlan& plan,
                                                const RowType& row_type, std::uint64_t& dropped);

Status load_rows(const store::Namespace& space, const store::StoredStream& stream, RowSet& rows);

}  // namespace weir::table
