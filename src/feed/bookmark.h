#pragma once

#include <string>
#include <string_view>

#include "feed/cursor.h"

namespace weir::feed {

// A mark as a signup's reader holds it.
struct Bookmark {
  Mark mark;
  Time issued;
};

// URL-safe text that only the same signup accepts.
std::string encode_bookmark(const Bookmark& bookmark, std::string_view signup_id);
Result<Bookmark> decode_bookmark(std::string_view text, std::string_view signup_id);

}  // namespace weir::feed
