#pragma once

#include <simdjson.h>

#include "model/layout.h"

// The inside of `read_events`, for formats that hold events among other things. It brings in the
// parser's large header, so include it only where events are read.
namespace weir {

namespace ondemand = simdjson::ondemand;

Status not_json(simdjson::error_code failure);

template <typename T>
Result<T> parsed(simdjson::simdjson_result<T> outcome) {
  T value;
  if (const auto failure = std::move(outcome).get(value)) return not_json(failure);
  return value;
}

// A body that is one JSON array, read once from front to back.
class JsonArrayBody {
 public:
  explicit JsonArrayBody(std::string_view json);

  // `items` says what it should hold, for an error.
  Result<ondemand::array> open(std::string_view items);
  Status check_end();

 private:
  Buffer padded_;
  ondemand::parser parser_;
  ondemand::document document_;
};

// Reads the events of one request. After a failure, the rows are fit only to be dropped.
class EventParser {
 public:
  // Appends one event to `rows`, which have the layout's shape. An error names the member.
  Status read_event(ondemand::value event, const Layout& layout, Rows& rows);
  // Whether the last event gave every part of its key.
  bool had_whole_key(const Layout& layout) const;

  // The parser checks only what is read, and a malformed body must be refused.
  Status skip(ondemand::value& value);

  // By event: what tells apart times within one tick. Empty if every time was on a tick.
  const std::vector<std::uint64_t>& below_ticks();

 private:
  Status read_members(ondemand::value& value, const std::vector<Field>& fields, Rows& rows);
  bool read_common_value(ondemand::value& value, const Field& field, Rows& rows);
  Status read_value(ondemand::value& value, const Field& field, Rows& rows);
  Status read_scalar(std::string_view text, const Field& field, Rows& rows);
  Status read_collection(ondemand::value& value, const Field& field, Buffer& out);

  KeyParts key_parts_;
  unsigned key_parts_seen_ = 0;  // A bit for each.
  Key key_;
  Scalar scratch_;

  // The last time key as it was written, since the streams of one scan share it.
  std::string_view time_token_;
  std::int64_t time_ticks_ = 0;

  std::size_t events_ = 0;
  std::uint64_t below_tick_ = 0;
  std::vector<std::uint64_t> below_ticks_;
};

}  // namespace weir
