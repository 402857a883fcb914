#pragma once

#include <boost/unordered/unordered_flat_map.hpp>

#include "client/changes.h"
#include "store/namespace.h"

namespace weir::collect {

// Stream metadata that says whose copy a stream is. A mirror touches no stream without it.
inline constexpr std::string_view kMirrorKey = "weir.mirror";

// Applies what a Stream Reader gives to streams of this hub. Applying it twice does no harm.
class Mirror {
 public:
  Mirror(std::string source_name, std::string prefix)
      : source_name_(std::move(source_name)), prefix_(std::move(prefix)) {}

  // `streams` are all that are followed, so that those without changes get their copy too.
  Status apply(store::Namespace& space, std::span<const client::RemoteStream* const> streams,
               const client::Changes& changes);

  bool has_copy(const store::CatalogView& catalog, const client::RemoteStream& remote) const;

 private:
  Stream copy_of(const client::RemoteStream& remote) const;
  Result<bool> has_other_type(store::Namespace& space, const client::RemoteStream& remote) const;
  Status define(store::Namespace& space, std::span<const client::RemoteStream* const> streams);
  Status redefine(store::Namespace& space, const client::RemoteStream& remote);
  Status write_all(store::Namespace& space, std::span<const client::RemoteStream* const> streams,
                   const client::Changes& changes);

  std::string source_name_;
  std::string prefix_;
  boost::unordered_flat_map<const client::RemoteStream*, StreamNumber> copies_;
};

}  // namespace weir::collect
