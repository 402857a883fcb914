#pragma once

#include <string>
#include <string_view>

#include "api/line_protocol/scanner.h"
#include "base/short_text.h"

// The stream id of a series' field. Two different ones never get the same id.
namespace weir::api::line_protocol {

// The series, a dot and the field. Percent signs, slashes and control characters are
// percent-encoded, and so are a field's dots. It may be too long to be an id.
void compose_id(const Point& point, const FieldValue& field, Buffer& id);

// A quick way to confirm a guess. It may say no to the right id, but never yes to a wrong one.
inline bool is_plainly_id_of(std::string_view id, const Point& point, const FieldValue& field) {
  const std::size_t dot = point.series.size();
  return point.is_plain && id.size() > dot && id[dot] == '.' &&
         equals_short(id.substr(0, dot), point.series) &&
         equals_short(id.substr(dot + 1), field.name);
}

// For an id that is too long, or that differs from another only in letter case. The suffix starts
// with a percent sign that encodes nothing, so no composed id looks like it.
std::string with_hash_suffix(std::string_view id);

}  // namespace weir::api::line_protocol
