#include "store/history/segment_format.h"

#include "base/compression.h"
#include "base/limits.h"
#include "store/column_codec.h"

namespace weir::store {
namespace {

// Large enough to compress well, and small enough that reading one event stays near 50 µs.
constexpr std::size_t kBlockBytes = 48 * limits::kKiB;

}  // namespace

void put_extent(Buffer& out, const Extent& extent) {
  put_varint(out, extent.series);
  put_key(out, extent.key);
  put_varint(out, extent.begin);
  put_varint(out, extent.end);
  put_varint(out, extent.last_series);
}

Extent read_extent(ByteReader& reader) {
  return {reader.varint(), Key(read_key(reader)), reader.varint(), reader.varint(),
          reader.varint()};
}

std::string segment_name(std::uint64_t number) { return fmt::format("{:010}.seg", number); }

void BlockBuilder::add(SegmentKey start, std::string_view head, std::string_view body) {
  put_varint(directory_, start.series - std::exchange(previous_, start.series));
  put_key(directory_, start.key);
  put_text(directory_, head);
  put_varint(directory_, body.size());
  bodies_.append(body);
  ++chunks_;
}

bool BlockBuilder::full() const { return directory_.size() + bodies_.size() >= kBlockBytes; }

Buffer BlockBuilder::finish() {
  Buffer directory;
  compress(directory_.view(), directory);
  Buffer payload;
  put_text(payload, directory.view());
  compress(bodies_.view(), payload);
  directory_.clear();
  bodies_.clear();
  chunks_ = previous_ = 0;
  return payload;
}

Result<Block> decode_block(std::string_view payload) {
  Block block;
  ByteReader parts(payload);
  WEIR_TRY(decompress(parts.text(), block.directory));
  WEIR_TRY(decompress(parts.rest(), block.bodies));

  ByteReader directory(block.directory.view());
  ByteReader bodies(block.bodies.view());
  for (Series series = 0; !directory.rest().empty();) {
    series += directory.varint();
    block.chunks.push_back(
        {{series, read_key(directory)}, directory.text(), bodies.bytes(directory.varint())});
  }
  if (directory.ok() && bodies.ok() && !block.chunks.empty()) return block;
  return Status(Code::kDamaged, "a block of history is malformed");
}

}  // namespace weir::store
