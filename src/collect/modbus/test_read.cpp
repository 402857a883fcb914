#include "collect/modbus/test_read.h"

#include <fmt/format.h>

#include <array>

#include "base/text.h"

namespace weir::collect::modbus {
namespace {

using Row = std::vector<std::string>;

// What the device gave for a run of addresses.
struct Window {
  Span span;
  std::vector<std::uint16_t> words;
  std::vector<int> exceptions;  // Zero for each address that was read.

  // Empty unless all were read.
  std::span<const std::uint16_t> at(int address, int count) const {
    const int first = address - span.address;
    if (first < 0 || first + count > span.count) return {};
    const auto codes = std::span(exceptions).subspan(first, count);
    if (std::ranges::count(codes, 0) < count) return {};
    return std::span(words).subspan(first, count);
  }
};

// Some devices refuse a hole, and others half a value, so the widest read from each address that
// is still missing is tried first.
Result<Window> read_window(Device& device, const Span& span) {
  Window window{span, std::vector<std::uint16_t>(span.count), std::vector<int>(span.count, -1)};
  for (int first = 0; first < span.count; ++first) {
    for (const int wanted : {span.count, 4, 2, 1}) {
      if (window.exceptions[first] == 0) break;
      const int count = std::min({wanted, span.count - first, kMostRegisters});
      std::vector<std::uint16_t> words(count);
      const int exception =
          WEIR_TRY(device.read({span.area, span.address + first, count}, words, {}));
      std::fill_n(window.exceptions.begin() + first, exception == 0 ? count : 1, exception);
      if (exception == 0) std::ranges::copy(words, window.words.begin() + first);
    }
  }
  return window;
}

std::string interpretation(const Window& window, int address, Cells layout) {
  layout["register"] = Span{window.span.area, address}.text();
  Settings tag("", "");
  WEIR_CHECK(tag.read(point_settings(), layout).ok());
  const Result<Point> point = read_point(tag, "ABCD");
  const auto words =
      point.ok() ? window.at(address, point->span.count) : std::span<const std::uint16_t>();
  if (words.empty()) return "-";
  Buffer json;
  write_scalar_json(json, point->value_type(), point->decode(words));
  return json.str();
}

std::string in_columns(const std::vector<Row>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], count_characters(row[i]));
  }
  std::string text;
  for (const Row& row : rows) {
    text += fmt::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += fmt::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text;
}

std::vector<Row> tabulate(const Window& window, int first, int end) {
  std::vector<Row> rows;
  const auto add_row = [&](std::string title, const auto& cell_at) {
    Row& row = rows.emplace_back(Row{std::move(title)});
    for (int address = first; address < end; ++address) row.push_back(cell_at(address));
  };
  const auto add_layout = [&](std::string title, const Cells& layout) {
    add_row(std::move(title), [&](int address) { return interpretation(window, address, layout); });
  };
  const auto add_raw = [&](std::string title, fmt::format_string<const std::uint16_t&> format) {
    add_row(std::move(title), [&](int address) {
      const auto word = window.at(address, 1);
      if (!word.empty()) return fmt::format(format, word[0]);
      return fmt::format("exception {}", window.exceptions[address - window.span.address]);
    });
  };
  const Area area = window.span.area;
  add_row("register", [&](int address) { return Span{area, address}.text(); });
  add_row("in a manual", [&](int address) { return Span{area, address}.manual_text(); });
  if (holds_bits(area)) {
    add_raw("raw", "{}");
    add_layout("bool", {});
    return rows;
  }
  add_raw("raw", "0x{:04X}");
  add_raw("bits 15 to 0", "{:016b}");
  for (const std::string type :
       {"uint16", "int16", "float32", "uint32", "int32", "float64", "uint64", "int64", "string"}) {
    const bool has_one_word_order = type.ends_with("16") || type == "string";
    for (const std::string order : {"ABCD", "BADC", "CDAB", "DCBA"}) {
      if (has_one_word_order && order == "CDAB") break;
      Cells layout{{"type", type}, {"order", order}};
      if (type == "string") layout["length"] = "1";
      add_layout(fmt::format("{} {}", type, order), layout);
    }
  }
  return rows;
}

}  // namespace

Result<Interpretations> interpret(Device& device, const Span& span) {
  constexpr int kWidestValue = 4;
  const int first = std::max(span.address - 1, 0);
  const int end = std::min(span.end() + 1, kAddresses);
  const int read_end = std::min(end + (holds_bits(span.area) ? 0 : kWidestValue - 1), kAddresses);
  const Window window = WEIR_TRY(read_window(device, {span.area, first, read_end - first}));
  if (std::ranges::count(window.exceptions, 0) == 0) {
    return invalid("{}, and so were its neighbours",
                   describe_refusal(span, window.exceptions[span.address - first]));
  }
  return tabulate(window, first, end);
}

Result<std::string> test_read(Device& device, const Span& span) {
  const Interpretations rows = WEIR_TRY(interpret(device, span));
  return fmt::format(
      "{} is function {}, address {} on the wire. Its neighbours are shown too, in case the manual "
      "counts differently.\n\n{}",
      span.text(), span.function_code(), span.address, in_columns(rows));
}

}  // namespace weir::collect::modbus
