#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include <functional>

#include "base/hash.h"
#include "store/catalog/shared_catalog.h"

namespace weir::store {

// The catalog as the requests of one commit have changed it so far. Each change is checked against
// the rights of the principal whose request is being decided.
class Definer {
 public:
  Definer(const SharedCatalog& catalog, std::string_view tenant, std::uint64_t sequence, Time now);

  // Null if there is none. These check no rights: pass on what they give only through `checked`.
  TypeHandle find_type(std::string_view id) const;
  StreamHandle find_stream(std::string_view id) const;
  ViewHandle find_view(std::string_view id) const;
  const Permits& permits() const { return *permits_; }

  // Creates the type and the named types inside it, or checks that those that exist are the same.
  // It has passed `check_type`.
  Result<TypeHandle> ensure_type(const TypePtr& type);
  // Creates the stream, or replaces its definition, tags and metadata. A stream that stays the same
  // adds nothing to the commit.
  Result<StreamHandle> put_stream(Stream stream);
  Result<ViewHandle> put_view(StreamView view);
  Status delete_type(std::string_view id);
  Status delete_view(std::string_view id);

  // Without an id, edits the collection's default list. Who may only share can change nothing but
  // what `is_shared_role` roles may read.
  struct AccessEdit {
    Collection collection;
    std::optional<std::string_view> id;
    std::function<Status(AccessList&)> apply;
    std::function<bool(const Trustee&)> is_shared_role = [](const Trustee&) { return false; };
  };
  Status edit_access(const AccessEdit& edit);

 private:
  friend class CommitGroup;

  template <typename Handle>
  using ById = boost::unordered_flat_map<std::string, Handle, TextHash, std::equal_to<>>;

  struct Savepoint {
    std::size_t types, streams, views, defaults, new_streams;
    std::uint32_t next_type;
  };
  Savepoint begin_request(const Principal& principal);
  void roll_back(const Savepoint& savepoint);

  AccessPtr default_access(Collection collection) const;
  Result<AccessPtr> access_for_new(Collection collection, std::string_view kind,
                                   std::string_view id);
  Result<AccessPtr> edited(const AccessPtr& list, const AccessEdit& edit,
                           std::string_view kind) const;
  template <typename Stored>
  Status edit_access_of(const std::shared_ptr<const Stored>& found, const AccessEdit& edit);

  Result<StreamHandle> add_stream(TypeHandle type, Stream definition);
  // Under the next stream number.
  StreamHandle add_stream(StoredStream stream);
  void note_metadata_changes(const StoredStream* before, StoredStream& after) const;
  TypeHandle record(StoredType type);
  StreamHandle record(StoredStream stream);
  ViewHandle record(StoredView view);

  const SharedCatalog& catalog_;
  const std::string_view tenant_;
  const std::uint64_t sequence_;
  const Time now_;

  std::optional<Permits> permits_;
  std::array<AccessPtr, kCollections> access_of_new_;  // For the current request, once needed.

  Definitions definitions_;
  ById<TypeHandle> types_by_id_;  // By folded id, deleted ones too.
  ById<StreamHandle> streams_by_id_;
  ById<ViewHandle> views_by_id_;
  std::uint32_t next_type_;
  std::uint32_t first_new_stream_;
  std::vector<StreamHandle> new_streams_;  // By number, from `first_new_stream_`.
};

}  // namespace weir::store
