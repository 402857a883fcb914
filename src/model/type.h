#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/status.h"
#include "base/time.h"
#include "model/type_code.h"

namespace weir {

enum class Interpolation : std::uint8_t {
  kContinuous,
  kStepwiseLeading,
  kStepwiseTrailing,
  kDiscrete,
  kNullableLeading,
  kNullableTrailing,
};

enum class Extrapolation : std::uint8_t { kAll, kNone, kForward, kBackward };

struct Type;
// Types never change once made, so they are shared freely.
using TypePtr = std::shared_ptr<const Type>;

struct Property {
  std::string id;
  std::string name;
  std::string description;
  TypePtr type;  // Null for a member of an enum.
  bool is_key = false;
  std::int64_t order = 0;
  std::string enum_value;  // In decimal digits, for a member of an enum.
  std::string uom;
  std::optional<Interpolation> interpolation;
  bool is_quality = false;
  std::int64_t fixed_size = 0;
};

// An SDS type, with every type that it refers to filled in.
struct Type {
  std::string id;
  std::string name;
  std::string description;
  TypeCode code = TypeCode::kObject;
  std::vector<Property> properties;
  TypePtr base;
  // The element type of a collection; for a dictionary, the key type and then the value type.
  std::vector<TypePtr> arguments;
  Interpolation interpolation = Interpolation::kContinuous;
  Extrapolation extrapolation = Extrapolation::kAll;
  bool is_generic = false;
  bool is_reference = false;
  Time created;
};

// The types that `type` names directly.
std::vector<TypePtr> parts_of(const Type& type);
// Whether a type of its own with this id is among its parts, at any depth.
bool refers_to(const Type& type, std::string_view type_id);

// Those of its base types first, then its own.
std::vector<const Property*> all_properties(const Type& type);
// In the order in which they are compared.
std::vector<const Property*> key_properties(const Type& type);

// Checks the rules of SDS and the limits on size and nesting, all the way down.
Status check_type(const Type& type);

// Ignores dates, the spelling of ids, and everything but the code of a primitive part.
bool same_definition(const Type& a, const Type& b);

// A type keyed by a DateTime called Timestamp, as tags and line protocol use.
TypePtr make_time_series_type(std::string id,
                              const std::vector<std::pair<std::string, TypeCode>>& values);

}  // namespace weir
