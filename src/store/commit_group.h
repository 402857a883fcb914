#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <functional>

#include "base/hash.h"
#include "store/catalog/shared_catalog.h"
#include "store/definer.h"
#include "store/key_check.h"
#include "store/write_request.h"

namespace weir::store {

// Builds one commit from the requests that will share its sync. Each request is decided against
// the stored state as changed by the requests accepted before it. Nothing else commits meanwhile.
class CommitGroup {
 public:
  using Request = std::function<Status(CommitGroup&)>;

  // Appends rows of the new type to `to`.
  using Convert =
      std::function<Status(const Rows& from, std::size_t begin, std::size_t end, Rows& to)>;

  CommitGroup(const SharedCatalog& catalog, const History& history, std::string_view tenant,
              std::uint64_t sequence, Time now);

  // Runs a request, which calls the functions below. If it fails, it leaves no trace.
  Status run(const Principal& principal, const Request& request);

  Definer& definer() { return definer_; }
  Status write(WriteRequest request);

  // These read history as it is stored, so theirs must be the only request of its group.
  Status delete_stream(std::string_view id);
  Status patch(const StoredStream& stream, const Rows& patches, std::span<const int> columns);
  Status retype_stream(const StreamHandle& stream, Stream definition, const Convert& convert);

  std::size_t bytes() const { return batch_bytes_ + definitions().size() * sizeof(StoredStream); }
  const Definitions& definitions() const { return definer_.definitions_; }
  Batch take_changes();

 private:
  Status create_new_streams(WriteRequest& request);
  Status check_keys_of_last_batch(bool is_forwarded);
  Result<bool> check_streams(const Batch& batch) const;
  // `number` is live, or was created in this group.
  StreamHandle stream_at(StreamNumber number) const;
  Status remove_stream(const StreamHandle& stream);

  const SharedCatalog& catalog_;
  HistoryReader history_;
  Definer definer_;

  std::deque<Batch> batches_;
  std::size_t batch_bytes_ = 0;
  // The changes of the first `indexed_batches_` batches, by stream. Made only when needed.
  boost::unordered_flat_map<std::uint32_t, boost::container::small_vector<PendingChange, 1>>
      pending_;
  std::size_t indexed_batches_ = 0;
};

}  // namespace weir::store
