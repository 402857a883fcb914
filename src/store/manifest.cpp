#include "store/manifest.h"

namespace weir::store {

std::string catalog_name(std::uint64_t number) { return fmt::format("{:010}.catalog", number); }

Buffer encode_manifest(const Manifest& manifest) {
  Buffer out;
  put_position(out, manifest.position);
  put_varint(out, manifest.next_file_number);
  put_varint(out, manifest.next_stream_number);
  put_varint(out, manifest.next_type_number);
  put_varint(out, manifest.catalog_files.size());
  for (const std::uint64_t number : manifest.catalog_files) put_varint(out, number);
  put_varint(out, manifest.segments.size());
  for (const SegmentInfo& segment : manifest.segments) {
    put_varint(out, segment.number);
    put_varint(out, segment.bytes);
    put_signed(out, segment.lowest_word);
    put_signed(out, segment.highest_word);
    put_varint(out, segment.erases ? 1 : 0);
    put_varint(out, segment.commits.after);
    put_varint(out, segment.commits.last);
    put_varint(out, segment.pages.size());
    for (const PageInfo& page : segment.pages) {
      put_extent(out, page.blocks);
      put_varint(out, page.page_end);
    }
  }
  put_varint(out, manifest.arrivals.size());
  for (const auto& [sender, last_record] : manifest.arrivals) {
    put_varint(out, sender);
    put_text(out, last_record);
  }
  put_varint(out, manifest.expired.events);
  put_signed(out, ticks_of(manifest.expired.newest));
  return out;
}

Result<Manifest> decode_manifest(std::string_view encoded) {
  ByteReader reader(encoded);
  Manifest manifest{read_position(reader), reader.varint(), reader.up_to(UINT32_MAX),
                    reader.up_to(UINT32_MAX)};
  manifest.catalog_files.resize(reader.count());
  for (std::uint64_t& number : manifest.catalog_files) number = reader.varint();
  manifest.segments.resize(reader.count());
  for (SegmentInfo& segment : manifest.segments) {
    segment = {reader.varint(),        reader.varint(),      reader.signed_varint(),
               reader.signed_varint(), reader.varint() != 0, {reader.varint(), reader.varint()}};
    segment.pages.resize(reader.count());
    for (PageInfo& page : segment.pages) page = {read_extent(reader), reader.varint()};
  }
  for (std::size_t left = reader.count(); left > 0; --left) {
    const std::uint64_t sender = reader.varint();
    manifest.arrivals[sender] = reader.text();
  }
  manifest.expired = {reader.varint(), time_at(reader.signed_varint())};
  if (!reader.ok()) return Status(Code::kDamaged, "the manifest is malformed");
  return manifest;
}

}  // namespace weir::store
