#include "collect/modbus/point.h"

#include <algorithm>
#include <array>

#include "base/numbers.h"
#include "base/text.h"
#include "collect/source.h"

namespace weir::collect::modbus {
namespace {

using Form = Point::Form;

constexpr std::array<std::string_view, 4> kAreaNames{"coil", "discrete", "input", "holding"};
// The digit by which manuals name each area, and the function that reads it.
constexpr std::string_view kAreaDigits = "0134";
constexpr std::array<int, 4> kFunctionCodes{1, 2, 4, 3};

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

std::optional<Span> parse_wire_address(std::string_view area_name, std::string_view digits) {
  const auto* area = std::ranges::find_if(
      kAreaNames, [&](std::string_view name) { return same_word(name, area_name); });
  const auto address = same_word(digits.substr(0, 2), "0x")
                           ? parse_integer<std::uint16_t>(digits.substr(2), 16)
                           : parse_integer<std::uint16_t>(digits);
  if (area == kAreaNames.end() || !address) return std::nullopt;
  return Span{static_cast<Area>(area - kAreaNames.begin()), *address};
}

std::optional<Span> parse_manual_address(std::string_view digits) {
  if (digits.size() != 5 && digits.size() != 6) return std::nullopt;
  const std::size_t area = kAreaDigits.find(digits[0]);
  const int number = parse_integer<int>(digits.substr(1)).value_or(0);
  if (area == kAreaDigits.npos || number < 1 || number > kAddresses) return std::nullopt;
  return Span{static_cast<Area>(area), number - 1};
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

std::string Span::manual_text() const {
  return fmt::format("{}{:04}", kAreaDigits.at(static_cast<std::size_t>(area)), address + 1);
}

int Span::function_code() const { return kFunctionCodes.at(static_cast<std::size_t>(area)); }

Result<Span> parse_register(std::string_view text) {
  const auto parts = split(text, ':');
  const auto span = parts.size() == 2 ? parse_wire_address(trim(parts[0]), trim(parts[1]))
                                      : parse_manual_address(trim(text));
  if (span) return *span;
  if (text.find_first_of(".,") != text.npos) {
    return invalid("{} is not an address; name a bit of a register with the key bit", quote(text));
  }
  return invalid(
      "{} is neither AREA:ADDRESS, where the area is coil, discrete, input or holding and the "
      "address on the wire runs from 0 to 65535, nor five or six digits that count from 1, such as "
      "40001 for holding:0",
      quote(text));
}

TypeCode Point::value_type() const {
  if (form == Form::kBool) return TypeCode::kBoolean;
  if (form == Form::kText) return TypeCode::kString;
  if (form == Form::kFloat || span.count < 4) return TypeCode::kDouble;
  return form == Form::kUnsigned ? TypeCode::kUInt64 : TypeCode::kInt64;
}

Scalar Point::decode(std::span<const std::uint16_t> words) const {
  if (form == Form::kBool && !bit) return {.word = words[0] != 0 ? 1 : 0};
  std::string bytes;
  std::uint64_t bits = 0;
  for (std::size_t i = 0; i < words.size(); ++i) {
    std::uint16_t word = words[swaps_words && form != Form::kText ? words.size() - 1 - i : i];
    if (swaps_bytes) word = __builtin_bswap16(word);
    bits = bits << 16 | word;
    if (form == Form::kText) bytes += {static_cast<char>(word >> 8), static_cast<char>(word)};
  }
  if (form == Form::kText) return {.text = device_text(std::move(bytes))};
  if (bit) return {.word = static_cast<std::int64_t>(bits >> *bit & 1)};
  const int unused_bits = form == Form::kSigned ? 64 - 16 * span.count : 0;
  const std::int64_t word = static_cast<std::int64_t>(bits << unused_bits) >> unused_bits;
  if (span.count == 4) return {word};
  return {word_of(form == Form::kFloat ? widen(float_of<float>(word)) : static_cast<double>(word))};
}

Setting order_setting(std::optional<std::string_view> preset, std::string_view help) {
  return {
      .name = "order", .preset = preset, .help = help, .choices = {"ABCD", "BADC", "CDAB", "DCBA"}};
}

SettingList point_settings() {
  std::vector<std::string_view> type_names(kValueTypes.size());
  std::ranges::transform(kValueTypes, type_names.begin(), &ValueType::name);
  return {
      {.name = "register",
       .help = "`coil`, `discrete`, `input` or `holding`, a colon, and the address on the wire, "
               "from 0. Or a manual's five or six digits, from 1: `40011` is `holding:10`.",
       .required = true},
      {.name = "type",
       .help = "Without it, `bool` for a coil, discrete input or `bit`, and otherwise `uint16`.",
       .choices = type_names},
      order_setting({}, "Instead of the source's."),
      {.name = "bit",
       .kind = Setting::Kind::kInteger,
       .help = "One bit of a register, where 0 is the lowest.",
       .least = 0,
       .most = 15},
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

Result<Point> read_point(const Settings& tag, std::string_view order) {
  Point point{WEIR_TRY(tag.check("register", parse_register(tag.text("register"))))};
  const bool is_bit = holds_bits(point.span.area);
  const std::string type_name =
      tag.find<std::string>("type").value_or(is_bit || tag.has("bit") ? "bool" : "uint16");
  const ValueType& type = *std::ranges::find(kValueTypes, type_name, &ValueType::name);
  point.form = type.form;
  if (is_bit && type.form != Form::kBool) {
    return tag.blame("type", "a coil or discrete input is one bit, so its type is bool");
  }
  if (tag.has("bit")) {
    if (is_bit || type.form != Form::kBool) return tag.blame("bit", "is for a bool in a register");
    point.bit = static_cast<std::uint8_t>(tag.get<std::int64_t>("bit"));
  }
  if (tag.has("length") != (type.form == Form::kText)) {
    return tag.blame("length", "a string needs a length in registers, and no other type takes one");
  }
  point.span.count =
      tag.has("length") ? static_cast<int>(tag.get<std::int64_t>("length")) : type.registers;
  if (point.span.end() > kAddresses)
    return tag.blame("register", "the value runs past address 65535");

  if (tag.has("order")) order = tag.text("order");
  point.swaps_bytes = order == "BADC" || order == "DCBA";
  point.swaps_words = order == "CDAB" || order == "DCBA";
  return point;
}

}  // namespace weir::collect::modbus
