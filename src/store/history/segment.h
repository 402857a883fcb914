#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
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
  // Whether the log still reaches back to these commits.
  const std::function<bool(const CommitRange&)> log_holds;
  LruCache<Place, Block> blocks;
  LruCache<Place, Page> pages;
};

// An open segment file. Reading a damaged part fails for as long as the segment may yet be rebuilt
// from the log. After that the part is reported, and reads as empty. Safe to call from any thread.
class Segment {
 public:
  Segment(SegmentContext& context, SegmentInfo info, std::shared_ptr<File> file)
      : context_(context), info_(std::move(info)), file_(std::move(file)) {}

  const SegmentInfo& info() const { return info_; }

  Result<std::shared_ptr<const Page>> load_page(std::size_t index) const;
  // A merge reads each block once, and passes `keep` as false to spare the cache.
  Result<std::shared_ptr<const Block>> load_block(const Extent& extent, bool keep) const;
  // Reads the whole file, to find any damage now.
  Status verify() const;

  // The damaged part that a rebuild is wanted for, if one is.
  std::optional<Extent> awaiting_rebuild() const;
  void give_up_rebuild() const;
  void report(std::uint64_t begin, std::uint64_t end, std::string_view consequence) const;

 private:
  Result<Page> read_page(const PageInfo& info) const;
  Status meet_damage(const Extent& extent) const;

  SegmentContext& context_;
  const SegmentInfo info_;
  const std::shared_ptr<File> file_;

  mutable std::mutex mutex_;
  mutable std::optional<Extent> awaiting_rebuild_;
  mutable bool may_rebuild_ = true;
};

// Oldest first.
using Segments = std::vector<std::shared_ptr<const Segment>>;

}  // namespace weir::store
