#include "store/history/layer_merger.h"

#include <algorithm>

#include "store/column_codec.h"

namespace weir::store {
namespace {

// Lets a caller send a long run from a memtable piece by piece.
constexpr std::size_t kSliceRows = 4096;

Status decode_chunk(const Chunk& chunk, Rows& rows) {
  ByteReader head(chunk.head);
  ByteReader body(chunk.body);
  decode_rows(head, body, rows);
  if (head.ok() && body.ok() && !rows.empty()) return {};
  return {Code::kDamaged, "a chunk of history is malformed"};
}

}  // namespace

void LayerMerger::set_segments(const Segments& segments, bool use_cache) {
  layers_.resize(kMemtables);
  for (auto segment = segments.rbegin(); segment != segments.rend(); ++segment) {
    layers_.emplace_back().cursor.emplace(*segment, use_cache);
  }
}

void LayerMerger::open(StreamNumber stream, const KeyRange& range, Direction direction,
                       const std::array<const Memtable*, kMemtables>& memtables) {
  stream_ = stream;
  range_ = range;
  direction_ = direction;
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    Layer& layer = layers_[index];
    layer.begin = layer.end = 0;
    layer.erased.clear();
    layer.source = Layer::Source::kDrained;
    if (layer.cursor) {
      const SegmentInfo& info = layer.cursor->info();
      if (info.lowest_word <= range.last.word && info.highest_word >= range.first.word) {
        layer.source = Layer::Source::kUnopened;
      }
    } else if (memtables.at(index) != nullptr) {
      memtables.at(index)->resolve(stream, range, layer.rows, layer.erased, picked_);
      show_visible(index);
    }
  }
}

Status LayerMerger::load_erased(Layer& layer) {
  SegmentCursor& cursor = *layer.cursor;
  const Series series = erased_series(stream_);
  WEIR_TRY(cursor.seek({series, range_.first}, Direction::kForward));
  while (cursor.chunk() != nullptr && cursor.chunk()->start.series == series) {
    WEIR_TRY(decode_chunk(*cursor.chunk(), scratch_));
    for (std::size_t row = scratch_.lower_bound(range_.first); row < scratch_.size(); ++row) {
      const KeyView first = scratch_.columns[1].key(row);
      if (first > range_.last) return {};
      layer.erased.add(first, scratch_.key(row));
    }
    WEIR_TRY(cursor.step(Direction::kForward));
  }
  return {};
}

// Newer layers must have been refilled first, so that their erased keys are known.
Status LayerMerger::refill(std::size_t index) {
  using Source = Layer::Source;
  Layer& layer = layers_[index];
  if (layer.source == Source::kUnopened) {
    if (layer.cursor->info().erases) WEIR_TRY(load_erased(layer));
    layer.source = Source::kUnsought;
  }
  const Series series = event_series(stream_);
  while (layer.begin == layer.end && layer.source != Source::kDrained) {
    SegmentCursor& cursor = *layer.cursor;
    WEIR_TRY(layer.source == Source::kReading
                 ? cursor.step(direction_)
                 : cursor.seek({series, forward() ? range_.first : range_.last}, direction_));
    const Chunk* chunk = cursor.chunk();
    layer.source = Source::kDrained;
    if (chunk == nullptr || chunk->start.series != series || chunk->start.key > range_.last) break;

    WEIR_TRY(decode_chunk(*chunk, layer.rows));
    const bool may_go_on = forward() ? layer.rows.key(layer.rows.size() - 1) < range_.last
                                     : layer.rows.key(0) > range_.first;
    if (may_go_on) layer.source = Source::kReading;
    show_visible(index);
  }
  return {};
}

// Offers the layer's fresh rows that are in range and that no newer layer erases.
void LayerMerger::show_visible(std::size_t index) {
  Layer& layer = layers_[index];
  layer.begin = layer.rows.lower_bound(range_.first);
  layer.end = std::max(layer.begin, layer.rows.upper_bound(range_.last));
  const std::span<const Layer> newer(layers_.data(), index);
  if (std::ranges::all_of(newer, [](const Layer& above) { return above.erased.empty(); })) return;

  picked_.clear();
  for (std::size_t row = layer.begin; row < layer.end; ++row) {
    const auto erases = [&](const Layer& above) {
      return above.erased.contains(layer.rows.key(row));
    };
    if (std::ranges::none_of(newer, erases)) picked_.push_back(static_cast<std::uint32_t>(row));
  }
  scratch_.reset_like(layer.rows);
  scratch_.gather(layer.rows, picked_);
  std::swap(scratch_, layer.rows);
  layer.begin = 0;
  layer.end = picked_.size();
}

Result<Slice> LayerMerger::next() {
  Layer* leader = nullptr;
  std::optional<KeyView> runner_up;  // The nearest key of any other layer.
  for (std::size_t index = 0; index < layers_.size(); ++index) {
    Layer& layer = layers_[index];
    WEIR_TRY(refill(index));
    if (layer.begin < layer.end && leader != nullptr && head(layer) == head(*leader)) {
      forward() ? ++layer.begin : --layer.end;  // Overwritten by the newer layer.
      WEIR_TRY(refill(index));
    }
    if (layer.begin == layer.end) continue;
    if (leader == nullptr || comes_before(head(layer), head(*leader))) {
      if (leader != nullptr) runner_up = head(*leader);
      leader = &layer;
    } else if (!runner_up || comes_before(head(layer), *runner_up)) {
      runner_up = head(layer);
    }
  }
  if (leader == nullptr) return Slice();

  Slice slice{&leader->rows, leader->begin, leader->end};
  const std::size_t most = std::min(slice.end - slice.begin, kSliceRows);
  if (forward()) {
    slice.end = slice.begin + most;
    if (runner_up) slice.end = std::min(slice.end, leader->rows.lower_bound(*runner_up));
    leader->begin = slice.end;
  } else {
    slice.begin = slice.end - most;
    if (runner_up) slice.begin = std::max(slice.begin, leader->rows.upper_bound(*runner_up));
    leader->end = slice.begin;
  }
  return slice;
}

void LayerMerger::skip_to(KeyView key) {
  range_.first = Key(key);
  for (Layer& layer : layers_) {
    if (layer.begin < layer.end) {
      layer.begin = std::clamp(layer.rows.lower_bound(key), layer.begin, layer.end);
    }
    // A seek may land on the chunk just read, which is harmless once all of it is below `key`.
    const bool passed = layer.rows.empty() || layer.rows.key(layer.rows.size() - 1) < key;
    if (layer.source == Layer::Source::kReading && passed) layer.source = Layer::Source::kUnsought;
  }
}

ErasedKeys LayerMerger::erased() const {
  ErasedKeys all;
  for (const Layer& layer : layers_) all.add(layer.erased);
  return all;
}

Result<std::optional<StreamNumber>> LayerMerger::first_stream_from(StreamNumber from) {
  std::optional<StreamNumber> first;
  for (Layer& layer : layers_) {
    if (!layer.cursor) continue;
    WEIR_TRY(layer.cursor->seek({erased_series(from), KeyRange().first}, Direction::kForward));
    if (const Chunk* chunk = layer.cursor->chunk()) {
      const StreamNumber stream = stream_of(chunk->start.series);
      first = std::min(first.value_or(stream), stream);
    }
  }
  return first;
}

}  // namespace weir::store
