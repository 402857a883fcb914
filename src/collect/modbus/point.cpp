#include "collect/modbus/point.h"

#include <algorithm>
#include <array>
#include <tuple>

#include "base/numbers.h"
#include "base/text.h"

namespace weir::collect::modbus {
namespace {

using Form = Point::Form;

constexpr std::array<std::string_view, 4> kAreaNames{"coil", "discrete", "input", "holding"};
constexpr int kAddresses = 65536;
// What one reply can hold.
constexpr int kMostRegisters = 125;
constexpr int kMostBits = 2000;

struct ValueType {
  std::string_view name;
  Form form;
  int registers;
};
constexpr std::array<ValueType, 10> kValueTypes{{{"bool", Form::kBool, 1},
                                                 {"int16", Form::kSigned, 1},
                                                 {"uint16", Form::kUnsigned, 1},
                                                 {"int32", Form::kSigned, 2},
                                                 {"uint32", Form::kUnsigned, 2},
                                                 {"int64", Form::kSigned, 4},
                                                 {"uint64", Form::kUnsigned, 4},
                                                 {"float32", Form::kFloat, 2},
                                                 {"float64", Form::kFloat, 4},
                                                 {"string", Form::kText, 0}}};

Result<Span> parse_register(std::string_view text) {
  const auto parts = split(text, ':');
  const auto* area = std::ranges::find_if(
      kAreaNames, [&](std::string_view name) { return same_word(name, trim(parts[0])); });
  const std::string_view digits = trim(parts.back());
  const auto address = same_word(digits.substr(0, 2), "0x")
                           ? parse_integer<std::uint16_t>(digits.substr(2), 16)
                           : parse_integer<std::uint16_t>(digits);
  if (parts.size() == 2 && area != kAreaNames.end() && address) {
    return Span{static_cast<Area>(area - kAreaNames.begin()), *address};
  }
  return invalid(
      "{} is not AREA:ADDRESS, where the area is coil, discrete, input or holding and the address "
      R"(runs from 0 to 65535; a manual's 40001 is "holding:0")",
      quote(text));
}

// Devices send UTF-8 or, more often, a Western single-byte set.
std::string device_text(std::string bytes) {
  bytes.resize(std::min(bytes.size(), bytes.find('\0')));
  bytes.resize(bytes.find_last_not_of(' ') + 1);
  if (is_utf8(bytes)) return bytes;
  std::string text;
  for (const unsigned char byte : bytes) text += encode_character(byte);
  return text;
}

}  // namespace

std::string Span::text() const {
  return fmt::format("{}:{}", kAreaNames.at(static_cast<std::size_t>(area)), address);
}

TypeCode Point::value_type() const {
  if (form == Form::kBool) return TypeCode::kBoolean;
  if (form == Form::kText) return TypeCode::kString;
  if (form == Form::kFloat) return span.count == 2 ? TypeCode::kSingle : TypeCode::kDouble;
  // One type for all that fit, so that correcting a tag's width keeps its stream.
  return form == Form::kUnsigned && span.count == 4 ? TypeCode::kUInt64 : TypeCode::kInt64;
}

Scalar Point::decode(std::span<const std::uint16_t> words) const {
  if (form == Form::kBool) return {.word = words[0] != 0 ? 1 : 0};
  std::string bytes;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::uint16_t word = words[swaps_words && form != Form::kText ? words.size() - 1 - i : i];
    if (swaps_bytes) word = __builtin_bswap16(word);
    bits = bits << 16 | word;
    if (form == Form::kText) bytes += {static_cast<char>(word >> 8), static_cast<char>(word)};
  }
  if (form == Form::kText) return {.text = device_text(std::move(bytes))};
  const int unused_bits = form == Form::kSigned ? 64 - 16 * span.count : 0;
  return {.word = static_cast<std::int64_t>(bits << unused_bits) >> unused_bits};
}

SettingList point_settings() {
  std::vector<std::string_view> type_names(kValueTypes.size());
  std::ranges::transform(kValueTypes, type_names.begin(), &ValueType::name);
  return {
      {.name = "register",
       .help = "`coil`, `discrete`, `input` or `holding`, a colon, and the address on the wire, "
               "from 0.",
       .required = true},
      {.name = "type",
       .help = "Without it, `bool` for a coil or discrete input and `uint16` for a register.",
       .choices = type_names},
      {.name = "order",
       .preset = "ABCD",
       .help = "The order of the bytes on the wire, where A is the most significant. Text keeps "
               "the order of its registers.",
       .choices = {"ABCD", "BADC", "CDAB", "DCBA"}},
      {"length",
       Setting::Kind::kInteger,
       {},
       "The registers of a `string`, two characters each.",
       false,
       {},
       1,
       kMostRegisters},
  };
}

Result<Point> read_point(const Settings& tag) {
  Point point{WEIR_TRY(tag.check("register", parse_register(tag.text("register"))))};
  const bool is_bit = holds_bits(point.span.area);
  const std::string type_name = tag.has("type") ? tag.text("type") : is_bit ? "bool" : "uint16";
  const ValueType& type = *std::ranges::find(kValueTypes, type_name, &ValueType::name);
  point.form = type.form;
  if (is_bit && type.form != Form::kBool) {
    return tag.blame("type", "a coil or discrete input is one bit, so its type is bool");
  }
  if (tag.has("length") != (type.form == Form::kText)) {
    return tag.blame("length", "a string needs a length in registers, and no other type takes one");
  }
  point.span.count =
      tag.has("length") ? static_cast<int>(tag.get<std::int64_t>("length")) : type.registers;
  if (point.span.end() > kAddresses)
    return tag.blame("register", "the value runs past address 65535");

  const std::string& order = tag.text("order");
  point.swaps_bytes = order == "BADC" || order == "DCBA";
  point.swaps_words = order == "CDAB" || order == "DCBA";
  return point;
}

std::vector<Request> plan_requests(std::span<const Point> points, std::vector<std::size_t> wanted) {
  std::ranges::sort(wanted, {}, [&](std::size_t index) {
    return std::tuple(points[index].span.area, points[index].span.address, index);
  });
  std::vector<Request> requests;
  for (const std::size_t index : wanted) {
    const Span& span = points[index].span;
    const int most = holds_bits(span.area) ? kMostBits : kMostRegisters;
    const Span* open = requests.empty() ? nullptr : &requests.back().span;
    if (open == nullptr || open->area != span.area || span.address > open->end() ||
        span.end() - open->address > most) {
      requests.push_back({span});
    }
    Request& request = requests.back();
    request.span.count = std::max(request.span.count, span.end() - request.span.address);
    request.points.push_back(index);
  }
  return requests;
}

}  // namespace weir::collect::modbus
