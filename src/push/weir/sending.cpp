#include "base/compression.h"
#include "base/text.h"
#include "model/event_writer.h"
#include "model/stream_json.h"
#include "model/tag.h"
#include "push/weir/protocol.h"
#include "push/weir/wire.h"

namespace weir::push::forwarding {
namespace {

// For the route, the ids and the like.
constexpr std::size_t kEnvelopeBytes = 240;

std::string route_through(std::string_view route, const Site& site) {
  return fmt::format("{}{}{}", route, route.empty() ? "" : ",", hop_name(site.log_id));
}

class ChangeWriter final : public Payload {
 public:
  explicit ChangeWriter(Site site) : site_(std::move(site)) {}

  std::size_t write(const Offer& offer, Buffer& out) override {
    sections_.clear();
    changes_.clear();
    const RecordView first = offer.parcel[offer.begin];
    std::size_t bytes = kEnvelopeBytes;
    std::size_t next = offer.begin;
    // A message has one route, and a deletion has a message to itself.
    while (next < offer.end && (next == offer.begin || !first.deletes_stream)) {
      const RecordView record = offer.parcel[next];
      if (next > offer.begin && (record.deletes_stream || record.stamp.route != first.stamp.route))
        break;
      Section& section = section_for(record);
      const std::size_t before = section.events.size();
      for (std::uint32_t i = 0; i < rows_per_record(record.operation); ++i) {
        section.events.append(',');
        events_.write_event(section.events, record.stream->layout(), record.rows, record.row + i);
      }
      bytes += section.events.size() - before + site_.prefix.size() + record.stream->id().size() +
               kMaxVarintBytes;
      if (next > offer.begin && bytes > offer.bytes) {
        section.events.truncate(before);
        break;
      }
      add_change(record, &section - sections_.data());
      ++next;
    }
    finish(first, offer.parcel[next - 1], out);
    return next;
  }

 private:
  // The events, or the keys, of one type.
  struct Section {
    const store::StoredType* type;
    bool holds_keys;
    Buffer events;  // Each after a comma.
  };
  struct Run {
    const store::StoredStream* stream;
    std::uint64_t kind;
    std::size_t section;
    std::uint32_t rows;
  };

  Section& section_for(const RecordView& record) {
    const bool holds_keys = is_removal(record.operation);
    for (Section& section : sections_) {
      if (section.type == record.stream->type.get() && section.holds_keys == holds_keys)
        return section;
    }
    return sections_.emplace_back(Section{record.stream->type.get(), holds_keys});
  }

  void add_change(const RecordView& record, std::size_t section) {
    const std::uint64_t kind =
        record.deletes_stream ? kDeleteStream : static_cast<std::uint64_t>(record.operation);
    if (changes_.empty() || changes_.back().stream != record.stream.get() ||
        changes_.back().kind != kind || record.operation == Operation::kRemoveWindow) {
      changes_.push_back({record.stream.get(), kind, section, 0});
    }
    changes_.back().rows += rows_per_record(record.operation);
  }

  void finish(const RecordView& first, const RecordView& last, Buffer& out) {
    plain_.clear();
    put_varint(plain_, kVersion);
    put_text(plain_, route_through(first.stamp.route, site_));
    put_text(plain_, record_id(first));
    put_text(plain_, record_id(last));
    put_varint(plain_, sections_.size());
    for (Section& section : sections_) {
      if (section.events.empty()) section.events.append(',');
      section.events.data()[0] = '[';
      section.events.append(']');
      put_text(plain_, section.type->definition->id);
      put_text(plain_, section.events.view());
    }
    for (const Run& change : changes_) {
      put_varint(plain_, site_.prefix.size() + change.stream->id().size());
      plain_.append(site_.prefix);
      plain_.append(change.stream->id());
      for (const std::uint64_t number : {change.kind, change.section, std::uint64_t{change.rows}})
        put_varint(plain_, number);
    }
    compress(plain_.view(), out);
  }

  const Site site_;
  EventWriter events_;
  std::vector<Section> sections_;
  std::vector<Run> changes_;
  Buffer plain_;
};

}  // namespace

std::unique_ptr<Payload> make_change_writer(Site site) {
  return std::make_unique<ChangeWriter>(std::move(site));
}

std::string write_definitions(const Site& site, std::span<const store::StreamHandle> streams) {
  Buffer text;
  JsonWriter json(text);
  std::vector<store::TypeHandle> types;
  json.begin_object().key("streams").begin_array();
  for (const store::StreamHandle& handle : streams) {
    const std::size_t type = std::ranges::find(types, handle->type) - types.begin();
    if (type == types.size()) types.push_back(handle->type);
    Stream stream = handle->definition;
    stream.id.insert(0, site.prefix);
    write_stream(json.begin_object().member("type", type).key("stream"), stream);
    json.key("tags").begin_array();
    for (const std::string& each : stream.tags) json.value(each);
    json.end_array().key("metadata").begin_object();
    for (const auto& [key, value] : stream.metadata) {
      // These are about this hub's configuration.
      if (key != tag::kJobsKey && key != tag::kConfiguredKey && !same_word(key, kRouteKey))
        json.member(key, value);
    }
    json.member(kRouteKey, route_through(tag::metadata_of(stream, kRouteKey), site))
        .end_object()
        .end_object();
  }
  json.end_array().key("types").begin_array();
  for (const store::TypeHandle& type : types) write_type(json, *type->definition);
  json.end_array().end_object();
  Buffer packed;
  compress(text.view(), packed);
  return packed.str();
}

}  // namespace weir::push::forwarding
