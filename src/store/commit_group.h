#pragma once

#include <boost/container/small_vector.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <deque>
#include <functional>

#include "base/hash.h"
#include "store/catalog/shared_catalog.h"
#include "store/key_check.h"
#include "store/write_request.h"

namespace weir::store {

// Builds one commit from the requests that will share its sync. Each request is decided against
// the stored state as changed by the requests accepted before it. Nothing else commits meanwhile.
class CommitGroup {
 public:
  using Request = std::function<Status(CommitGroup&)>;

  CommitGroup(const SharedCatalog& catalog, const History& history, std::uint64_t sequence,
              Time now);

  // Runs a request, which calls the functions below. If it fails, it leaves no trace.
  Status run(const Request& request);

  // Null if there is none.
  TypeHandle find_type(std::string_view id) const;
  StreamHandle find_stream(std::string_view id) const;

  // Creates the type and the named types inside it, or checks that those that exist are the same.
  Result<TypeHandle> ensure_type(const TypePtr& type);
  // Creates the stream, or replaces its definition, tags and metadata.
  Result<StreamHandle> put_stream(Stream stream);
  Status write(WriteRequest request);

  // A deletion must be the only request of its group.
  Status delete_type(std::string_view id);
  Status delete_stream(std::string_view id);

  std::size_t bytes() const { return bytes_; }
  const Definitions& definitions() const { return definitions_; }
  Batch take_changes();

 private:
  template <typename Handle>
  using ById = boost::unordered_flat_map<std::string, Handle, TextHash, std::equal_to<>>;

  StreamHandle add_stream(TypeHandle type, Stream definition);
  StreamHandle record_stream(StoredStream stream);
  Status create_new_streams(WriteRequest& request);
  Status check_keys_of_last_batch();
  Result<bool> check_streams(const Batch& batch) const;
  // `number` is live, or was created in this group.
  StreamHandle stream_at(StreamNumber number) const;
  void index_definitions();

  const SharedCatalog& catalog_;
  HistoryReader history_;
  const std::uint64_t sequence_;
  const Time now_;

  Definitions definitions_;
  ById<TypeHandle> types_by_id_;  // By folded id.
  ById<StreamHandle> streams_by_id_;
  std::uint32_t first_new_type_;
  std::uint32_t first_new_stream_;
  std::vector<StreamHandle> new_streams_;  // By number, from `first_new_stream_`.

  std::deque<Batch> batches_;
  std::size_t bytes_ = 0;
  // The changes of the first `indexed_batches_` batches, by stream. Made only when needed.
  boost::unordered_flat_map<std::uint32_t, boost::container::small_vector<PendingChange, 1>>
      pending_;
  std::size_t indexed_batches_ = 0;
};

}  // namespace weir::store
