#pragma once

#include <map>
#include <span>

#include "collect/tag_spec.h"
#include "store/namespace.h"

namespace weir::collect {

// Finds or creates the streams of one source's tags, and keeps their descriptions current.
class TagStreams {
 public:
  struct Wanted {
    const TagSpec& spec;
    TypeCode type;  // Of its readings; kEmpty if that is not known yet.
  };

  TagStreams(store::Namespace& space, std::string source)
      : space_(space), source_(std::move(source)) {}

  // A stream for each tag, in one commit. It is null for a tag that has neither a stream nor a
  // known type yet. A stream that is not a tag's is given too, but left as it is.
  Result<std::vector<store::StreamHandle>> ensure(std::span<const Wanted> tags);

  // The layout stays valid as long as this object. Null if the stream is not a tag's.
  const Layout* layout_of(const store::StoredStream& stream);

 private:
  store::Namespace& space_;
  const std::string source_;
  std::map<store::TypeHandle, bool> is_tag_type_;
};

}  // namespace weir::collect
