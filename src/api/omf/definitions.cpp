#include "api/omf/definitions.h"

#include "base/limits.h"
#include "base/text.h"

namespace weir::api::omf {
namespace {

TypePtr primitive_type(TypeCode code) {
  return std::make_shared<const Type>(Type{.id = type_code_name(code), .code = code});
}

std::optional<Interpolation> read_omf_interpolation(const Json& json) {
  if (same_word(json.scalar_text(), "stepwisecontinuousfollowing"))
    return Interpolation::kStepwiseTrailing;
  return read_interpolation(json);
}

TypeCode number_code(const Json& format, TypeCode usual) {
  using enum TypeCode;
  constexpr std::array<std::string_view, 9> kFormats{
      "int16", "int32", "int64", "uint16", "uint32", "uint64", "float16", "float32", "float64"};
  constexpr std::array kCodes{kInt16,  kInt32,  kInt64,  kUInt16, kUInt32,
                              kUInt64, kSingle, kSingle, kDouble};
  const auto index = format.choice(kFormats);
  return index ? kCodes.at(*index) : usual;
}

class OmfTypeReader {
 public:
  explicit OmfTypeReader(const TypeLookup& find_type) : find_type_(find_type) {}

  Result<TypePtr> read(const Json& item) {
    constexpr std::array<std::string_view, 2> kClassifications{"dynamic", "static"};
    const auto classification = item["classification"].choice(kClassifications);
    if (classification == 1U) return TypePtr();
    Type type{sds_id(item["id"].text()), item["name"].text(), item["description"].text()};
    if (type.id.starts_with("__")) item["id"].fail("ids that begin with __ are reserved");
    type.extrapolation = read_extrapolation(item["extrapolation"]).value_or(Extrapolation::kAll);
    if (item["enum"].present()) {
      read_enum(item, type);
    } else {
      if (item["type"].present() && !same_word(item["type"].text(), "object"))
        item["type"].fail("a type is an object, or has an enum");
      if (!item["properties"].present())
        item["properties"].fail("a type needs properties, or an enum");
      read_properties(item["properties"], type, 0);
    }
    if (classification == 0U && key_properties(type).empty())
      item.fail("a dynamic type needs a property with isindex");
    WEIR_TRY(item.status());
    WEIR_TRY(unknown_reference_);
    WEIR_TRY(check_type(type).with_context("type " + quote(type.id)));
    return std::make_shared<const Type>(std::move(type));
  }

 private:
  static void read_enum(const Json& item, Type& type) {
    const Json definition = item["enum"];
    const Json format = (definition.is_object() ? definition : item)["format"];
    const TypeCode scalar = number_code(format, TypeCode::kInt16);
    if (!is_integer(scalar)) format.fail("an enum holds integers");
    type.code = in_family(Family::kEnum, scalar);
    std::int64_t next = 0;
    for (const Json& member :
         (definition.is_object() ? definition["values"] : definition).items()) {
      const std::string name = member.is_text() ? member.text() : member["name"].text();
      const std::int64_t value =
          member.is_object() && member["value"].present() ? member["value"].integer() : next;
      type.properties.push_back(
          {.id = sds_id(name), .name = name, .enum_value = std::to_string(value)});
      next = value == INT64_MAX ? value : value + 1;
    }
  }

  void read_properties(const Json& properties, Type& type, std::size_t depth) {
    std::int64_t keys = 0;
    for (const auto& [id, json] : properties.members()) {
      Property property{id, json["name"].text(), json["description"].text(),
                        read_value_type(json, depth + 1)};
      property.is_key = json["isindex"].boolean();
      property.order = property.is_key ? keys++ : 0;
      property.uom = json["uom"].text();
      property.interpolation = read_omf_interpolation(json["interpolation"]);
      property.is_quality = json["isquality"].boolean();
      type.properties.push_back(std::move(property));
    }
  }

  TypePtr read_value_type(const Json& json, std::size_t depth) {
    if (depth > limits::kTypeDepth)
      json.fail(fmt::format("types are nested more than {} deep", limits::kTypeDepth));
    if (!json.status().ok()) return nullptr;
    if (json["reftypeid"].present()) {
      const std::string id = sds_id(json["reftypeid"].text());
      TypePtr found = find_type_(id);
      if (!found)
        unknown_reference_ =
            error(Code::kNotFound, "reftypeid: there is no type {}; send it first", quote(id));
      return found;
    }

    std::vector<std::string> kinds =
        json["type"].is_array() ? json["type"].texts() : std::vector{json["type"].text()};
    const bool is_nullable =
        std::erase_if(kinds, [](auto& kind) { return same_word(kind, "null"); }) > 0;
    const std::string kind = kinds.size() == 1 ? fold_case(kinds[0]) : "";
    const auto scalar = [&](TypeCode code) {
      return primitive_type(is_nullable ? in_family(Family::kNullable, code) : code);
    };
    if (kind == "boolean") return scalar(TypeCode::kBoolean);
    if (kind == "integer") return scalar(number_code(json["format"], TypeCode::kInt32));
    if (kind == "number") return scalar(number_code(json["format"], TypeCode::kSingle));
    if (kind == "string") {
      return same_word(json["format"].text(), "date-time") ? scalar(TypeCode::kDateTime)
                                                           : primitive_type(TypeCode::kString);
    }

    auto type = std::make_shared<Type>();
    if (kind == "array") {
      if (!json["items"].present())
        json["items"].fail("an array needs the definition of its items");
      type->code = TypeCode::kEnumerable;
      type->arguments = {read_value_type(json["items"], depth + 1)};
    } else if (kind != "object") {
      json["type"].fail(
          "expected boolean, integer, number, string, array or object, perhaps with null");
    } else if (json["properties"].present()) {
      read_properties(json["properties"], *type, depth);
    } else {
      type->code = TypeCode::kDictionary;
      if (const Json values = json["additionalProperties"]; values.is_object()) {
        type->arguments = {primitive_type(TypeCode::kString), read_value_type(values, depth + 1)};
      }
    }
    return type;
  }

  const TypeLookup& find_type_;
  Status unknown_reference_;
};

std::string as_stored_text(const Json& value) {
  return value.is_text() ? value.text() : value.json_text();
}

}  // namespace

std::string sds_id(std::string_view omf_id) {
  std::string id(omf_id);
  std::ranges::replace(id, '/', '.');
  return id;
}

Result<TypePtr> read_omf_type(const Json& item, const TypeLookup& find_type) {
  return OmfTypeReader(find_type).read(item);
}

Container::Container(const Json& item)
    : given_{sds_id(item["id"].text()),
             sds_id(item["typeid"].text()),
             item["name"].text(),
             item["description"].text(),
             item["indexes"].texts(),
             std::nullopt,
             read_extrapolation(item["extrapolation"])},
      data_source_(item["datasource"].text()),
      has_name_(item["name"].present()),
      has_description_(item["description"].present()),
      has_tags_(item["tags"].present()),
      has_metadata_(item["metadata"].present()),
      has_indexes_(item["indexes"].present()),
      has_overrides_(item["propertyoverrides"].present()) {
  if (given_.id.empty()) item["id"].fail("a container needs an id");
  if (given_.type_id.empty()) item["typeid"].fail("a container needs the id of its type");
  for (const Json& tag : item["tags"].items()) given_.tags.push_back(as_stored_text(tag));
  for (const auto& [key, value] : item["metadata"].members())
    given_.metadata.emplace_back(key, as_stored_text(value));
  for (const auto& [id, json] : item["propertyoverrides"].members()) {
    const PropertyOverride change{id, json["uom"].text(),
                                  read_omf_interpolation(json["interpolation"])};
    if (!change.uom.empty() || change.interpolation) given_.overrides.push_back(change);
  }
}

Stream Container::applied_to(Stream existing) const {
  constexpr std::string_view kDataSourceKey = "datasource";
  existing.id = given_.id;
  existing.type_id = given_.type_id;
  if (has_name_) existing.name = given_.name;
  if (has_description_) existing.description = given_.description;
  if (has_tags_) existing.tags = given_.tags;
  if (has_metadata_) existing.metadata = given_.metadata;
  if (has_indexes_) existing.indexes = given_.indexes;
  if (has_overrides_) existing.overrides = given_.overrides;
  if (given_.extrapolation) existing.extrapolation = given_.extrapolation;
  if (data_source_.empty()) return existing;
  std::erase_if(existing.metadata,
                [&](const auto& entry) { return same_name(entry.first, kDataSourceKey); });
  existing.metadata.emplace_back(kDataSourceKey, data_source_);
  return existing;
}

}  // namespace weir::api::omf
