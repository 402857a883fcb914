#include "model/event_reader.h"

#include <simdjson.h>

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"
#include "model/batch.h"
#include "model/event_writer.h"
#include "model/json_writer.h"
#include "model/tick_collisions.h"

namespace weir {
namespace {

namespace ondemand = simdjson::ondemand;
using ondemand::json_type;

template <typename T>
Result<T> checked(simdjson::simdjson_result<T> outcome) {
  T value;
  if (const auto failure = std::move(outcome).get(value)) {
    return invalid("not valid JSON: {}", simdjson::error_message(failure));
  }
  return value;
}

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
  if (kind == json_type::string) return checked(value.get_string());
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

class EventReader {
 public:
  EventReader(const Layout& layout, Rows& rows) : layout_(layout), rows_(rows) {}

  Status read_all(ondemand::array events) {
    const std::size_t first_row = rows_.size();
    std::vector<std::uint64_t> below_ticks;
    for (auto event : events) {
      const std::size_t index = rows_.size() - first_row;
      const Status status = read_event(checked(event));
      if (!status.ok()) return status.with_context(fmt::format("event {}", index + 1));
      WEIR_TRY(check_batch_size(rows_.bytes()));
      if (below_tick_ != 0) {
        below_ticks.resize(index);
        below_ticks.push_back(below_tick_);
      }
    }
    if (below_ticks.empty()) return {};

    below_ticks.resize(rows_.size() - first_row);
    const auto collision = find_tick_collision(below_ticks, [&](std::size_t index) {
      return std::pair(0U, rows_.key(first_row + index));
    });
    if (!collision) return {};
    return invalid("events {} and {} {}", collision->first + 1, collision->second + 1,
                   kTickCollisionMessage);
  }

 private:
  Status read_event(Result<ondemand::value> event) {
    WEIR_TRY(event.status());
    rows_.add_row();
    key_parts_ = {};
    below_tick_ = 0;
    WEIR_TRY(read_members(*event, layout_.fields(), rows_));
    WEIR_TRY(layout_.key().encode(key_parts_, key_));
    rows_.set_last_key(key_);
    return {};
  }

  // Calls `visit(name, value)` for each member.
  template <typename Visit>
  static Status for_each_member(ondemand::value& value, Visit visit) {
    if (WEIR_TRY(checked(value.type())) != json_type::object) return invalid("expected an object");
    ondemand::object object = WEIR_TRY(checked(value.get_object()));
    for (auto outcome : object) {
      ondemand::field member = WEIR_TRY(checked(outcome));
      const std::string_view name = WEIR_TRY(checked(member.unescaped_key()));
      const Status status = visit(name, member.value());
      if (!status.ok()) return status.with_context("member " + quote(name));
    }
    return {};
  }

  Status read_members(ondemand::value& value, const std::vector<Field>& fields, Rows& rows) {
    std::size_t hint = 0;
    return for_each_member(value, [&](std::string_view name, ondemand::value& member) {
      const Field* field = find_field(fields, name, hint);
      if (field == nullptr) {
        // The parser checks only what is read, and a malformed body must be refused.
        Buffer ignored;
        return read_any(member, ignored, 0);
      }
      hint = field - fields.data() + 1;
      return read_value(member, *field, rows);
    });
  }

  Status read_value(ondemand::value& value, const Field& field, Rows& rows) {
    const json_type kind = WEIR_TRY(checked(value.type()));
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

  Status read_scalar(std::string_view text, const Field& field, Rows& rows) {
    if (!field.is_key()) {
      const bool nullable = field.presence_column != Field::kNone;
      if (text.empty() && nullable && field.scalar != TypeCode::kString) return {};
      WEIR_TRY(parse_field(field, text, scratch_));
      field.set_last(rows, scratch_);
      return {};
    }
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

  // Copies an array or object, with `copy_item(value)` writing each item.
  template <typename CopyItem>
  static Status copy_items(ondemand::value& value, Buffer& out, const Type* key_type,
                           CopyItem copy_item) {
    JsonWriter json(out);
    if (WEIR_TRY(checked(value.type())) == json_type::object) {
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
    ondemand::array array = WEIR_TRY(checked(value.get_array()));
    for (auto outcome : array) {
      ondemand::value item = WEIR_TRY(checked(outcome));
      json.raw_value();
      ++count;
      const Status status = copy_item(item);
      if (!status.ok()) return status.with_context(fmt::format("item {}", count));
    }
    json.end_array();
    return {};
  }

  Status read_collection(ondemand::value& value, const Field& field, Buffer& out) {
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

  Status read_any(ondemand::value& value, Buffer& out, std::size_t depth) {
    const json_type kind = WEIR_TRY(checked(value.type()));
    if (kind == json_type::array || kind == json_type::object) {
      if (depth == limits::kValueDepth) return invalid("nested more than {} deep", depth);
      return copy_items(value, out, nullptr,
                        [&](ondemand::value& item) { return read_any(item, out, depth + 1); });
    }
    const std::string_view text = WEIR_TRY(scalar_text(value, kind));
    if (kind == json_type::number) WEIR_TRY(checked(value.get_double()));
    kind == json_type::string ? write_json_string(out, text) : out.append(text);
    return {};
  }

  const Layout& layout_;
  Rows& rows_;
  KeyParts key_parts_;
  Key key_;
  std::uint64_t below_tick_ = 0;
  Scalar scratch_;
};

}  // namespace

Status read_events(std::string_view json, const Layout& layout, Rows& rows) {
  const simdjson::padded_string padded(json);
  ondemand::parser parser;
  ondemand::document document = WEIR_TRY(checked(parser.iterate(padded)).with_context("the body"));
  if (!trim(json).starts_with('[')) return invalid("the body must be a JSON array of events");
  ondemand::array events = WEIR_TRY(checked(document.get_array()).with_context("the body"));
  WEIR_TRY(EventReader(layout, rows).read_all(events));
  if (document.current_location().error() != simdjson::OUT_OF_BOUNDS) {
    return invalid("the body has more after its array of events");
  }
  return {};
}

}  // namespace weir
