#include "model/id.h"

#include "base/limits.h"
#include "base/text.h"

namespace weir {

Status check_id(std::string_view id) {
  const auto refuse = [&](std::string_view why) { return invalid("the id {} {}", quote(id), why); };
  if (id.empty()) return invalid("an id cannot be empty");
  if (!is_utf8(id)) return refuse("is not UTF-8 text");
  if (count_characters(id) > limits::kIdCharacters) {
    return refuse(fmt::format("is longer than {} characters", limits::kIdCharacters));
  }
  if (id.find('/') != id.npos) return refuse("contains a slash");
  if (trim(id) != id) return refuse("begins or ends with a space");
  if (std::ranges::any_of(id, [](unsigned char c) { return c < ' '; })) {
    return refuse("contains a control character");
  }
  return {};
}

}  // namespace weir
