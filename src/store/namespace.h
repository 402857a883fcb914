#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "base/health.h"
#include "base/limits.h"
#include "model/principal.h"
#include "store/catalog/catalog_view.h"
#include "store/commit_reader.h"
#include "store/definer.h"
#include "store/history/history_reader.h"
#include "store/history/limits.h"
#include "store/history/segment_writer.h"
#include "store/log/holds.h"
#include "store/write_request.h"

namespace weir::store {

struct NamespaceName {
  std::string tenant;
  std::string id;

  // Folded, and so the same for every spelling. Used in paths and keys.
  std::string key() const;
};

struct NamespaceOptions {
  Retention retention;
  HistoryLimits history;
  // A memtable is flushed at this size. Two can exist, which bounds memory and replay time.
  std::size_t memtable_bytes = 24 * limits::kMiB;
  std::uint64_t log_file_bytes = 32 * limits::kMiB;
  SegmentSizes segment_sizes;
  // Asked before each write of events; a failure refuses the write.
  std::function<Status()> admit_write = [] { return Status(); };
  // Told when `flush_if_due` has work.
  std::function<void()> on_flush_due = [] {};
};

// The outcome of a request that creates an object unless it exists.
template <typename Handle>
struct Defined {
  Handle object;
  bool created = false;
};

// Types, streams, views and events, around one log. A change has been synced and is visible to all
// readers when its call succeeds. Safe to call from any thread. It runs no threads of its own.
class Namespace {
 public:
  static Result<std::unique_ptr<Namespace>> open(const Environment& environment,
                                                 const std::string& folder, NamespaceName name,
                                                 NamespaceOptions options);
  ~Namespace();

  const NamespaceName& name() const { return name_; }
  const Retention& retention() const { return options_.retention; }

  // Any number of changes to definitions, applied whole or not at all, with no write in between.
  // `change` may run on another thread, and must not call the namespace.
  Status define(const Principal& principal, const std::function<Status(Definer&)>& change);

  // kConflict if it exists and differs.
  Result<Defined<TypeHandle>> create_type(const Principal& principal, const TypePtr& type);
  Status delete_type(const Principal& principal, std::string_view id);

  enum class IfExists { kMustMatch, kReplaceDefinition };
  // An existing stream keeps its tags and metadata.
  Result<Defined<StreamHandle>> create_stream(const Principal& principal, const Stream& stream,
                                              IfExists if_exists);
  // Applies `edit` to the current definition, tags and metadata, with no write in between.
  Result<StreamHandle> edit_stream(const Principal& principal, std::string_view id,
                                   const std::function<Status(Stream&)>& edit);
  Status delete_stream(const Principal& principal, std::string_view id);
  // All or none. Ids that name no stream are passed over.
  Status delete_streams(const Principal& principal, std::span<const std::string> ids);

  // Gives the stream the type, indexes and overrides of `definition`, and rewrites its events with
  // `convert`, which appends to `to`. Consumers see the old events removed and the new inserted.
  using Convert =
      std::function<Status(const Rows& from, std::size_t begin, std::size_t end, Rows& to)>;
  Status retype_stream(const Principal& principal, const StreamHandle& stream,
                       const Stream& definition, const Convert& convert);

  Status write(const Principal& principal, WriteRequest request);
  // Overwrites only `columns` of the events at the keys of `patches`, as a Replace of whole events.
  Status patch(const Principal& principal, const StoredStream& stream, const Rows& patches,
               std::span<const int> columns);

  Result<CatalogView> catalog(const Principal& principal) const;
  Result<HistoryReader> history(const Principal& principal) const;
  Result<CommitReader> commits(const Principal& principal) const;
  // Returns whether a commit after `sequence` became visible in time.
  bool wait_for_commit(std::uint64_t sequence, Ticks patience) const;
  // Runs `read` while nothing commits, so keep it short. It may run on another thread.
  Status while_still(const Principal& principal, const std::function<Status()>& read) const;
  std::shared_ptr<LogHold> hold_log(std::uint64_t after);

  // Down while writes to the log fail.
  Condition condition() const;
  // Since the start.
  std::uint64_t rows_committed() const;
  HistoryUse history_use() const;

  // Upkeep, for the store's threads.
  Status flush();
  Status flush_if_due();
  Result<bool> merge(const std::stop_token& stop = {});
  Status trim_log();

 private:
  struct Parts;

  Namespace(NamespaceName name, NamespaceOptions options, std::unique_ptr<Parts> parts);
  Status recover(const std::string& folder);
  Status make_room_for_write();

  const NamespaceName name_;
  const NamespaceOptions options_;
  const std::unique_ptr<Parts> parts_;
};

}  // namespace weir::store
