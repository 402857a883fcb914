#include "model/stream.h"

#include <set>
#include <tuple>

#include "base/limits.h"
#include "base/text.h"
#include "model/id.h"

namespace weir {
namespace {

Result<const Property*> find_property(const Type& type, std::string_view id) {
  for (const Property* property : all_properties(type)) {
    if (same_name(property->id, id)) return property;
  }
  return invalid("type {} has no property {}", quote(type.id), quote(id));
}

}  // namespace

Status check_stream(const Stream& stream, const Type& type) {
  WEIR_TRY(check_id(stream.id));
  const std::size_t keys = key_properties(type).size();
  if (keys == 0) return invalid("type {} has no key; set IsKey on a property", quote(type.id));

  for (const std::string& index : stream.indexes) {
    const Property* property = WEIR_TRY(find_property(type, index).with_context("Indexes"));
    const TypeCode code = property->type->code;
    if (family_of(code) == Family::kArray || (is_composite(code) && !is_enum(code))) {
      return invalid("Indexes: property {} cannot be ordered", quote(index));
    }
    if (keys == limits::kKeyProperties) {
      return invalid("Indexes: a stream with a three-part key cannot have them");
    }
  }
  for (const PropertyOverride& change : stream.overrides) {
    const Property* property =
        WEIR_TRY(find_property(type, change.property_id).with_context("PropertyOverrides"));
    if (property->is_key && change.interpolation) {
      return invalid("PropertyOverrides: key {} cannot have an InterpolationMode",
                     quote(property->id));
    }
  }
  constexpr std::size_t kMostMetadata = 1'000;
  if (stream.metadata.size() > kMostMetadata)
    return invalid("a stream has at most {} metadata keys", kMostMetadata);
  std::set<std::string> metadata_keys;
  for (const auto& [key, value] : stream.metadata) {
    if (!metadata_keys.insert(fold_case(key)).second) {
      return invalid("metadata key {} appears twice", quote(key));
    }
  }
  return {};
}

bool same_definition(const Stream& a, const Stream& b) {
  const auto facts = [](const Stream& s) {
    return std::tie(s.name, s.description, s.indexes, s.interpolation, s.extrapolation,
                    s.overrides);
  };
  return same_name(a.id, b.id) && same_name(a.type_id, b.type_id) && facts(a) == facts(b);
}

}  // namespace weir
