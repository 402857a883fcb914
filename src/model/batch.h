#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/status.h"
#include "model/rows.h"

namespace weir {

// What a stream is called inside one namespace. A number is never given out twice.
enum class StreamNumber : std::uint32_t {};

constexpr std::uint32_t index_of(StreamNumber number) { return static_cast<std::uint32_t>(number); }

// The numbers are part of the file formats.
enum class Operation : std::uint8_t {
  kInsert = 0,
  kUpdate = 1,
  kReplace = 2,
  kRemove = 3,        // Its rows hold only keys.
  kRemoveWindow = 4,  // Two rows that hold only keys: the first and the last, both included.
};

std::string_view operation_name(Operation operation);
constexpr bool is_removal(Operation operation) { return operation >= Operation::kRemove; }

// One operation on one stream, over a run of rows.
struct Change {
  StreamNumber stream{};
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::uint32_t block : 24 = 0;
  Operation operation : 8 = Operation::kUpdate;

  std::uint32_t end() const { return first + count; }
};

// Changes to any number of streams, in order. Rows of one shape share a block, so the cost of a
// batch does not depend on how many streams it touches. The changes to a block cover its rows in
// order, without gaps.
struct Batch {
  std::vector<Rows> blocks;
  std::vector<Change> changes;

  std::uint32_t block_for(const Shape& shape);
  const Rows& rows_of(const Change& change) const { return blocks[change.block]; }

  // Records that the last `count` rows of `block` are a change; nothing if there are none.
  void add(StreamNumber stream, Operation operation, std::uint32_t block, std::size_t count) {
    if (count == 0) return;
    // Member by member: copying a whole Change just after building it stalls the processor.
    Change& change = changes.emplace_back();
    change.stream = stream;
    change.first = static_cast<std::uint32_t>(blocks[block].size() - count);
    change.count = static_cast<std::uint32_t>(count);
    change.block = block;
    change.operation = operation;
  }
  void add_window_removal(StreamNumber stream, const Shape& key_shape, const KeyRange& window);

  void append(const Batch& other);
  // Makes one change of all those to a stream, in order of first appearance. They must all have
  // the same operation and block.
  void group_by_stream();

  std::size_t bytes() const;
};

// kTooLarge past the limit on one write.
Status check_batch_size(std::size_t bytes);

}  // namespace weir
