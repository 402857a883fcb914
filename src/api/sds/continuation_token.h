#pragma once

#include "model/key_codec.h"

namespace weir::api {

// The last key of a page, spelled as an index where that is not empty and reads back exactly.
std::string continuation_token(const KeyCodec& codec, KeyView key);
Result<Key> parse_continuation_token(const KeyCodec& codec, std::string_view token);

}  // namespace weir::api
