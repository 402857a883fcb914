#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/status.h"
#include "base/time.h"
#include "model/type.h"

namespace weir {

struct PropertyOverride {
  std::string property_id;
  std::string uom;
  std::optional<Interpolation> interpolation;
  bool operator==(const PropertyOverride&) const = default;
};

// In the order written. Keys are unique, ignoring case.
using Metadata = std::vector<std::pair<std::string, std::string>>;

struct Stream {
  std::string id;
  std::string type_id;
  std::string name;
  std::string description;
  std::vector<std::string> indexes;
  std::optional<Interpolation> interpolation;
  std::optional<Extrapolation> extrapolation;
  std::vector<PropertyOverride> overrides;
  std::vector<std::string> tags;
  Metadata metadata;
  Time created;
  Time modified;
  bool operator==(const Stream&) const = default;
};

Status check_stream(const Stream& stream, const Type& type);

// Compares what an SdsStream object holds, apart from its dates: not tags and metadata.
bool same_definition(const Stream& a, const Stream& b);

}  // namespace weir
