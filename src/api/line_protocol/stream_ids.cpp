#include "api/line_protocol/stream_ids.h"

#include "base/hash.h"
#include "base/limits.h"
#include "base/text.h"

namespace weir::api::line_protocol {
namespace {

void append_percent_encoded(Buffer& id, char byte) {
  id.append(fmt::format("%{:02X}", static_cast<unsigned char>(byte)));
}

void append_name(Buffer& id, std::string_view name, bool is_field) {
  for (const char byte : name) {
    if (byte == '%' || byte == '/' || static_cast<unsigned char>(byte) < ' ' ||
        (is_field && byte == '.')) {
      append_percent_encoded(id, byte);
    } else {
      id.append(byte);
    }
  }
}

}  // namespace

void compose_id(const Point& point, const FieldValue& field, Buffer& id) {
  id.clear();
  if (point.is_plain) {
    id.append(point.series);
    id.append('.');
    id.append(field.name);
    return;
  }
  // The series keeps its escapes, without which two could read the same. The field needs none,
  // since it is all that follows the last dot.
  std::string name;
  append_unescaped(field.name, ",= \\", name);
  append_name(id, point.series, false);
  id.append('.');
  append_name(id, name, true);
  if (name.ends_with(' ')) {  // An id cannot.
    id.truncate(id.size() - 1);
    append_percent_encoded(id, ' ');
  }
}

std::string with_hash_suffix(std::string_view id) {
  const std::string suffix = fmt::format("%~{:016x}", hash_bytes(id));
  return std::string(utf8_prefix(id, limits::kIdCharacters - suffix.size())) + suffix;
}

}  // namespace weir::api::line_protocol
