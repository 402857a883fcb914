#pragma once

#include <vector>

#include "store/arrivals.h"
#include "store/history/limits.h"
#include "store/history/segment_format.h"
#include "store/log/position.h"

namespace weir::store {

// Which files make up a namespace's checkpoint. The log is replayed from `position` on top.
struct Manifest {
  Position position;
  std::uint64_t next_file_number = 1;
  std::uint32_t next_stream_number = 0;
  std::uint32_t next_type_number = 0;
  std::vector<std::uint64_t> catalog_files;  // Oldest first, as are the segments.
  std::vector<SegmentInfo> segments;
  Arrivals::LastRecords arrivals;
  Expired expired;
};

std::string catalog_name(std::uint64_t number);

Buffer encode_manifest(const Manifest& manifest);
Result<Manifest> decode_manifest(std::string_view encoded);

}  // namespace weir::store
