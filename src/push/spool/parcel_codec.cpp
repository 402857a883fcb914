#include "push/spool/parcel_codec.h"

#include "base/compression.h"
#include "model/type_json.h"
#include "store/column_codec.h"

namespace weir::push {
namespace {

// Records are stored as rows of these integer columns.
enum RecordColumn : std::uint8_t { kStream, kStamp, kBlock, kRow, kOrdinal, kKind, kRecordColumns };
constexpr std::int64_t kDeletesStream = 8;

Status malformed_parcel() { return {Code::kDamaged, "a stored batch is malformed"}; }

// Writes each stream once, and returns where each of the parcel's is among those.
std::vector<std::uint32_t> put_streams(const Parcel& parcel, Buffer& out) {
  boost::unordered_flat_map<const store::StoredStream*, std::uint32_t> streams(
      parcel.streams.size());
  std::vector<const store::StoredType*> types;
  std::vector<std::uint32_t> places;
  Buffer listed;
  std::int64_t previous = 0;
  for (const store::StreamHandle& stream : parcel.streams) {
    const auto [found, is_new] = streams.try_emplace(stream.get(), streams.size());
    places.push_back(found->second);
    if (!is_new) continue;
    const std::size_t type = std::ranges::find(types, stream->type.get()) - types.begin();
    if (type == types.size()) types.push_back(stream->type.get());
    const std::int64_t number = index_of(stream->number);
    put_signed(listed, number - std::exchange(previous, number));
    put_varint(listed, type);
    put_text(listed, stream->id());
  }
  put_varint(out, types.size());
  for (const store::StoredType* type : types) {
    Buffer text;
    JsonWriter json(text);
    write_type(json, *type->definition);
    put_text(out, text.view());
  }
  put_varint(out, streams.size());
  out.append(listed.view());
  return places;
}

Result<store::TypeHandle> read_parcel_type(std::string_view text, const store::Catalog& catalog) {
  Type type = WEIR_TRY(read_type(Json::parse(text), [](auto) { return nullptr; }));
  store::TypeHandle present = catalog.find_type(type.id);
  if (present && same_definition(*present->definition, type)) return present;
  return std::make_shared<const store::StoredType>(0, std::make_shared<Type>(std::move(type)));
}

Status read_parcel_streams(ByteReader& reader, const store::Catalog& catalog, Parcel& parcel) {
  std::vector<store::TypeHandle> types(reader.count());
  for (store::TypeHandle& type : types) type = WEIR_TRY(read_parcel_type(reader.text(), catalog));
  std::int64_t previous = 0;
  for (std::size_t left = reader.count(); left > 0; --left) {
    const auto number = static_cast<StreamNumber>(previous += reader.signed_varint());
    const store::TypeHandle& type = types.at(reader.varint());
    const std::string_view id = reader.text();
    const store::StreamHandle& present = catalog.stream(number);
    if (present && present->type == type && present->id() == id) {
      parcel.streams.push_back(present);
    } else {
      parcel.streams.push_back(std::make_shared<const store::StoredStream>(store::StoredStream{
          .number = number,
          .deleted_at = 1,
          .type = type,
          .definition = {.id = std::string(id), .type_id = type->definition->id}}));
    }
  }
  return {};
}

}  // namespace

std::string encode_parcel(const Parcel& parcel) {
  Buffer head;
  Buffer body;
  const std::vector<std::uint32_t> places = put_streams(parcel, head);
  put_varint(head, parcel.stamps.size());
  for (const Stamp& stamp : parcel.stamps) {
    store::put_position(head, stamp.position);
    put_signed(head, ticks_of(stamp.time));
    put_varint(head, static_cast<std::uint64_t>(stamp.provenance));
    put_varint(head, stamp.job);
    put_text(head, stamp.route);
  }
  store::ColumnEncoder encoder;
  put_varint(head, parcel.blocks.size());
  for (const Rows& rows : parcel.blocks) encoder.encode(rows, head, body);

  Rows records(Shape(kRecordColumns, ColumnKind::kInteger));
  for (Column& column : records.columns) column.words.resize(parcel.size());
  for (std::size_t i = 0; i < parcel.size(); ++i) {
    const Record& record = parcel.records[i];
    records.columns[kStream].words[i] = places[record.stream];
    records.columns[kStamp].words[i] = record.stamp;
    records.columns[kBlock].words[i] = record.block;
    records.columns[kRow].words[i] = record.row;
    records.columns[kOrdinal].words[i] = record.ordinal;
    records.columns[kKind].words[i] =
        static_cast<std::int64_t>(record.operation) + (record.deletes_stream ? kDeletesStream : 0);
  }
  encoder.encode(records, head, body);

  Buffer stored;
  put_varint(stored, head.size());
  head.append(body.view());
  compress(head.view(), stored);
  return stored.str();
}

Status decode_parcel(std::string_view stored, std::size_t skip, const store::Namespace& space,
                     Parcel& parcel) {
  ByteReader prefix(stored);
  const std::uint64_t head_size = prefix.varint();
  Buffer plain;
  WEIR_TRY(decompress(prefix.rest(), plain));
  ByteReader body(plain.view());
  ByteReader head(body.bytes(head_size));

  const std::size_t first_stream = parcel.streams.size();
  const std::size_t first_stamp = parcel.stamps.size();
  const std::size_t first_block = parcel.blocks.size();
  WEIR_TRY(
      read_parcel_streams(head, WEIR_TRY(space.catalog(Principal::hub())).unchecked(), parcel));
  for (std::size_t left = head.count(); left > 0; --left) {
    parcel.stamps.push_back({store::read_position(head), time_at(head.signed_varint()),
                             head.up_to(Provenance::kSample), head.up_to(UINT32_MAX),
                             std::string(head.text())});
  }
  for (std::size_t left = head.count(); left > 0; --left) {
    store::decode_rows(head, body, parcel.blocks.emplace_back());
    parcel.bytes += parcel.blocks.back().bytes();
  }
  Rows records;
  store::decode_rows(head, body, records);
  if (!head.ok() || !body.ok() || records.columns.size() != kRecordColumns)
    return malformed_parcel();

  for (std::size_t i = skip; i < records.size(); ++i) {
    const auto field = [&](RecordColumn column, std::size_t shift = 0) {
      return static_cast<std::uint32_t>(records.columns[column].words[i] + shift);
    };
    parcel.records.push_back({field(kStream, first_stream), field(kStamp, first_stamp),
                              field(kBlock, first_block), field(kRow), field(kOrdinal),
                              static_cast<Operation>(field(kKind) % kDeletesStream),
                              field(kKind) >= kDeletesStream});
  }
  return {};
}

}  // namespace weir::push
