#include "model/event_parser.h"

#include "base/hash.h"
#include "base/numbers.h"
#include "base/short_text.h"
#include "base/text.h"
#include "model/batch.h"
#include "model/event_writer.h"
#include "model/json_writer.h"

namespace weir {
namespace {

using ondemand::json_type;

// Lets a member's name be compared in place with the longest id, however near the end it is.
constexpr std::size_t kPaddingBytes = simdjson::SIMDJSON_PADDING + 6 * limits::kIdCharacters;

// Identifies the digits that a time has past the seventh of its fraction; zero if there are none.
std::uint64_t digits_below_tick(std::string_view time) {
  constexpr std::size_t kPointAndTickDigits = 8;
  const std::size_t point = time.find('.');
  if (point == time.npos) return 0;
  std::string_view fraction = time.substr(point);
  fraction = fraction.substr(0, fraction.find_first_not_of("0123456789", 1));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  return fraction.size() > kPointAndTickDigits ? hash_bytes(fraction) : 0;
}

// A string's contents, or a number or Boolean as it was written, so that each type reads the
// digits at its own precision.
Result<std::string_view> scalar_text(ondemand::value& value, json_type kind) {
  if (kind == json_type::string) return parsed(value.get_string());
  if (kind == json_type::array || kind == json_type::object) {
    return invalid("expected a single value, not an array or object");
  }
  const std::string_view token = trim(value.raw_json_token());
  const bool well_formed = kind == json_type::number    ? is_digit(token.back())
                           : kind == json_type::boolean ? token == "true" || token == "false"
                                                        : token == "null";
  if (!well_formed) return invalid("not valid JSON: {}", quote(token));
  return token;
}

Status parse_field(const Field& field, std::string_view text, Scalar& out) {
  Status status = parse_scalar(field.scalar, text, out);
  if (status.ok() || !is_enum(field.type->code)) return status;
  std::vector<std::string_view> names;
  for (const Property& member : field.type->properties) {
    if (same_name(member.id, text)) return parse_scalar(field.scalar, member.enum_value, out);
    names.emplace_back(member.id);
  }
  return invalid("{}, nor one of: {}", status.message(), join(names, ", "));
}

// Calls `visit(name, value)` for each member.
template <typename Visit>
Status for_each_member(ondemand::value& value, Visit visit) {
  if (WEIR_TRY(parsed(value.type())) != json_type::object) return invalid("expected an object");
  ondemand::object object = WEIR_TRY(parsed(value.get_object()));
  for (auto outcome : object) {
    ondemand::field member = WEIR_TRY(parsed(outcome));
    const std::string_view name = WEIR_TRY(parsed(member.unescaped_key()));
    const Status status = visit(name, member.value());
    if (!status.ok()) return status.with_context("member " + quote(name));
  }
  return {};
}

// Copies an array or object, with `copy_item(value)` writing each item.
template <typename CopyItem>
Status copy_items(ondemand::value& value, Buffer& out, const Type* key_type, CopyItem copy_item) {
  JsonWriter json(out);
  if (WEIR_TRY(parsed(value.type())) == json_type::object) {
    json.begin_object();
    Scalar key;
    WEIR_TRY(for_each_member(value, [&](std::string_view name, ondemand::value& item) -> Status {
      if (key_type != nullptr) WEIR_TRY(parse_scalar(key_type->code, name, key));
      json.key(name).raw_value();
      return copy_item(item);
    }));
    json.end_object();
    return {};
  }
  json.begin_array();
  std::size_t count = 0;
  ondemand::array array = WEIR_TRY(parsed(value.get_array()));
  for (auto outcome : array) {
    ondemand::value item = WEIR_TRY(parsed(outcome));
    json.raw_value();
    ++count;
    const Status status = copy_item(item);
    if (!status.ok()) return status.with_context(fmt::format("item {}", count));
  }
  json.end_array();
  return {};
}

Status read_any(ondemand::value& value, Buffer& out, std::size_t depth) {
  const json_type kind = WEIR_TRY(parsed(value.type()));
  if (kind == json_type::array || kind == json_type::object) {
    if (depth == limits::kValueDepth) return invalid("nested more than {} deep", depth);
    return copy_items(value, out, nullptr,
                      [&](ondemand::value& item) { return read_any(item, out, depth + 1); });
  }
  const std::string_view text = WEIR_TRY(scalar_text(value, kind));
  if (kind == json_type::number) WEIR_TRY(parsed(value.get_double()));
  kind == json_type::string ? write_json_string(out, text) : out.append(text);
  return {};
}

// Whether the member is spelled exactly as the field, as it nearly always is.
bool is_spelled_as(const ondemand::field& member, const Field& field) {
  const std::size_t size = field.json_name.size() - 2;
  return equals_short({member.key().raw(), size}, {field.json_name.data() + 1, size});
}

}  // namespace

Status not_json(simdjson::error_code failure) {
  return invalid("not valid JSON: {}", simdjson::error_message(failure));
}

JsonArrayBody::JsonArrayBody(std::string_view json) {
  std::memset(padded_.room(json.size() + kPaddingBytes) + json.size(), 0, kPaddingBytes);
  padded_.append(json);
}

Result<ondemand::array> JsonArrayBody::open(std::string_view items) {
  document_ = WEIR_TRY(parsed(parser_.iterate(padded_.data(), padded_.size(), padded_.capacity()))
                           .with_context("the body"));
  if (!trim(padded_.view()).starts_with('['))
    return invalid("the body must be a JSON array of {}", items);
  return parsed(document_.get_array()).with_context("the body");
}

Status JsonArrayBody::check_end() {
  if (document_.current_location().error() == simdjson::OUT_OF_BOUNDS) return {};
  return invalid("the body has more after its array");
}

Status EventParser::read_event(ondemand::value event, const Layout& layout, Rows& rows) {
  rows.add_row();
  const bool is_time = layout.key().is_time();
  key_parts_[0].word = 0;
  if (!is_time) key_parts_ = {};
  key_parts_seen_ = 0;
  below_tick_ = 0;
  WEIR_TRY(read_members(event, layout.fields(), rows));
  if (is_time) {
    rows.columns[0].words.back() = key_parts_[0].word;
  } else {
    WEIR_TRY(layout.key().encode(key_parts_, key_));
    rows.set_last_key(key_);
  }
  ++events_;
  if (below_tick_ != 0) {
    below_ticks_.resize(events_);
    below_ticks_.back() = below_tick_;
  }
  return {};
}

bool EventParser::had_whole_key(const Layout& layout) const {
  return std::popcount(key_parts_seen_) == std::ranges::count_if(layout.fields(), &Field::is_key);
}

Status EventParser::skip(ondemand::value& value) {
  Buffer ignored;
  return read_any(value, ignored, 0);
}

const std::vector<std::uint64_t>& EventParser::below_ticks() {
  if (!below_ticks_.empty()) below_ticks_.resize(events_);
  return below_ticks_;
}

Status EventParser::read_members(ondemand::value& value, const std::vector<Field>& fields,
                                 Rows& rows) {
  ondemand::object object;
  if (value.get_object().get(object) != simdjson::SUCCESS) return invalid("expected an object");
  std::size_t next = 0;
  for (auto outcome : object) {
    if (outcome.error()) return not_json(outcome.error());
    ondemand::field& member = outcome.value_unsafe();
    const Field* field =
        next < fields.size() && is_spelled_as(member, fields[next]) ? &fields[next] : nullptr;
    const std::string_view name =
        field != nullptr ? std::string_view(field->id) : WEIR_TRY(parsed(member.unescaped_key()));
    if (field == nullptr) field = find_field(fields, name, next);
    if (field != nullptr) next = field - fields.data() + 1;
    if (field != nullptr && read_common_value(member.value(), *field, rows)) continue;
    const Status status =
        field != nullptr ? read_value(member.value(), *field, rows) : skip(member.value());
    if (!status.ok()) return status.with_context("member " + quote(name));
  }
  return {};
}

// A short way for a time key and for a plain Double. False leaves the value to `read_value`.
bool EventParser::read_common_value(ondemand::value& value, const Field& field, Rows& rows) {
  if (field.scalar == TypeCode::kDateTime && field.is_key()) {
    const std::string_view token = value.raw_json_token();
    if (!equals_short(token, time_token_) || token.empty()) {
      const bool is_quoted = token.size() > 2 && token.front() == '"' && token.back() == '"';
      const std::string_view text = is_quoted ? token.substr(1, token.size() - 2) : "";
      const auto time = parse_time(text);
      if (!time || digits_below_tick(text) != 0) return false;
      time_token_ = token;
      time_ticks_ = ticks_of(time->utc);
    }
    key_parts_[field.key_part].word = time_ticks_;
    key_parts_seen_ |= 1U << field.key_part;
    return value.get_raw_json_string().error() == simdjson::SUCCESS;
  }
  if (field.scalar != TypeCode::kDouble || field.is_key()) return false;
  const std::string_view token = value.raw_json_token();
  const bool is_number =
      !token.empty() && (is_digit(token.front()) || token.front() == '-') && is_digit(token.back());
  const auto number = is_number ? parse_float<double>(token) : std::nullopt;
  if (number) field.set_last(rows, {.word = word_of(*number)});
  return number.has_value();
}

Status EventParser::read_value(ondemand::value& value, const Field& field, Rows& rows) {
  const json_type kind = WEIR_TRY(parsed(value.type()));
  if (kind == json_type::null) {
    if (field.is_key()) return invalid("a key cannot be null");
    if (field.presence_column == Field::kNone) {
      return invalid("a {} cannot be null; leave it out for its default, or use a Nullable type",
                     type_code_name(field.type->code));
    }
    return scalar_text(value, kind).status();
  }
  if (field.form == Field::Form::kScalar) {
    return read_scalar(WEIR_TRY(scalar_text(value, kind)), field, rows);
  }
  if (field.form == Field::Form::kObject) {
    rows.columns[field.presence_column].words.back() = 1;
    return read_members(value, field.members, rows);
  }
  const bool is_list = field.form == Field::Form::kList;
  if (kind != (is_list ? json_type::array : json_type::object)) {
    return invalid("expected {}", is_list ? "an array" : "an object");
  }
  Buffer json;
  WEIR_TRY(field.element ? read_collection(value, field, json) : read_any(value, json, 0));
  field.set_last(rows, {.text = json.view()});
  return {};
}

Status EventParser::read_scalar(std::string_view text, const Field& field, Rows& rows) {
  if (!field.is_key()) {
    const bool nullable = field.presence_column != Field::kNone;
    if (text.empty() && nullable && field.scalar != TypeCode::kString) return {};
    WEIR_TRY(parse_field(field, text, scratch_));
    field.set_last(rows, scratch_);
    return {};
  }
  key_parts_seen_ |= 1U << field.key_part;
  Scalar& part = key_parts_.at(field.key_part);
  WEIR_TRY(parse_scalar(field.scalar, text, part));
  if (field.offset_column != Field::kNone) {
    rows.columns[field.offset_column].words.back() = part.offset_minutes;
  }
  if (field.scalar == TypeCode::kDateTime || field.scalar == TypeCode::kDateTimeOffset) {
    below_tick_ += digits_below_tick(text) * (field.key_part + 1);
  }
  return {};
}

Status EventParser::read_collection(ondemand::value& value, const Field& field, Buffer& out) {
  const Element& element = *field.element;
  Rows row(element.shape);
  EventWriter writer;
  const Type* key_type =
      field.form == Field::Form::kDictionary ? field.type->arguments[0].get() : nullptr;
  return copy_items(value, out, key_type, [&](ondemand::value& item) -> Status {
    row.clear();
    row.add_row();
    WEIR_TRY(read_value(item, element.field, row));
    writer.write_value(out, element.field, row, 0);
    return check_batch_size(out.size());
  });
}

}  // namespace weir
