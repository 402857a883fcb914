#include "cli/import/importer.h"

#include "base/numbers.h"
#include "base/text.h"
#include "cli/progress.h"
#include "model/event_reader.h"
#include "model/id.h"
#include "model/tag.h"
#include "model/type_json.h"

namespace weir::cli {
namespace {

constexpr std::size_t kMessageBytes = 2 * limits::kMiB;

bool is_numeric(TypeCode code) { return code >= TypeCode::kSByte && code <= TypeCode::kDecimal; }

// A time column may stand for a time key of any name, and Value for the only other property.
const Field* field_for(const Layout& layout, std::string_view column) {
  if (const Field* named = layout.find(column)) return named;
  const auto& fields = layout.fields();
  if (Sheet::is_time_column(column) && layout.key().is_time())
    return &*std::ranges::find_if(fields, &Field::is_key);
  const bool has_one_value = fields.size() == 2 && fields[0].is_key() != fields[1].is_key();
  return same_word(column, Sheet::kValue) && has_one_value ? &fields[fields[0].is_key() ? 1 : 0]
                                                           : nullptr;
}

}  // namespace

Importer::Target& Importer::target_of(std::string_view id) {
  std::string scratch;
  const std::string_view folded = fold_case(id, scratch);
  const auto found = targets_.find(folded);
  return found != targets_.end() ? found->second
                                 : targets_.emplace(folded, Target{std::string(id)}).first->second;
}

std::size_t Importer::new_streams() const {
  return std::ranges::count_if(targets_,
                               [](const auto& entry) { return !entry.second.new_type_id.empty(); });
}

Status Importer::survey(const SheetEvent& event, const CsvReader& csv) {
  WEIR_TRY(check_id(event.stream));
  Target& target = target_of(event.stream);
  ++events_;
  for (const auto& [column, cell] : event.cells) {
    if (Sheet::is_time_column(column)) times_.learn(cell);
    if (same_word(column, tag::kPropertyIds[tag::kQuality]) && !cell.empty())
      target.has_quality = true;
    if (!same_word(column, Sheet::kValue) || cell.empty()) continue;
    const Result<std::string> number = csv.plain_number(cell);
    // A code such as 007 would not come back as it is.
    const bool is_padded = cell.size() > 1 && cell[0] == '0' && std::ranges::all_of(cell, is_digit);
    const bool is_number =
        !is_padded && (!number.ok() || parse_scalar(TypeCode::kDouble, *number, scratch_).ok());
    const auto integer = number.ok() ? parse_integer<std::int64_t>(*number) : std::nullopt;
    constexpr std::int64_t kLargestExact = std::int64_t{1} << 53;
    target.has_number |= is_number;
    if (!is_number && std::exchange(target.are_numbers, false)) target.first_text_row = event.row;
    target.are_integers &= integer.has_value();
    target.are_unsigned &= number.ok() && parse_integer<std::uint64_t>(*number).has_value();
    target.exceed_double |= integer && (*integer > kLargestExact || *integer < -kLargestExact);
    target.are_booleans &= same_word(cell, "true") || same_word(cell, "false");
  }
  return {};
}

Status Importer::find_streams() {
  constexpr std::size_t kIdsPerRequest = 5'000;
  for (auto next = targets_.begin(); next != targets_.end();) {
    Buffer ids;
    JsonWriter json(ids);
    json.begin_array();
    for (std::size_t count = 0; count < kIdsPerRequest && next != targets_.end(); ++count)
      json.value((next++)->second.id);
    json.end_array();
    const Json reply = WEIR_TRY(hub_.call_for_json("POST", "~/Bulk/Streams/Resolved", ids.view()));
    for (const Json& stream : reply["Data"].items())
      target_of(stream["Id"].text()).layout = WEIR_TRY(layouts_.of(stream));
    for (const Json& failure : reply["ChildErrors"].items()) {
      if (failure["StatusCode"].integer() != 404) return invalid("{}", failure["Error"].text());
      WEIR_TRY(choose_type(target_of(failure["StreamId"].text())));
    }
  }
  return {};
}

Status Importer::choose_type(Target& target) {
  TypeCode code =
      target.are_integers && target.exceed_double ? TypeCode::kInt64 : TypeCode::kDouble;
  if (target.are_unsigned && !target.are_integers) code = TypeCode::kUInt64;
  if (!target.are_numbers) code = target.are_booleans ? TypeCode::kBoolean : TypeCode::kString;
  if (type_id_.empty() && code == TypeCode::kString && target.has_number) {
    return invalid(
        "row {}: the new stream {} has numbers, but this value is not one; correct it, or name a "
        "type with --type",
        target.first_text_row, quote(target.id));
  }
  // The same types as sources and line protocol make.
  const TypePtr usual = target.has_quality
                            ? tag::make_type(code)
                            : make_time_series_type("weir." + type_code_name(code),
                                                    {{std::string(Sheet::kValue), code}});
  target.new_type_id = type_id_.empty() ? usual->id : type_id_;
  auto& [definition, layout] = new_types_[target.new_type_id];
  if (layout == nullptr && type_id_.empty()) {
    Buffer text;
    JsonWriter json(text);
    write_type(json, *usual);
    definition = text.str();
    layout = WEIR_TRY(layouts_.add(Json::parse(definition)));
  } else if (layout == nullptr) {
    layout = WEIR_TRY(layouts_.add(
        WEIR_TRY(hub_.call_for_json("GET", "~/Types/" + link::percent_encode(type_id_)))));
  }
  target.layout = layout;
  return {};
}

Status Importer::write_cell(JsonWriter& json, const Field& field, std::string_view cell,
                            const CsvReader& csv) {
  if (field.form != Field::Form::kScalar) {
    json.raw_value().append(cell);
    return Json::parse(cell).status().ok() ? Status() : invalid("{} is not JSON", quote(cell));
  }
  if (field.scalar == TypeCode::kDateTime || field.scalar == TypeCode::kDateTimeOffset) {
    const OffsetTime time = WEIR_TRY(times_.read(cell));
    write_scalar_json(json.raw_value(), field.scalar, {ticks_of(time.utc), time.offset.count()});
  } else if (is_numeric(field.scalar) && !is_enum(field.type->code)) {
    json.value(WEIR_TRY(csv.plain_number(cell)));
  } else {
    json.value(cell);
  }
  return {};
}

Status Importer::write_event(JsonWriter& json, const SheetEvent& event, const CsvReader& csv) {
  const Target& target = target_of(event.stream);
  const Layout& layout = *target.layout;
  std::vector<const Field*> given;
  json.begin_object();
  for (const auto& [column, cell] : event.cells) {
    const Field* field = field_for(layout, column);
    if (field == nullptr && cell.empty()) continue;
    if (field == nullptr) {
      return invalid(
          "stream {} has no property {}; pass it over with --ignore-column{}", quote(target.id),
          quote(column),
          target.new_type_id.empty() ? "" : ", or name the new stream's type with --type");
    }
    if (std::ranges::count(given, field) > 0)
      return invalid("two columns give the property {}; join them into one", quote(field->id));
    given.push_back(field);
    if (cell.empty() && field->presence_column != Field::kNone) continue;
    if (cell.empty() && field->scalar != TypeCode::kString)
      return invalid("{} is empty, and stream {} cannot hold null there", column, quote(target.id));
    WEIR_TRY(write_cell(json.key(field->id), *field, cell, csv).with_context(column));
  }
  json.end_object();
  for (const Field& field : layout.fields()) {
    // Any other property may be left to its default, but a sheet without these is a mistake.
    const bool is_needed = field.is_key() || &field == field_for(layout, Sheet::kValue);
    if (is_needed && std::ranges::count(given, &field) == 0)
      return invalid("stream {} needs a column {}", quote(target.id), quote(field.id));
  }
  return {};
}

Status Importer::check() {
  Progress progress("Checking", 2 * sheet_.bytes());
  WEIR_TRY(sheet_.for_each_event([&](const SheetEvent& event, const CsvReader& csv) {
    progress.show(csv.bytes_read(), events_);
    return survey(event, csv);
  }));
  WEIR_TRY(find_streams());
  Buffer text;
  Rows rows;
  return sheet_.for_each_event([&](const SheetEvent& event, const CsvReader& csv) -> Status {
    progress.show(sheet_.bytes() + csv.bytes_read(), events_);
    text.clear();
    JsonWriter json(text);
    WEIR_TRY(write_event(json.begin_array(), event, csv));
    json.end_array();
    const Layout& layout = *target_of(event.stream).layout;
    rows.reset(layout.shape());
    const Status read = read_events(text.view(), layout, rows);
    // Without "event 1: ".
    return read.ok() ? read : invalid("{}", read.message().substr(read.message().find(": ") + 2));
  });
}

Status Importer::post(std::string_view kind, std::string_view body) {
  return hub_
      .call({"POST",
             "~/omf",
             {{"messagetype", std::string(kind)}, {"messageformat", "json"}, {"omfversion", "1.2"}},
             body})
      .status();
}

Status Importer::create_streams() {
  for (const auto& [id, type] : new_types_) {
    if (!type.first.empty()) WEIR_TRY(hub_.call_for_json("POST", "~/Types/" + id, type.first));
  }
  for (auto next = targets_.begin(); !new_types_.empty() && next != targets_.end();) {
    Buffer body;
    JsonWriter json(body);
    for (json.begin_array(); next != targets_.end() && body.size() < kMessageBytes; ++next) {
      const Target& target = next->second;
      if (!target.new_type_id.empty())
        json.begin_object()
            .member("id", target.id)
            .member("typeid", target.new_type_id)
            .end_object();
    }
    json.end_array();
    WEIR_TRY(post("container", body.view()));
  }
  return {};
}

Status Importer::send() {
  WEIR_TRY(create_streams());
  Progress progress("Importing", sheet_.bytes());
  Buffer body;
  std::string open_stream;
  std::size_t written = 0;
  std::size_t stored = 0;
  const auto flush = [&]() -> Status {
    body.append("]}]");
    WEIR_TRY(post("data", body.view())
                 .with_context(fmt::format(
                     "after {} event(s) were stored (importing again is safe)", stored)));
    body.clear();
    stored = written;
    return {};
  };
  WEIR_TRY(sheet_.for_each_event([&](const SheetEvent& event, const CsvReader& csv) -> Status {
    if (body.empty() || event.stream != open_stream) {
      body.append(body.empty() ? R"([{"containerid":)" : R"(]},{"containerid":)");
      write_json_string(body, open_stream = event.stream);
      body.append(R"(,"values":[)");
    } else {
      body.append(',');
    }
    JsonWriter json(body);
    WEIR_TRY(write_event(json, event, csv));
    progress.show(csv.bytes_read(), ++written);
    return body.size() < kMessageBytes ? Status() : flush();
  }));
  return body.empty() ? Status() : flush();
}

}  // namespace weir::cli
