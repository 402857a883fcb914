#pragma once

#include "push/parcel.h"
#include "push/per_stream.h"

namespace weir::push {

// Where a message goes within its destination. It may hold {job}, {stream}, {source} and
// {field:NAME}. For one thread at a time, and cheap to copy while new.
class Topic {
 public:
  Topic() = default;
  // In a placeholder's value, `reserved` characters are percent-encoded, so that it stays one level
  // and is no wildcard. The default is MQTT's. The text must outlive the topic.
  static Result<Topic> parse(std::string_view text, std::string_view job,
                             std::string_view reserved = "/+#$");

  bool varies() const { return parts_.size() > 1; }
  // Valid until the next call.
  const std::string& of(const store::StreamHandle& stream);
  // With a stand-in for each placeholder, for checks.
  std::string example() const { return fill({.id = "x"}); }

  // Brings the records of each topic together, and otherwise keeps their order.
  void group(Parcel& parcel);

 private:
  struct Part {
    std::string text;
    // What follows the text, unless it is the last: this metadata, or if empty the stream's id.
    std::string key;
  };
  std::string fill(const Stream& stream) const;

  std::string_view reserved_;
  std::vector<Part> parts_{1};
  PerStream<std::string> filled_;
};

}  // namespace weir::push
