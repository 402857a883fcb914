#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <stop_token>

#include "store/catalog/shared_catalog.h"
#include "store/history/history.h"
#include "store/history/segment_writer.h"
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
  // Call once the log is known to hold all that the checkpoint lacks.
  Status remove_rubbish();
  // The log is no longer needed up to here.
  Position position() const;

  // Moves the memtable to a segment, if it still holds `least_bytes` once this caller's turn has
  // come. With zero, saves everything committed so far.
  Status flush(std::size_t least_bytes);
  // Does one merge if one is due, and says whether it did.
  Result<bool> merge(const std::stop_token& stop);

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
  // Null if `fill` added nothing.
  Result<std::shared_ptr<const Segment>> build_segment(
      const Claim& claim, const std::function<Status(SegmentWriter&)>& fill);
  // These two need `state_mutex_`.
  Status publish(Manifest manifest, Segments segments);
  Status remove_rubbish_locked();

  SegmentContext context_;
  const SegmentSizes sizes_;
  SharedCatalog& catalog_;
  History& history_;

  std::mutex flush_mutex_;
  std::uint64_t saved_catalog_version_ = 0;
  std::size_t saved_catalog_records_ = 0;

  std::mutex merge_mutex_;

  mutable std::mutex state_mutex_;
  Manifest manifest_;
  Segments segments_;
  std::uint64_t next_file_number_ = 1;
  std::set<std::uint64_t> unfinished_files_;
};

}  // namespace weir::store
