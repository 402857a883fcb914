#include "model/rows.h"

#include <algorithm>
#include <ranges>

namespace weir {
namespace {

template <typename Predicate>
std::size_t first_row_failing(std::size_t size, Predicate holds) {
  const auto rows = std::views::iota(std::size_t{0}, size);
  return std::ranges::partition_point(rows, holds) - rows.begin();
}

}  // namespace

void Column::append(const Column& from, std::size_t begin, std::size_t end) {
  if (is_text()) {
    const std::size_t start = from.text_start(begin);
    const std::int64_t shift = std::ssize(bytes) - static_cast<std::int64_t>(start);
    bytes.append(from.bytes, start, from.text_start(end) - start);
    for (std::size_t row = begin; row < end; ++row) words.push_back(from.words[row] + shift);
  } else if (end == begin + 1) {
    words.push_back(from.words[begin]);
  } else {
    words.insert(words.end(), from.words.data() + begin, from.words.data() + end);
  }
}

void Rows::reset(const Shape& shape) {
  columns.resize(shape.size());
  for (std::size_t i = 0; i < shape.size(); ++i) columns[i].kind = shape[i];
  clear();
}

void Rows::reset_like(const Rows& other) {
  columns.resize(other.columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].kind = other.columns[i].kind;
  clear();
}

void Rows::truncate(std::size_t size) {
  for (Column& column : columns) {
    column.bytes.resize(column.is_text() ? column.text_start(size) : 0);
    column.words.resize(size);
  }
}

std::size_t Rows::bytes() const {
  std::size_t total = 0;
  for (const Column& column : columns) {
    total += column.words.size() * sizeof(std::int64_t) + column.bytes.size();
  }
  return total;
}

Shape Rows::shape() const {
  Shape shape(columns.size());
  std::ranges::transform(columns, shape.begin(), &Column::kind);
  return shape;
}

bool Rows::has_shape(const Shape& shape) const {
  return std::ranges::equal(columns, shape, {}, &Column::kind);
}

std::size_t Rows::lower_bound(KeyView wanted) const {
  return first_row_failing(size(), [&](std::size_t row) { return key(row) < wanted; });
}

std::size_t Rows::upper_bound(KeyView wanted) const {
  return first_row_failing(size(), [&](std::size_t row) { return key(row) <= wanted; });
}

void Rows::append(const Rows& from, std::size_t begin, std::size_t end) {
  for (std::size_t i = 0; i < columns.size(); ++i) columns[i].append(from.columns[i], begin, end);
}

void Rows::gather(const Rows& from, std::span<const std::uint32_t> picked) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Column& source = from.columns[i];
    if (source.is_text()) {
      for (const std::uint32_t row : picked) columns[i].append(source, row, row + 1);
      continue;
    }
    std::vector<std::int64_t>& words = columns[i].words;
    words.resize(words.size() + picked.size());
    std::ranges::transform(picked, words.end() - std::ssize(picked),
                           [&](std::uint32_t row) { return source.words[row]; });
  }
}

}  // namespace weir
