#include "model/type_json.h"

#include <array>
#include <map>

#include "base/limits.h"
#include "base/text.h"

namespace weir {
namespace {

constexpr std::array<std::string_view, 6> kInterpolationNames{
    "Continuous", "StepwiseContinuousLeading", "StepwiseContinuousTrailing",
    "Discrete",   "ContinuousNullableLeading", "ContinuousNullableTrailing"};
constexpr std::array<std::string_view, 4> kExtrapolationNames{"All", "None", "Forward", "Backward"};

class TypeReader {
 public:
  explicit TypeReader(const TypeLookup& find_type) : find_type_(find_type) {}

  Type read(const Json& json, std::size_t depth) {
    Type type{.id = json["Id"].text(),
              .name = json["Name"].text(),
              .description = json["Description"].text(),
              .code = read_code(json["SdsTypeCode"])};
    type.interpolation = read_interpolation(json["InterpolationMode"]).value_or(Interpolation{});
    type.extrapolation = read_extrapolation(json["ExtrapolationMode"]).value_or(Extrapolation{});
    type.is_generic = json["IsGenericType"].boolean();
    type.is_reference = json["IsReferenceType"].boolean();
    if (depth > limits::kTypeDepth) {
      json.fail(fmt::format("types are nested more than {} deep", limits::kTypeDepth));
      return type;
    }
    if (!json["DerivedTypes"].items().empty()) {
      json["DerivedTypes"].fail("not supported; give each derived type a BaseType instead");
    }

    const std::vector<Json> properties = json["Properties"].items();
    type.base = read_part(json["BaseType"], depth);
    if (type.code == TypeCode::kEmpty && (type.base || !properties.empty())) {
      type.code = TypeCode::kObject;
    }
    if (!is_composite(type.code)) {
      type.base = nullptr;
      return type;
    }
    for (const Json& argument : json["GenericArguments"].items()) {
      type.arguments.push_back(read_part(argument, depth));
    }
    for (const Json& property : properties) {
      type.properties.push_back(read_property(property, type, depth));
    }
    return type;
  }

 private:
  static TypeCode read_code(const Json& json) {
    if (!json.present()) return TypeCode::kEmpty;
    const auto code = parse_type_code(json.scalar_text());
    if (!code) json.fail(quote(json.scalar_text()) + " is not a type code");
    return code.value_or(TypeCode::kEmpty);
  }

  Property read_property(const Json& json, const Type& owner, std::size_t depth) {
    Property property{.id = json["Id"].text(),
                      .name = json["Name"].text(),
                      .description = json["Description"].text()};
    if (is_enum(owner.code)) {
      // Some clients leave out a value of zero, as they do every default.
      property.enum_value = json["Value"].present() ? json["Value"].scalar_text() : "0";
      return property;
    }
    property.type = read_part(json["SdsType"], depth);
    property.is_key = json["IsKey"].boolean();
    property.order = json["Order"].integer();
    property.uom = json["Uom"].text();
    property.interpolation = read_interpolation(json["InterpolationMode"]);
    property.is_quality = json["IsQuality"].boolean();
    property.fixed_size = json["FixedSize"].integer();
    return property;
  }

  TypePtr read_part(const Json& json, std::size_t depth) {
    if (!json.present()) return nullptr;
    auto part = std::make_shared<const Type>(read(json, depth + 1));
    const bool has_code = part->code != TypeCode::kEmpty;
    if (part->id.empty() || (has_code && !is_composite(part->code))) return part;

    if (part->properties.empty() && parts_of(*part).empty()) {
      const auto earlier = defined_here_.find(fold_case(part->id));
      TypePtr found = earlier != defined_here_.end() ? earlier->second : find_type_(part->id);
      if (found && (!has_code || found->code == part->code)) return found;
      if (!has_code) json.fail(fmt::format("there is no type {}", quote(part->id)));
    }
    defined_here_.emplace(fold_case(part->id), part);
    return part;
  }

  const TypeLookup& find_type_;
  std::map<std::string, TypePtr> defined_here_;
};

void write_definition(JsonWriter& json, const Type& type, Spelling spelling);

void write_part(JsonWriter& json, const TypePtr& part, Spelling spelling) {
  if (!part) {
    json.null();
    return;
  }
  json.begin_object();
  write_definition(json, *part, spelling);
  json.end_object();
}

void write_property(JsonWriter& json, const Property& property, Spelling spelling) {
  json.begin_object().member("Id", property.id).member_or_null("Name", property.name);
  json.member_or_null("Description", property.description).member("Order", property.order);
  json.member("IsKey", property.is_key).member("FixedSize", property.fixed_size);
  write_part(json.key("SdsType"), property.type, spelling);
  json.key("Value").raw_value().append(property.type ? "null" : property.enum_value);
  json.member_or_null("Uom", property.uom).member("IsQuality", property.is_quality);
  write_mode(json, "InterpolationMode", property.interpolation, spelling);
  json.end_object();
}

void write_definition(JsonWriter& json, const Type& type, Spelling spelling) {
  json.member_or_null("Id", type.id).member_or_null("Name", type.name);
  json.member_or_null("Description", type.description);
  json.key("SdsTypeCode");
  spelling == Spelling::kNames ? json.value(type_code_name(type.code))
                               : json.value(static_cast<int>(type.code));
  json.member("IsGenericType", type.is_generic).member("IsReferenceType", type.is_reference);
  write_mode(json, "InterpolationMode", std::optional(type.interpolation), spelling);
  write_mode(json, "ExtrapolationMode", std::optional(type.extrapolation), spelling);
  if (type.base) write_part(json.key("BaseType"), type.base, spelling);
  if (!type.arguments.empty()) {
    json.key("GenericArguments").begin_array();
    for (const TypePtr& argument : type.arguments) write_part(json, argument, spelling);
    json.end_array();
  }
  if (is_composite(type.code)) {
    json.key("Properties").begin_array();
    for (const Property& property : type.properties) write_property(json, property, spelling);
    json.end_array();
  }
}

}  // namespace

Result<Type> read_type(const Json& json, const TypeLookup& find_type) {
  Type type = TypeReader(find_type).read(json, 0);
  if (type.code == TypeCode::kEmpty) json["SdsTypeCode"].fail("a type needs a code or properties");
  WEIR_TRY(json.status());
  return type;
}

void write_type(JsonWriter& json, const Type& type, Spelling spelling) {
  json.begin_object();
  write_definition(json, type, spelling);
  json.member("CreatedDate", type.created).member("ModifiedDate", type.created).end_object();
}

std::string_view mode_name(Interpolation mode) {
  return kInterpolationNames.at(static_cast<std::size_t>(mode));
}
std::string_view mode_name(Extrapolation mode) {
  return kExtrapolationNames.at(static_cast<std::size_t>(mode));
}

std::optional<Interpolation> read_interpolation(const Json& json) {
  if (same_word(json.scalar_text(), "Default")) return Interpolation::kContinuous;
  const auto index = json.choice(kInterpolationNames);
  return index ? std::optional(static_cast<Interpolation>(*index)) : std::nullopt;
}

std::optional<Extrapolation> read_extrapolation(const Json& json) {
  const auto index = json.choice(kExtrapolationNames);
  return index ? std::optional(static_cast<Extrapolation>(*index)) : std::nullopt;
}

}  // namespace weir
