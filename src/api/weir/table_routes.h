#pragma once

#include "api/call.h"
#include "table/grid.h"
#include "table/row_filter.h"

// What the files of the tables' routes share.
namespace weir::api {

Routes table_row_routes();
Routes table_live_routes();
Routes table_tool_routes();

// Applies the members of `body` to `old`, or without `is_patch` takes only its secrets from that.
Result<hub::TableDefinition> read_table_definition(const Json& body, const std::string& name,
                                                   const hub::TableDefinition* old, bool is_patch);
Result<std::vector<Cells>> read_table_columns(const Json& list);
// As the member `column` of the open object.
void write_table_columns(JsonWriter& json, std::span<const Cells> columns);
// As the member `columns` of the open object.
void write_headings(JsonWriter& json, std::span<const table::Heading> headings);

// From ?filter= and ?param.NAME=.
Result<table::RowFilter> row_filter_of(const Call& call, const table::Table& table);

// Calls `use` with the table that the path names, and again if that is replaced meanwhile.
Status with_table(Call& call,
                  const std::function<Status(const std::shared_ptr<table::Table>&)>& use);

}  // namespace weir::api
