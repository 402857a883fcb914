#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/settings.h"
#include "model/scalar.h"

namespace weir::collect::modbus {

enum class Area : std::uint8_t { kCoil, kDiscrete, kInput, kHolding };

constexpr bool holds_bits(Area area) { return area == Area::kCoil || area == Area::kDiscrete; }

// A run of bits or registers, by the address on the wire.
struct Span {
  Area area = Area::kHolding;
  int address = 0;
  int count = 1;

  int end() const { return address + count; }
  std::string text() const;
  // As most manuals print it, such as 40011.
  std::string manual_text() const;
  int function_code() const;
};

inline constexpr int kAddresses = 65536;
// What one reply can hold.
inline constexpr int kMostRegisters = 125;
inline constexpr int kMostBits = 2000;

// AREA:ADDRESS with the address on the wire, or a manual's five or six digits.
Result<Span> parse_register(std::string_view text);

// Where a tag's value lies in a device, and how it is laid out.
struct Point {
  enum class Form : std::uint8_t { kBool, kSigned, kUnsigned, kFloat, kText };

  Span span;
  Form form = Form::kUnsigned;
  bool swaps_bytes = false;         // Within each register.
  bool swaps_words = false;         // The least significant register comes first.
  std::optional<std::uint8_t> bit;  // Of a Boolean in a register, where 0 is the lowest.

  TypeCode value_type() const;
  // `words` are the point's registers, or its bit as 0 or 1.
  Scalar decode(std::span<const std::uint16_t> words) const;
};

Setting order_setting(std::optional<std::string_view> preset, std::string_view help);
SettingList point_settings();
// `order` is for a tag that names none.
Result<Point> read_point(const Settings& tag, std::string_view order);

}  // namespace weir::collect::modbus
