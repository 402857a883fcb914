#include "push/topic.h"

#include "base/hash.h"
#include "base/text.h"
#include "model/tag.h"

namespace weir::push {
namespace {

std::string as_topic_level(std::string_view text, std::string_view reserved) {
  std::string level;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    if (code < ' ' || byte == '%' || byte == '\x7f' || reserved.find(byte) != reserved.npos) {
      level += fmt::format("%{:02X}", code);
    } else {
      level += byte;
    }
  }
  return level.empty() ? "_" : level;
}

}  // namespace

Result<Topic> Topic::parse(std::string_view text, std::string_view job, std::string_view reserved) {
  constexpr std::string_view kField = "field:";
  Topic topic;
  topic.reserved_ = reserved;
  for (std::size_t open = 0; (open = text.find('{')) != text.npos;) {
    const std::size_t close = text.find('}', open);
    if (close == text.npos) return invalid("a {{ has no }}");
    const std::string_view name = text.substr(open + 1, close - open - 1);
    Part& part = topic.parts_.back();
    part.text += text.substr(0, open);
    text.remove_prefix(close + 1);
    if (same_word(name, "job")) {
      part.text += as_topic_level(job, reserved);
      continue;
    }
    if (same_word(name, "source")) {
      part.key = tag::kSourceKey;
    } else if (name.size() > kField.size() && same_word(name.substr(0, kField.size()), kField)) {
      part.key = name.substr(kField.size());
    } else if (!same_word(name, "stream")) {
      return invalid(
          "{} is none of the placeholders {{job}}, {{stream}}, {{source}} and {{field:NAME}}",
          quote(name));
    }
    topic.parts_.emplace_back();
  }
  topic.parts_.back().text += text;
  return topic;
}

std::string Topic::fill(const Stream& stream) const {
  std::string topic;
  for (const Part& part : parts_) {
    topic += part.text;
    if (&part == &parts_.back()) break;
    topic += as_topic_level(part.key.empty() ? stream.id : tag::metadata_of(stream, part.key),
                            reserved_);
  }
  return topic;
}

const std::string& Topic::of(const store::StreamHandle& stream) {
  if (!varies()) return parts_.front().text;
  return filled_.get(stream,
                     [this](const store::StoredStream& each) { return fill(each.definition); });
}

void Topic::group(Parcel& parcel) {
  if (!varies()) return;
  boost::unordered_flat_map<std::string, std::size_t, TextHash> ranks;
  std::vector<std::size_t> rank_of_stream;
  rank_of_stream.reserve(parcel.streams.size());
  for (const store::StreamHandle& stream : parcel.streams) {
    rank_of_stream.push_back(ranks.try_emplace(of(stream), ranks.size()).first->second);
  }
  std::ranges::stable_sort(parcel.records, {},
                           [&](const Record& record) { return rank_of_stream[record.stream]; });
}

}  // namespace weir::push
