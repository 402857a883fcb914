#pragma once

#include <cstdint>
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
};

// Where a tag's value lies in a device, and how it is laid out.
struct Point {
  enum class Form : std::uint8_t { kBool, kSigned, kUnsigned, kFloat, kText };

  Span span;
  Form form = Form::kUnsigned;
  bool swaps_bytes = false;  // Within each register.
  bool swaps_words = false;  // The least significant register comes first.

  TypeCode value_type() const;
  // `words` are the point's registers, or its bit as 0 or 1.
  Scalar decode(std::span<const std::uint16_t> words) const;
};

SettingList point_settings();
Result<Point> read_point(const Settings& tag);

// One read, and the indexes of the points that it serves.
struct Request {
  Span span;
  std::vector<std::size_t> points;
};

// Points that touch or overlap share a request. No request covers an address that no point
// names, since many devices refuse those, and none splits a value.
std::vector<Request> plan_requests(std::span<const Point> points, std::vector<std::size_t> wanted);

}  // namespace weir::collect::modbus
