#include "push/roles.h"

#include "base/text.h"
#include "model/event_writer.h"
#include "model/json_writer.h"
#include "model/tag.h"

namespace weir::push {
namespace {

constexpr std::size_t kRememberedTypes = 64;

Roles assign_roles(const store::TypeHandle& type) {
  Roles roles{type, tag::is_tag_type(*type->definition)};
  for (const Field& field : type->layout->fields()) {
    if (!field.is_key()) roles.others.push_back(&field);
  }
  const auto named = [&](tag::Property property) -> const Field* {
    const Field* field = type->layout->find(tag::kPropertyIds.at(property));
    return field != nullptr && !field->is_key() ? field : nullptr;
  };
  roles.value = roles.others.size() == 1 ? roles.others.front() : named(tag::kValue);
  std::erase(roles.others, roles.value);
  if (roles.value == nullptr || roles.others.empty()) return roles;
  roles.quality = named(tag::kQuality);
  roles.status = named(tag::kStatus);
  roles.raw = named(tag::kRaw);
  std::erase(roles.others, roles.quality);
  return roles;
}

}  // namespace

const Roles& RoleCache::find(const store::TypeHandle& type) {
  auto found = std::ranges::find(known_, type, &Roles::type);
  if (found == known_.end()) {
    if (known_.size() == kRememberedTypes) known_.pop_back();
    found = known_.insert(known_.end(), assign_roles(type));
  }
  std::iter_swap(known_.begin(), found);
  return known_.front();
}

std::string text_of(const Field& field, const RecordView& record) {
  if (field.is_null(record.rows, record.row)) return "";
  if (field.form == Field::Form::kScalar && field.scalar == TypeCode::kString) {
    return std::string(field.get(record.rows, record.row).text);
  }
  if (field.form == Field::Form::kScalar && field.scalar == TypeCode::kChar) {
    return encode_character(static_cast<char32_t>(field.get(record.rows, record.row).word));
  }
  Buffer json;
  EventWriter().write_value(json, field, record.rows, record.row);
  const std::string_view text = json.view();
  return std::string(text.starts_with('"') ? text.substr(1, text.size() - 2) : text);
}

std::string event_json(const RecordView& record) {
  Buffer event;
  EventWriter().write_event(event, record.stream->layout(), record.rows, record.row);
  return event.str();
}

std::string user_fields_json(const store::StoredStream& stream) {
  Buffer json;
  for (const auto& [name, value] : stream.definition.metadata) {
    if (tag::is_reserved_key(name) || tag::is_record_member(name)) continue;
    json.append(',');
    JsonWriter(json).member(name, value);
  }
  return json.str();
}

}  // namespace weir::push
