#include "store/history/segment.h"

#include "store/frame.h"

namespace weir::store {

Result<std::shared_ptr<const Page>> Segment::load_page(std::size_t index) const {
  const PageInfo& info = info_.pages[index];
  const SegmentContext::Place place{info_.number, info.blocks.end};
  if (auto cached = context_.pages.find(place)) return cached;
  auto page = std::make_shared<const Page>(WEIR_TRY(read_page(info)));
  context_.pages.insert(place, page,
                        page->size() * sizeof(Extent) + info.page_end - info.blocks.end);
  return page;
}

Result<Page> Segment::read_page(const PageInfo& info) const {
  Page page;
  FrameScanner page_scanner(*file_, info_.number, info.blocks.end, info.page_end);
  if (const auto frame = WEIR_TRY(page_scanner.next())) {
    for (ByteReader reader(frame->payload); !reader.rest().empty();) {
      page.push_back(read_extent(reader));
    }
    return page;
  }

  // The blocks say what they hold, so the page can be made again.
  Extent rest = info.blocks;
  FrameScanner scanner(*file_, info_.number, rest.begin, rest.end);
  while (const auto frame = WEIR_TRY(scanner.next())) {
    const Block block = WEIR_TRY(decode_block(frame->payload));
    const SegmentKey first = block.chunks.front().start;
    const SegmentKey last = block.chunks.back().start;
    if (frame->offset > rest.begin) {
      WEIR_TRY(meet_damage({rest.series, rest.key, rest.begin, frame->offset, first.series}));
    }
    page.push_back({first.series, Key(first.key), frame->offset, frame->end, last.series});
    rest = {last.series, Key(last.key), frame->end, rest.end, rest.last_series};
  }
  if (rest.begin < rest.end) WEIR_TRY(meet_damage(rest));
  report(info.blocks.end, info.page_end, "an index page, which is made again from the data");
  return page;
}

Result<std::shared_ptr<const Block>> Segment::load_block(const Extent& extent, bool keep) const {
  const SegmentContext::Place place{info_.number, extent.begin};
  if (auto cached = context_.blocks.find(place)) return cached;

  auto block = std::make_shared<Block>();
  FrameScanner scanner(*file_, info_.number, extent.begin, extent.end);
  if (const auto frame = WEIR_TRY(scanner.next())) {
    *block = WEIR_TRY(decode_block(frame->payload));
  } else {
    WEIR_TRY(meet_damage(extent));
  }
  if (keep) {
    context_.blocks.insert(place, block,
                           block->directory.capacity() + block->bodies.capacity() +
                               block->chunks.capacity() * sizeof(Chunk));
  }
  return block;
}

Status Segment::verify() const {
  for (std::size_t index = 0; index < info_.pages.size(); ++index) {
    const auto page = WEIR_TRY(load_page(index));
    for (const Extent& extent : *page) {
      FrameScanner scanner(*file_, info_.number, extent.begin, extent.end);
      if (!WEIR_TRY(scanner.next())) WEIR_TRY(meet_damage(extent));
    }
  }
  return {};
}

Status Segment::meet_damage(const Extent& extent) const {
  const bool log_holds = context_.log_holds(info_.commits);
  {
    const std::lock_guard lock(mutex_);
    if (may_rebuild_ && log_holds) {
      awaiting_rebuild_ = extent;
      return {Code::kUnavailable, "a damaged part of history is being rebuilt from the log"};
    }
  }
  const auto as_time = [](std::int64_t word) {
    return format_time(std::clamp(time_at(word), kMinTime, kMaxTime));
  };
  report(extent.begin, extent.end,
         fmt::format("events cannot be read of {}, {} and the streams created between them; where "
                     "keyed by time, they lie within {} and {}",
                     context_.name_stream(stream_of(extent.series)),
                     context_.name_stream(stream_of(extent.last_series)),
                     as_time(info_.lowest_word), as_time(info_.highest_word)));
  return {};
}

std::optional<Extent> Segment::awaiting_rebuild() const {
  const std::lock_guard lock(mutex_);
  return awaiting_rebuild_;
}

void Segment::give_up_rebuild() const {
  const std::lock_guard lock(mutex_);
  may_rebuild_ = false;
  awaiting_rebuild_.reset();
}

void Segment::report(std::uint64_t begin, std::uint64_t end, std::string_view consequence) const {
  context_.environment.damage.report(context_.folder + "/" + segment_name(info_.number), begin, end,
                                     consequence);
}

}  // namespace weir::store
