#include "api/sds/event_reply.h"

#include "api/sds/read_request.h"
#include "base/text.h"

namespace weir::api {

Result<ReplyForm> form_in_query(const Call& call) {
  constexpr auto kNames = std::to_array<std::string_view>({"default", "table", "tableh"});
  return static_cast<ReplyForm>(WEIR_TRY(choice_in_query(call, "form", kNames)));
}

EventWriter event_writer_for(const Call& call) {
  return EventWriter(same_word(trim(call.exchange.header("Accept-Verbosity")), "verbose"));
}

void begin_table(JsonWriter& json, std::string_view name, std::span<const TableColumn> columns,
                 ReplyForm form) {
  json.begin_object().member("Name", name).key("Columns").begin_array();
  for (const auto& [column, code] : columns) {
    json.begin_object().member("Name", column).member("Type", type_code_name(code)).end_object();
  }
  json.end_array().key("Rows").begin_array();
  if (form != ReplyForm::kTableWithHeader) return;
  json.begin_array();
  for (const TableColumn& column : columns) json.value(column.name);
  json.end_array();
}

Status write_event_list(Call& call, JsonWriter& json, std::string_view name, const Layout& layout,
                        const std::function<Status(const query::Sink&)>& read) {
  constexpr std::size_t kEventsBetweenFlushes = 256;
  const ReplyForm form = WEIR_TRY(form_in_query(call));
  const bool is_table = form != ReplyForm::kDefault;
  EventWriter writer = is_table ? EventWriter(true) : event_writer_for(call);
  if (is_table) {
    std::vector<TableColumn> columns;
    for (const Field& field : layout.fields()) columns.push_back({field.id, field.type->code});
    begin_table(json, name, columns, form);
  } else {
    json.begin_array();
  }

  WEIR_TRY(read([&](const query::Slice& slice) -> Status {
    for (std::size_t begin = slice.begin; begin < slice.end; begin += kEventsBetweenFlushes) {
      const std::size_t end = std::min(begin + kEventsBetweenFlushes, slice.end);
      if (!is_table) writer.write_events(json.raw_value(), layout, *slice.rows, begin, end);
      for (std::size_t row = begin; is_table && row < end; ++row) {
        writer.write_table_row(json.raw_value(), layout, *slice.rows, row);
      }
      WEIR_TRY(call.exchange.flush_if_large());
    }
    return {};
  }));
  json.end_array();
  if (is_table) json.end_object();
  return {};
}

}  // namespace weir::api
