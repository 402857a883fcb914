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
  report(info.blocks.end, info.page_end, "an index page, which is rebuilt from the data");
  Extent rest = info.blocks;
  FrameScanner scanner(*file_, info_.number, rest.begin, rest.end);
  while (const auto frame = WEIR_TRY(scanner.next())) {
    if (frame->offset > rest.begin)
      report_lost_events({rest.series, rest.key, rest.begin, frame->offset});
    const Block block = WEIR_TRY(decode_block(frame->payload));
    const SegmentKey first = block.chunks.front().start;
    const SegmentKey last = block.chunks.back().start;
    page.push_back({first.series, Key(first.key), frame->offset, frame->end});
    rest = {last.series, Key(last.key), frame->end, rest.end};
  }
  if (rest.begin < rest.end) report_lost_events(rest);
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
    report_lost_events(extent);
  }
  if (keep) {
    context_.blocks.insert(place, block,
                           block->directory.capacity() + block->bodies.capacity() +
                               block->chunks.capacity() * sizeof(Chunk));
  }
  return block;
}

void Segment::report_lost_events(const Extent& extent) const {
  const auto as_time = [](std::int64_t word) {
    return format_time(std::clamp(time_at(word), kMinTime, kMaxTime));
  };
  report(extent.begin, extent.end,
         fmt::format("a block of history cannot be read. It held events of {}, and perhaps of "
                     "streams created soon after it; where keyed by time, between {} and {}",
                     context_.name_stream(stream_of(extent.series)), as_time(info_.lowest_word),
                     as_time(info_.highest_word)));
}

void Segment::report(std::uint64_t begin, std::uint64_t end, std::string_view consequence) const {
  context_.environment.damage.report(context_.folder + "/" + segment_name(info_.number), begin, end,
                                     consequence);
}

}  // namespace weir::store
