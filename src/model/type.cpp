#include "model/type.h"

#include <algorithm>
#include <set>
#include <tuple>

#include "base/limits.h"
#include "base/text.h"
#include "model/id.h"
#include "model/scalar.h"

namespace weir {
namespace {

// Types can refer to each other so that a small definition unfolds into a huge one; this stops
// walking as soon as a limit is passed.
Status check_size(const Type& type, std::size_t depth, std::size_t& parts) {
  if (depth > limits::kTypeDepth) {
    return invalid("types are nested more than {} deep", limits::kTypeDepth);
  }
  parts += type.properties.size() + type.arguments.size();
  if (parts > limits::kTypeProperties) {
    return invalid("a type has at most {} properties, nested ones included",
                   limits::kTypeProperties);
  }
  for (const TypePtr& part : parts_of(type)) WEIR_TRY(check_size(*part, depth + 1, parts));
  return {};
}

Status check_rules(const Type& type);

Status check_property(const Type& owner, const Property& property) {
  WEIR_TRY(check_id(property.id));
  if (is_enum(owner.code)) {
    Scalar value;
    return parse_scalar(scalar_of(owner.code), property.enum_value, value).with_context("Value");
  }
  if (!property.type) return invalid("SdsType is missing");
  const TypeCode code = property.type->code;
  if (code == TypeCode::kEmpty || code == TypeCode::kDbNull) {
    return invalid("{} cannot hold a value; give an SdsTypeCode such as 14 (Double)",
                   type_code_name(code));
  }
  if (property.is_key && !is_keyable(code)) {
    return invalid("a key cannot be of type {}", type_code_name(code));
  }
  if (owner.interpolation == Interpolation::kDiscrete &&
      property.interpolation.value_or(Interpolation::kDiscrete) != Interpolation::kDiscrete) {
    return invalid("a property of a Discrete type cannot have its own InterpolationMode");
  }
  return check_rules(*property.type);
}

Status check_rules(const Type& type) {
  if (!is_composite(type.code)) return {};
  if (!type.id.empty()) WEIR_TRY(check_id(type.id));
  if (type.base) {
    if (type.base->code != TypeCode::kObject) return invalid("BaseType must be an Object");
    WEIR_TRY(check_rules(*type.base).with_context("BaseType"));
  }

  const std::size_t arguments = type.code == TypeCode::kDictionary ? 2 : 1;
  if (family_of(type.code) == Family::kCollection && !type.arguments.empty()) {
    if (type.arguments.size() != arguments) {
      return invalid("{} takes {} GenericArguments", type_code_name(type.code), arguments);
    }
    if (arguments == 2 && !is_keyable(type.arguments[0]->code)) {
      return invalid("a dictionary cannot have keys of type {}",
                     type_code_name(type.arguments[0]->code));
    }
  }
  for (const TypePtr& argument : type.arguments) {
    WEIR_TRY(check_property(Type(), {.id = "element", .type = argument})
                 .with_context("GenericArguments"));
  }

  for (const Property& property : type.properties) {
    WEIR_TRY(check_property(type, property).with_context("property " + quote(property.id)));
  }
  std::set<std::string> ids;
  for (const Property* property : all_properties(type)) {
    if (!ids.insert(fold_case(property->id)).second) {
      return invalid("property {} appears twice", quote(property->id));
    }
  }
  if (key_properties(type).size() > limits::kKeyProperties) {
    return invalid("a key has at most {} properties", limits::kKeyProperties);
  }
  return {};
}

bool same_part(const TypePtr& a, const TypePtr& b) {
  if (!a || !b) return a == b;
  return is_composite(a->code) ? same_definition(*a, *b) : a->code == b->code;
}

bool same_property(const Property& a, const Property& b) {
  const auto facts = [](const Property& p) {
    return std::tie(p.name, p.description, p.is_key, p.order, p.enum_value, p.uom, p.interpolation,
                    p.is_quality, p.fixed_size);
  };
  return same_name(a.id, b.id) && facts(a) == facts(b) && same_part(a.type, b.type);
}

}  // namespace

std::vector<TypePtr> parts_of(const Type& type) {
  std::vector<TypePtr> parts = type.arguments;
  if (type.base) parts.push_back(type.base);
  for (const Property& property : type.properties) {
    if (property.type) parts.push_back(property.type);
  }
  return parts;
}

bool refers_to(const Type& type, std::string_view type_id) {
  return std::ranges::any_of(parts_of(type), [&](const TypePtr& part) {
    return is_composite(part->code) && (same_name(part->id, type_id) || refers_to(*part, type_id));
  });
}

std::vector<const Property*> all_properties(const Type& type) {
  std::vector<const Property*> properties;
  if (type.base) properties = all_properties(*type.base);
  for (const Property& property : type.properties) properties.push_back(&property);
  return properties;
}

std::vector<const Property*> key_properties(const Type& type) {
  std::vector<const Property*> keys;
  if (type.code != TypeCode::kObject) return keys;
  for (const Property* property : all_properties(type)) {
    if (!property->is_key) continue;
    keys.insert(std::ranges::upper_bound(keys, property->order, {}, &Property::order), property);
  }
  return keys;
}

Status check_type(const Type& type) {
  WEIR_TRY(check_id(type.id));
  std::size_t parts = 0;
  WEIR_TRY(check_size(type, 0, parts));
  return check_rules(type);
}

bool same_definition(const Type& a, const Type& b) {
  const auto facts = [](const Type& t) {
    return std::tie(t.name, t.description, t.code, t.interpolation, t.extrapolation);
  };
  return same_name(a.id, b.id) && facts(a) == facts(b) && same_part(a.base, b.base) &&
         std::ranges::equal(a.arguments, b.arguments, same_part) &&
         std::ranges::equal(a.properties, b.properties, same_property);
}

TypePtr make_time_series_type(std::string id,
                              const std::vector<std::pair<std::string, TypeCode>>& values) {
  const auto primitive = [](TypeCode code) {
    return std::make_shared<const Type>(Type{.id = type_code_name(code), .code = code});
  };
  Type type{.id = std::move(id)};
  type.properties.push_back(
      {.id = "Timestamp", .type = primitive(TypeCode::kDateTime), .is_key = true});
  for (const auto& [name, code] : values) {
    type.properties.push_back({.id = name, .type = primitive(code)});
  }
  return std::make_shared<const Type>(std::move(type));
}

}  // namespace weir
