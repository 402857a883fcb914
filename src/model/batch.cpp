#include "model/batch.h"

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <numeric>

#include "base/limits.h"

namespace weir {

std::string_view operation_name(Operation operation) {
  static constexpr std::array<std::string_view, 5> kNames{"Insert", "Update", "Replace", "Remove",
                                                          "RemoveWindow"};
  return kNames[static_cast<std::size_t>(operation)];
}

std::uint32_t Batch::block_for(const Shape& shape) {
  std::uint32_t block = 0;
  while (block < blocks.size() && !blocks[block].has_shape(shape)) ++block;
  if (block == blocks.size()) blocks.emplace_back(shape);
  return block;
}

void Batch::add_window_removal(StreamNumber stream, const Shape& key_shape,
                               const KeyRange& window) {
  const std::uint32_t block = block_for(key_shape);
  for (const Key* key : {&window.first, &window.last}) {
    blocks[block].add_row();
    blocks[block].set_last_key(*key);
  }
  add(stream, Operation::kRemoveWindow, block, 2);
}

void Batch::append(const Batch& other) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> block_and_shift;
  for (const Rows& rows : other.blocks) {
    const std::uint32_t block = block_for(rows.shape());
    block_and_shift.emplace_back(block, blocks[block].size());
    blocks[block].append(rows);
  }
  changes.insert(changes.end(), other.changes.begin(), other.changes.end());
  for (Change& change : std::span(changes).last(other.changes.size())) {
    const auto [block, shift] = block_and_shift[change.block];
    change.block = block;
    change.first += shift;
  }
}

void Batch::group_by_stream() {
  if (std::ranges::adjacent_find(changes, std::greater_equal(), &Change::stream) == changes.end()) {
    return;
  }
  // A counting sort of the changes by their stream's first appearance.
  boost::unordered_flat_map<std::uint32_t, std::uint32_t> group_of_stream;
  std::vector<std::uint32_t> groups;
  std::vector<std::uint32_t> starts{0};
  for (const Change& change : changes) {
    const auto [found, is_new] = group_of_stream.try_emplace(
        index_of(change.stream), static_cast<std::uint32_t>(group_of_stream.size()));
    if (is_new) starts.push_back(0);
    groups.push_back(found->second);
    ++starts[found->second + 1];
  }
  if (group_of_stream.size() == changes.size()) return;
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::uint32_t> order(changes.size());
  for (std::uint32_t i = 0; i < changes.size(); ++i) order[starts[groups[i]]++] = i;

  Batch grouped;
  for (const Rows& rows : blocks) grouped.blocks.emplace_back(rows.shape());
  for (const std::uint32_t i : order) {
    const Change& change = changes[i];
    grouped.blocks[change.block].append(rows_of(change), change.first, change.end());
    if (!grouped.changes.empty() && grouped.changes.back().stream == change.stream) {
      grouped.changes.back().count += change.count;
    } else {
      grouped.add(change.stream, change.operation, change.block, change.count);
    }
  }
  *this = std::move(grouped);
}

std::size_t Batch::bytes() const {
  std::size_t total = changes.size() * sizeof(Change);
  for (const Rows& rows : blocks) total += rows.bytes();
  return total;
}

Status check_batch_size(std::size_t bytes) {
  if (bytes <= limits::kBatchBytes) return {};
  return error(Code::kTooLarge, "the events take more than {} MiB in memory; split them and resend",
               limits::kBatchBytes / limits::kMiB);
}

}  // namespace weir
