#pragma once

#include "base/bytes.h"
#include "model/rows.h"

// Bit-exact codecs for columns, shared by the log and the segments. Parameters go to `head` and
// per-row bytes to `body`, so that each compresses among its own kind.
namespace weir::store {

// Keeps scratch memory between calls. For one thread at a time.
class ColumnEncoder {
 public:
  // Writes the shape and the number of rows too.
  void encode(const Rows& rows, Buffer& head, Buffer& body);

 private:
  void encode_integers(std::span<const std::int64_t> values, Buffer& head, Buffer& body);
  template <typename Float>
  void encode_floats(std::span<const std::int64_t> words, Buffer& head, Buffer& body);

  std::vector<std::int64_t> integers_;
  std::vector<std::int64_t> steps_;
};

// Replaces `rows`. Malformed input fails one of the readers.
void decode_rows(ByteReader& head, ByteReader& body, Rows& rows);

void put_key(Buffer& out, KeyView key);
KeyView read_key(ByteReader& reader);

}  // namespace weir::store
