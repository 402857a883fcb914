#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/time.h"

namespace weir {

// `text` must be UTF-8.
void write_json_string(Buffer& out, std::string_view text);
void write_json_number(Buffer& out, std::int64_t value);
void write_json_number(Buffer& out, std::uint64_t value);
// The shortest text that reads back exactly. JSON has no numbers for NaN and the infinities, so
// they are the strings "NaN", "Infinity" and "-Infinity".
void write_json_number(Buffer& out, double value);
void write_json_number(Buffer& out, float value);

// Writes JSON and places the commas. Paths that write events by the million append to the
// buffer directly.
class JsonWriter {
 public:
  explicit JsonWriter(Buffer& out) : out_(out) {}

  JsonWriter& begin_object() { return open('{'); }
  JsonWriter& end_object() { return close('}'); }
  JsonWriter& begin_array() { return open('['); }
  JsonWriter& end_array() { return close(']'); }
  JsonWriter& key(std::string_view name);

  // The buffer, ready for the caller to append exactly one value.
  Buffer& raw_value();
  JsonWriter& null();
  template <typename Texts>
  JsonWriter& texts(const Texts& all) {
    begin_array();
    for (const auto& text : all) value(text);
    return end_array();
  }
  JsonWriter& value(std::string_view text);
  JsonWriter& value(Time time) { return value(format_time(time)); }
  template <std::integral Integer>
  JsonWriter& value(Integer number) {
    if constexpr (std::same_as<Integer, bool>) {
      raw_value().append(number ? "true" : "false");
    } else {
      using Wide = std::conditional_t<std::is_signed_v<Integer>, std::int64_t, std::uint64_t>;
      write_json_number(raw_value(), Wide{number});
    }
    return *this;
  }

  template <typename Value>
  JsonWriter& member(std::string_view name, const Value& member_value) {
    return key(name).value(member_value);
  }
  JsonWriter& member_or_null(std::string_view name, std::string_view text) {
    return text.empty() ? key(name).null() : member(name, text);
  }

 private:
  JsonWriter& open(char bracket);
  JsonWriter& close(char bracket);

  Buffer& out_;
  bool needs_comma_ = false;
};

}  // namespace weir
