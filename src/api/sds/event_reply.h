#pragma once

#include "api/call.h"
#include "model/event_writer.h"
#include "query/source.h"

// How the SDS reads lay out their results.
namespace weir::api {

enum class ReplyForm { kDefault, kTable, kTableWithHeader };
Result<ReplyForm> form_in_query(const Call& call);

// Honours the Accept-Verbosity header.
EventWriter event_writer_for(const Call& call);

struct TableColumn {
  std::string name;
  TypeCode code;
};
// Writes up to where the first row goes. `end_array` and `end_object` finish it.
void begin_table(JsonWriter& json, std::string_view name, std::span<const TableColumn> columns,
                 ReplyForm form);

// Writes the events that `read` gives to its sink as one value, an array or a table as ?form=
// says, and sends them as they come.
Status write_event_list(Call& call, JsonWriter& json, std::string_view name, const Layout& layout,
                        const std::function<Status(const query::Sink&)>& read);

}  // namespace weir::api
