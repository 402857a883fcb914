#pragma once

#include <functional>
#include <string_view>

#include "model/json_reader.h"
#include "model/json_writer.h"
#include "model/type.h"

namespace weir {

// Finds an existing type by id, or returns null.
using TypeLookup = std::function<TypePtr(std::string_view id)>;

// Reads an SdsType and fills in the parts that are given by id alone. The result has not been
// through `check_type`.
Result<Type> read_type(const Json& json, const TypeLookup& find_type);
// How codes and modes are written.
enum class Spelling { kNumbers, kNames };

void write_type(JsonWriter& json, const Type& type, Spelling spelling = Spelling::kNumbers);

std::optional<Interpolation> read_interpolation(const Json& json);
std::optional<Extrapolation> read_extrapolation(const Json& json);

std::string_view mode_name(Interpolation mode);
std::string_view mode_name(Extrapolation mode);

template <typename Mode>
void write_mode(JsonWriter& json, std::string_view name, std::optional<Mode> mode,
                Spelling spelling = Spelling::kNumbers) {
  json.key(name);
  if (!mode) {
    json.null();
  } else {
    spelling == Spelling::kNames ? json.value(mode_name(*mode))
                                 : json.value(static_cast<int>(*mode));
  }
}

}  // namespace weir
