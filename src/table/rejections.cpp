#include "table/rejections.h"

#include "base/bytes.h"
#include "base/text.h"

namespace weir::table {

Rejection Rejection::of(const Message& message, const Status& reason, Time time) {
  constexpr std::size_t kKeptBytes = 4096;
  return {.time = time,
          .topic = as_utf8(message.topic.substr(0, kKeptBytes)),
          .reason = as_utf8(reason.message()),
          .start = as_utf8(message.body.substr(0, kKeptBytes)),
          .bytes = message.body.size()};
}

Rejections::Rejections(store::SystemLog& system, std::string_view table)
    : system_(system), prefix_(fmt::format("table-rejected/{}/", table)) {
  if (const std::vector<Rejection> all = kept(); !all.empty()) count_ = all[0].number;
}

Status Rejections::add(std::span<const Rejection> rejections) {
  if (rejections.empty()) return {};
  const std::lock_guard lock(mutex_);
  const auto newest = rejections.last(std::min<std::size_t>(rejections.size(), kKept));
  std::uint64_t number = count_ + rejections.size() - newest.size();
  std::vector<store::SystemLog::Edit> edits;
  for (const Rejection& each : newest) {
    Buffer record;
    put_varint(record, ++number);
    put_signed(record, ticks_of(each.time));
    for (const std::string* text : {&each.topic, &each.reason, &each.start})
      put_text(record, *text);
    put_varint(record, each.bytes);
    edits.push_back({prefix_ + std::to_string(number % kKept), record.str()});
  }
  WEIR_TRY(system_.commit(edits));
  count_ = number;
  return {};
}

Status Rejections::forget() {
  std::vector<store::SystemLog::Edit> edits;
  for (const auto& [slot, record] : system_.under(prefix_)) edits.push_back({prefix_ + slot});
  return edits.empty() ? Status() : system_.commit(edits);
}

std::vector<Rejection> Rejections::kept() const {
  std::vector<Rejection> all;
  for (const auto& [slot, record] : system_.under(prefix_)) {
    ByteReader reader(record);
    all.push_back({reader.varint(), time_at(reader.signed_varint()), std::string(reader.text()),
                   std::string(reader.text()), std::string(reader.text()), reader.varint()});
  }
  std::ranges::sort(all, std::greater(), &Rejection::number);
  return all;
}

}  // namespace weir::table
