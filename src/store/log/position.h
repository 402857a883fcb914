#pragma once

#include <compare>
#include <cstdint>

#include "base/bytes.h"

namespace weir::store {

// Names one record of one log, for ever. A sequence can be given out again after the end of a
// log was lost, as in a restore, but then under a later epoch. Positions of one log compare in
// commit order; sequence 0 is before the first record.
struct Position {
  std::uint64_t log_id = 0;
  std::uint64_t epoch = 0;
  std::uint64_t sequence = 0;
  auto operator<=>(const Position&) const = default;
};

inline void put_position(Buffer& out, const Position& position) {
  put_fixed(out, position.log_id);
  put_varint(out, position.epoch);
  put_varint(out, position.sequence);
}

inline Position read_position(ByteReader& reader) {
  return {reader.fixed<std::uint64_t>(), reader.varint(), reader.varint()};
}

}  // namespace weir::store
