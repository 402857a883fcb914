#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "base/lru_cache.h"
#include "store/environment.h"
#include "store/history/segment_format.h"

namespace weir::store {

// The blocks that one index page lists.
using Page = std::vector<Extent>;

// What the segments of one namespace share.
struct SegmentContext {
  using Place = std::pair<std::uint64_t, std::uint64_t>;  // Segment number and offset.

  const Environment environment;
  const std::string folder;
  // For damage reports. Called by readers, so they must not hold a view of the catalog.
  const std::function<std::string(StreamNumber)> name_stream;
  LruCache<Place, Block> blocks;
  LruCache<Place, Page> pages;
};

// An open segment file. A damaged part is reported and then reads as empty; a failure to read is
// an error. Safe to call from any thread.
class Segment {
 public:
  Segment(SegmentContext& context, SegmentInfo info, std::shared_ptr<File> file)
      : context_(context), info_(std::move(info)), file_(std::move(file)) {}

  const SegmentInfo& info() const { return info_; }

  Result<std::shared_ptr<const Page>> load_page(std::size_t index) const;
  // A merge reads each block once, and passes `keep` as false to spare the cache.
  Result<std::shared_ptr<const Block>> load_block(const Extent& extent, bool keep) const;

 private:
  Result<Page> read_page(const PageInfo& info) const;
  void report(std::uint64_t begin, std::uint64_t end, std::string_view consequence) const;
  void report_lost_events(const Extent& extent) const;

  SegmentContext& context_;
  const SegmentInfo info_;
  const std::shared_ptr<File> file_;
};

// Oldest first.
using Segments = std::vector<std::shared_ptr<const Segment>>;

}  // namespace weir::store
