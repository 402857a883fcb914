#include "client/entry.h"

#include "base/text.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

namespace weir::client {
namespace {

const Field* scalar_field(const Layout& layout, std::string_view id) {
  const Field* field = layout.find(id);
  return field != nullptr && !field->is_key() && field->form == Field::Form::kScalar ? field
                                                                                     : nullptr;
}

std::string unless_good(std::string_view name) {
  return same_word(name.substr(0, 4), "Good") ? "" : std::string(name);
}

std::string quality_in(const Field& field, ScalarView value) {
  if (field.scalar == TypeCode::kString) return unless_good(value.text);
  if (is_enum(field.type->code)) {
    const std::string number = std::to_string(value.word);
    const auto member = std::ranges::find(field.type->properties, number, &Property::enum_value);
    return member == field.type->properties.end() ? number : unless_good(member->id);
  }
  if (field.scalar == TypeCode::kUInt32) {
    // An OPC UA status code.
    constexpr int kSeverityShift = 30;
    const std::int64_t severity = value.word >> kSeverityShift;
    return severity == 0 ? "" : severity == 1 ? "Uncertain" : "Bad";
  }
  return is_integer(field.scalar) && value.word != 0 ? std::to_string(value.word) : "";
}

}  // namespace

EntryForm::EntryForm(const RemoteType& type)
    : layout_(&type.layout),
      quality_(scalar_field(type.layout, "Quality")),
      system_state_(scalar_field(type.layout, "SystemStateCode")),
      is_questionable_(scalar_field(type.layout, "IsQuestionable")) {
  const std::vector<Field>& fields = layout_->fields();
  const auto keys = std::ranges::count_if(fields, &Field::is_key);
  for (const Field& field : fields) {
    if (field.is_key() && keys == 1) key_ = &field;
    const bool is_alone = std::ssize(fields) == keys + 1;
    if (!field.is_key() && (is_alone || same_word(field.id, "Value"))) value_ = &field;
  }
  for (const Property* property : all_properties(*type.definition)) {
    if (property->is_quality && quality_ == nullptr)
      quality_ = scalar_field(*layout_, property->id);
  }
  if (quality_ == value_) quality_ = nullptr;
}

void EntryForm::write_timestamp(Buffer& out, EventWriter& writer, const Rows& rows,
                                std::size_t row) const {
  if (key_ == nullptr) return write_json_string(out, layout_->key().format(rows.key(row)));
  writer.write_member(out, *layout_, *key_, rows, row);
}

void EntryForm::write_value(Buffer& out, EventWriter& writer, const Rows& rows,
                            std::size_t row) const {
  if (value_ != nullptr) return writer.write_value(out, *value_, rows, row);
  JsonWriter json(out);
  json.begin_object();
  for (const Field& field : layout_->fields()) {
    if (!field.is_key()) writer.write_value(json.key(field.id).raw_value(), field, rows, row);
  }
  json.end_object();
}

std::string EntryForm::quality(const Rows& rows, std::size_t row) const {
  const auto is_set = [&](const Field* field) {
    return field != nullptr && field->get(rows, row).word != 0;
  };
  if (is_set(system_state_)) return "Bad";
  if (is_set(is_questionable_)) return "Uncertain";
  if (quality_ == nullptr || quality_->is_null(rows, row)) return "";
  return quality_in(*quality_, quality_->get(rows, row));
}

std::string plain_text(std::string_view json) {
  if (!json.starts_with('"')) return json == "null" ? "" : std::string(json);
  if (json.find('\\') == json.npos) return std::string(json.substr(1, json.size() - 2));
  return Json::parse(json).text();
}

}  // namespace weir::client
