#include "client/event_decoder.h"

#include "base/numbers.h"
#include "base/text.h"
#include "client/raw_json.h"
#include "model/event_reader.h"
#include "model/field_values.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

namespace weir::client {
namespace {

// From M/d/yyyy h:mm:ss AM; empty if it is not that.
std::string iso_from_american(std::string_view text) {
  const bool is_afternoon = text.ends_with("PM");
  if (!is_afternoon && !text.ends_with("AM")) return "";
  std::vector<unsigned> parts;
  while (!text.empty()) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    if (digits > 0)
      parts.push_back(parse_integer<std::uint16_t>(text.substr(0, digits)).value_or(0));
    text.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  if (parts.size() != 6) return "";
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", parts[2], parts[0], parts[1],
                     parts[3] % 12 + (is_afternoon ? 12 : 0), parts[4], parts[5]);
}

Status read_loose_event(std::string event, const Layout& layout, Rows& rows) {
  Buffer strict;
  JsonWriter json(strict);
  json.begin_array().begin_object();
  for (const auto& [name, value] : WEIR_TRY(split_object(event))) {
    const Field* field = layout.find(name);
    if (field == nullptr || value == "null") continue;
    const std::string time =
        is_instant(field->scalar) ? iso_from_american(Json::parse(value).text()) : "";
    json.key(name).raw_value().append(time.empty() ? value : '"' + time + '"');
  }
  json.end_object().end_array();
  Rows one(layout.shape());
  WEIR_TRY(read_events(strict.view(), layout, one));
  rows.append(one);
  return {};
}

}  // namespace

void EventDecoder::add(const RemoteStream& stream, Operation operation,
                       std::span<const std::string_view> events) {
  if (events.empty()) return;
  Block& block = blocks_[stream.type.get()];
  for (const std::string_view event : events) {
    block.json.append(block.json.empty() ? '[' : ',');
    block.json.append(event);
  }
  added_.push_back({&stream, operation, events, &block});
}

std::vector<EventDecoder::Unreadable> EventDecoder::finish(Changes& changes) && {
  for (auto& [type, block] : blocks_) {
    block.json.append(']');
    block.rows = &changes.blocks.emplace_back(type->layout.shape());
    block.is_parsed = read_events(block.json.view(), type->layout, *block.rows).ok();
    if (!block.is_parsed) block.rows->reset(type->layout.shape());
  }
  std::vector<Unreadable> unreadable;
  for (const auto& [stream, operation, events, block] : added_) {
    const std::size_t begin = block->taken;
    for (std::size_t index = 0; !block->is_parsed && index < events.size(); ++index) {
      const Status status =
          read_loose_event(std::string(events[index]), stream->layout(), *block->rows);
      if (!status.ok()) unreadable.push_back({stream, std::string(status.message())});
    }
    block->taken = block->is_parsed ? begin + events.size() : block->rows->size();
    const RemoteChange change{stream, operation, block->rows, begin, block->taken};
    if (change.end - change.begin < change.rows_per_item()) continue;
    changes.list.push_back(change);
    changes.events += change.end - change.begin;
  }
  return unreadable;
}

}  // namespace weir::client
