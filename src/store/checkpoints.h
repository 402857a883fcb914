#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <stop_token>

#include "store/catalog/shared_catalog.h"
#include "store/history/history.h"
#include "store/history/segment_writer.h"
#include "store/log/log.h"
#include "store/manifest.h"

namespace weir::store {

// Keeps a namespace's history and catalog on disk, so that its log need not be replayed from the
// start. A change takes effect when the manifest that names its files is synced; a file that no
// manifest names is rubbish. Safe to call from any thread.
class Checkpoints {
 public:
  Checkpoints(const Environment& environment, std::string folder, const SegmentSizes& sizes,
              SharedCatalog& catalog, History& history);

  // Fills the catalog and history from the last checkpoint.
  Status load();
  // Call once `log` is known to hold all that the checkpoint lacks. Removes the rubbish, and checks
  // and mends the newest segments.
  Status attach(const Log& log);
  // The log is no longer needed up to here.
  Position position() const;

  // Moves the memtable to a segment, if it still holds `least_bytes` once this caller's turn has
  // come. With zero, saves everything committed so far.
  Status flush(std::size_t least_bytes);
  // Rebuilds one damaged segment from the log, or else drops what is past the limits, or else
  // does one merge if one is due. Says whether there was anything to do.
  Result<bool> merge(const std::stop_token& stop, const HistoryLimits& limits = {});
  HistoryUse use() const;

 private:
  class Claim;
  struct SavedCatalog {
    bool is_whole = false;  // Otherwise it holds what changed since the last one.
    std::size_t records = 0;
    std::uint64_t version = 0;
    std::uint32_t next_stream_number = 0;
    std::uint32_t next_type_number = 0;
  };

  Status load_catalog();
  Status flush_frozen(bool keep_memory);
  Result<SavedCatalog> save_catalog(const Claim& file);
  Status rebuild(const std::shared_ptr<const Segment>& damaged, const std::stop_token& stop);
  // `inputs` are neighbours. Null outputs are left out.
  Status replace(const Segments& inputs, Segments outputs, const Expired& expired = {});
  Result<std::int64_t> first_kept_key(StreamNumber number, Time wanted) const;
  Segments segments() const;
  // Null if `fill` added nothing.
  Result<std::shared_ptr<const Segment>> build_segment(
      const Claim& claim, const CommitRange& commits,
      const std::function<Status(SegmentWriter&)>& fill);
  // These two need `state_mutex_`.
  Status publish(Manifest manifest, Segments segments);
  Status remove_rubbish();

  SegmentContext context_;
  const SegmentSizes sizes_;
  SharedCatalog& catalog_;
  History& history_;
  const Log* log_ = nullptr;

  std::mutex flush_mutex_;
  std::uint64_t saved_catalog_version_ = 0;
  std::size_t saved_catalog_records_ = 0;

  std::mutex merge_mutex_;
  Limiter limiter_;

  mutable std::mutex state_mutex_;
  Manifest manifest_;
  Segments segments_;
  std::uint64_t next_file_number_ = 1;
  std::set<std::uint64_t> unfinished_files_;
};

}  // namespace weir::store
