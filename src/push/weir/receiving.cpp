#include "base/compression.h"
#include "base/hash.h"
#include "base/text.h"
#include "model/event_reader.h"
#include "model/stream_json.h"
#include "model/tag.h"
#include "push/weir/protocol.h"
#include "push/weir/wire.h"

namespace weir::push::forwarding {
namespace {

constexpr std::size_t kLongestRoute = 4 * limits::kKiB;
constexpr std::size_t kLongestRecordId = 256;

Status not_from_a_hub() { return invalid("the body is not a message from a Weir of this version"); }

Result<Buffer> unpack(std::string_view body, std::size_t limit) {
  if (ByteReader(body).varint() > limit) {
    return error(Code::kTooLarge, "the body inflates to more than {} MiB", limit / limits::kMiB);
  }
  Buffer plain;
  if (!decompress(body, plain).ok()) return not_from_a_hub();
  return plain;
}

Result<std::string> own_hop(const store::Namespace& space, const Principal& principal) {
  return hop_name(WEIR_TRY(feed::mark_now(space, principal)).commit.log_id);
}

std::string_view first_hop(const Stream& stream) {
  const std::string_view route = tag::metadata_of(stream, kRouteKey);
  return route.substr(0, route.find(','));
}

// Turns the changes of a message into a request.
class ChangeReader {
 public:
  ChangeReader(ByteReader& reader, store::WriteRequest& request)
      : reader_(reader), request_(request) {}

  Status read(const store::Namespace& space, const Principal& principal) {
    for (std::size_t left = reader_.count(); left > 0 && reader_.ok(); --left) {
      sections_.push_back({reader_.text(), reader_.text()});
      if (sections_.size() > limits::kTypeProperties) return not_from_a_hub();
    }
    while (!reader_.rest().empty()) {
      // A long message lets go of the catalog now and then, so that it holds up no other write.
      const store::CatalogView catalog = WEIR_TRY(space.catalog(principal));
      for (int i = 0; i < kChangesPerView && !reader_.rest().empty(); ++i)
        WEIR_TRY(read_change(catalog.unchecked()));
      WEIR_TRY(check_batch_size(request_.batch.bytes()));
    }
    return reader_.ok() ? Status() : not_from_a_hub();
  }

 private:
  static constexpr int kChangesPerView = 4096;

  struct Section {
    std::string_view type_id;
    std::string_view json;
    store::TypeHandle type;  // Set once `rows` are read.
    Rows rows;
    std::size_t used = 0;
  };

  // An id alone may as well name another site's stream, or this hub's own.
  Status check_may_delete(const store::StreamHandle& stream) const {
    const std::string_view route = request_.origin.route;
    const std::string_view sender = route.substr(route.rfind(',') + 1);
    if (!stream || tag::metadata_of(stream->definition, kRouteKey).find(sender) != route.npos)
      return {};
    return invalid("stream {} is not deleted here, as it did not come from that site",
                   quote(stream->id()));
  }

  Status read_change(const store::Catalog& catalog) {
    const std::string_view id = reader_.text();
    const std::uint64_t kind = reader_.up_to(kDeleteStream);
    const std::uint64_t index = reader_.varint();
    const std::size_t count = reader_.varint();
    if (!reader_.ok() || index >= sections_.size() || !is_utf8(id)) return not_from_a_hub();
    if (kind == kDeleteStream) {
      const bool is_alone = reader_.rest().empty() && request_.batch.changes.empty();
      request_.deleted_stream = id;
      return is_alone ? check_may_delete(catalog.find_stream(id)) : not_from_a_hub();
    }
    const store::StreamHandle& stream = catalog.find_stream(id);
    Section& section = sections_[index];
    if (stream && !section.type && same_name(stream->definition.type_id, section.type_id)) {
      section.type = stream->type;
      section.rows.reset(stream->layout().shape());
      WEIR_TRY(read_events(section.json, stream->layout(), section.rows));
    }
    if (!stream || !section.type || stream->type->number != section.type->number) {
      return error(Code::kNotFound, "there is no stream {} of type {}", quote(id),
                   quote(section.type_id));
    }
    const auto operation = static_cast<Operation>(kind);
    if (count > section.rows.size() - section.used ||
        (operation == Operation::kRemoveWindow && count != 2))
      return not_from_a_hub();

    Batch& batch = request_.batch;
    const std::uint32_t block = batch.block_for(is_removal(operation) ? stream->layout().key_shape()
                                                                      : stream->layout().shape());
    batch.blocks[block].append(section.rows, section.used, section.used + count);
    section.used += count;
    batch.add(stream->number, operation, block, count);
    return {};
  }

  ByteReader& reader_;
  store::WriteRequest& request_;
  std::vector<Section> sections_;
};

}  // namespace

Status accept_definitions(store::Namespace& space, const Principal& principal,
                          std::string_view body) {
  const Json json = Json::parse(WEIR_TRY(unpack(body, limits::kDefinitionBodyBytes)).view());
  std::vector<TypePtr> types;
  for (const Json& each : json["types"].items()) {
    types.push_back(
        std::make_shared<const Type>(WEIR_TRY(read_type(each, [](auto) { return nullptr; }))));
    WEIR_TRY(check_type(*types.back()));
  }
  const std::string here = WEIR_TRY(own_hop(space, principal));
  std::vector<std::pair<TypePtr, Stream>> streams;
  for (const Json& each : json["streams"].items()) {
    Stream stream = WEIR_TRY(read_stream(each["stream"]));
    stream.tags = each["tags"].texts();
    for (const auto& [key, value] : each["metadata"].members())
      stream.metadata.emplace_back(key, value.text());
    const auto type = static_cast<std::size_t>(each["type"].integer());
    if (type >= types.size()) return not_from_a_hub();
    if (tag::metadata_of(stream, kRouteKey).find(here) == std::string_view::npos)
      streams.emplace_back(types[type], std::move(stream));
  }
  WEIR_TRY(json.status());

  return space.define(principal, [&](store::Definer& definer) -> Status {
    std::vector<TypePtr> ensured;
    for (auto& [type, stream] : streams) {
      if (std::ranges::count(ensured, type) == 0)
        WEIR_TRY(definer.ensure_type(ensured.emplace_back(type)));
      const store::StreamHandle existing = definer.find_stream(stream.id);
      if (existing && !first_hop(existing->definition).empty() &&
          first_hop(existing->definition) != first_hop(stream)) {
        return error(Code::kConflict,
                     "stream {} comes from another site; give each site a prefix, or if this one "
                     "has replaced that, remove the stream's metadata {} and {}",
                     quote(stream.id), kRouteKey, tag::kSourceKey);
      }
      if (existing && first_hop(existing->definition).empty() &&
          !tag::metadata_of(existing->definition, tag::kSourceKey).empty()) {
        return error(Code::kConflict,
                     "stream {} is a tag of this hub; give the site a prefix, or if the tag has "
                     "moved there, remove the stream's metadata {}",
                     quote(stream.id), tag::kSourceKey);
      }
      WEIR_TRY(definer.put_stream(std::move(stream)));
    }
    return {};
  });
}

Status accept_changes(store::Namespace& space, const Principal& principal, std::string_view sender,
                      std::string_view body) {
  const Buffer plain = WEIR_TRY(unpack(body, limits::kInflatedBodyBytes));
  ByteReader reader(plain.view());
  const std::uint64_t version = reader.varint();
  store::WriteRequest request;
  request.origin.route = reader.text();
  request.first_record = reader.text();
  request.origin.last_record = reader.text();
  if (!reader.ok() || version != kVersion || request.origin.route.empty() ||
      request.origin.route.size() > kLongestRoute ||
      request.origin.last_record.size() > kLongestRecordId) {
    return not_from_a_hub();
  }
  // These changes have been here before.
  if (request.origin.route.find(WEIR_TRY(own_hop(space, principal))) != std::string::npos)
    return {};
  // With the client in it, so that no other can make this one's records look like repeats.
  if (!sender.empty())
    request.origin.sender = hash_bytes(sender, hash_bytes(principal.client_id)) | 1;

  WEIR_TRY(ChangeReader(reader, request).read(space, principal));
  return space.write(principal, std::move(request));
}

}  // namespace weir::push::forwarding
