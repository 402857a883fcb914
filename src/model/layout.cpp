#include "model/layout.h"

#include <algorithm>

#include "base/text.h"
#include "model/json_writer.h"

namespace weir {
namespace {

int add_column(Shape& shape, ColumnKind kind) {
  shape.push_back(kind);
  return static_cast<int>(shape.size()) - 1;
}

bool may_be_null(TypeCode code) {
  if (family_of(code) != Family::kPlain) return family_of(code) != Family::kEnum;
  return code == TypeCode::kObject || code == TypeCode::kString || code == TypeCode::kVersion;
}

Field make_field(const std::string& id, const TypePtr& type, Shape& shape,
                 int key_part = Field::kNone);

std::shared_ptr<const Element> make_element(const Type& collection) {
  TypePtr type;
  if (family_of(collection.code) == Family::kArray) {
    type = std::make_shared<const Type>(Type{.code = scalar_of(collection.code)});
  } else if (collection.arguments.empty()) {
    return nullptr;
  } else {
    type = collection.arguments.back();
  }
  auto element = std::make_shared<Element>();
  element->field = make_field("", type, element->shape);
  return element;
}

Field make_field(const std::string& id, const TypePtr& type, Shape& shape, int key_part) {
  Buffer name;
  JsonWriter(name).key(id);
  Field field{.id = id, .json_name = name.str(), .type = type, .key_part = key_part};

  const TypeCode code = type->code;
  if (code == TypeCode::kObject) {
    field.form = Field::Form::kObject;
    for (const Property* property : all_properties(*type)) {
      field.members.push_back(make_field(property->id, property->type, shape));
    }
  } else if (family_of(code) == Family::kArray || family_of(code) == Family::kCollection) {
    field.form = code == TypeCode::kDictionary ? Field::Form::kDictionary : Field::Form::kList;
    field.element = make_element(*type);
    field.column = add_column(shape, ColumnKind::kText);
  } else {
    field.scalar = scalar_of(code);
    if (!field.is_key()) field.column = add_column(shape, column_kind(field.scalar));
    if (field.scalar == TypeCode::kDateTimeOffset) {
      field.offset_column = add_column(shape, ColumnKind::kInteger);
    }
  }
  if (may_be_null(code) && !field.is_key()) {
    field.presence_column = add_column(shape, ColumnKind::kInteger);
  }
  return field;
}

}  // namespace

Layout::Layout(const Type& type) {
  const std::vector<const Property*> keys = key_properties(type);
  WEIR_CHECK(!keys.empty());
  std::vector<TypeCode> key_codes(keys.size());
  std::ranges::transform(keys, key_codes.begin(), [](auto* key) { return key->type->code; });
  key_ = KeyCodec(std::move(key_codes));
  shape_ = key_shape_ = {key_.kind()};

  for (const Property* property : all_properties(type)) {
    const int key_part = property->is_key
                             ? static_cast<int>(std::ranges::find(keys, property) - keys.begin())
                             : Field::kNone;
    fields_.push_back(make_field(property->id, property->type, shape_, key_part));
  }
}

const Field* Layout::find(std::string_view id) const { return find_field(fields_, id); }

const Field* find_field(const std::vector<Field>& fields, std::string_view id, std::size_t hint) {
  if (hint < fields.size() && same_word(fields[hint].id, id)) return &fields[hint];
  auto found = std::ranges::find(fields, id, &Field::id);
  if (found == fields.end()) {
    found = std::ranges::find_if(fields, [&](auto& field) { return same_name(field.id, id); });
  }
  return found == fields.end() ? nullptr : &*found;
}

}  // namespace weir
