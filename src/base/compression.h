#pragma once

#include <string_view>

#include "base/buffer.h"
#include "base/status.h"

// Each function appends its result to `out`.
namespace weir {

// Stored data: a varint of the original size and a Zstandard frame, or a zero and the bytes as
// they are when they are too few to gain.
enum class Effort {
  kQuick,  // Finds repeats only, for data that is kept a day.
  kCompact,
};
void compress(std::string_view bytes, Buffer& out, Effort effort = Effort::kCompact);
Status decompress(std::string_view packed, Buffer& out);

enum class Deflated { kGzip, kZlib };

// A request body. Fails with kTooLarge past `limit` inflated bytes.
Status inflate(Deflated wrapper, std::string_view packed, std::size_t limit, Buffer& out);

}  // namespace weir
