#include "base/text.h"

#include <fmt/format.h>
#include <simdjson.h>
#include <utf8proc.h>

namespace weir {
namespace {

struct Character {
  std::size_t bytes;
  utf8proc_int32_t code;  // Negative for a stray byte.
};

Character first_character(std::string_view text) {
  utf8proc_int32_t code = -1;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(&text.front());
  const auto size = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &code);
  return size > 0 ? Character{static_cast<std::size_t>(size), code} : Character{1, -1};
}

bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }
bool is_ascii(char byte) { return (byte & 0x80) == 0; }

}  // namespace

std::string_view fold_case(std::string_view text, std::string& scratch) {
  if (std::ranges::all_of(text, [](char c) { return is_ascii(c) && ascii_lower(c) == c; })) {
    return text;
  }
  if (std::ranges::all_of(text, is_ascii)) {
    scratch.resize(text.size());
    std::ranges::transform(text, scratch.begin(), ascii_lower);
    return scratch;
  }
  scratch.clear();
  while (!text.empty()) {
    const auto [bytes, code] = first_character(text);
    // Through upper case, so that both forms of a letter such as sigma meet.
    scratch += code < 0 ? std::string(text.substr(0, 1))
                        : encode_character(utf8proc_tolower(utf8proc_toupper(code)));
    text.remove_prefix(bytes);
  }
  return scratch;
}

std::string fold_case(std::string_view text) {
  std::string scratch;
  return std::string(fold_case(text, scratch));
}

bool same_name(std::string_view a, std::string_view b) {
  return a == b || fold_case(a) == fold_case(b);
}

bool is_utf8(std::string_view text) { return simdjson::validate_utf8(text); }

std::size_t count_characters(std::string_view utf8) {
  return utf8.size() - static_cast<std::size_t>(std::ranges::count_if(utf8, is_continuation));
}

std::string_view utf8_prefix(std::string_view utf8, std::size_t bytes) {
  while (bytes > 0 && bytes < utf8.size() && is_continuation(utf8[bytes])) --bytes;
  return utf8.substr(0, bytes);
}

std::string encode_character(char32_t character) {
  utf8proc_uint8_t bytes[4];
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(character), bytes);
  return {bytes, bytes + size};
}

std::optional<char32_t> sole_character(std::string_view utf8) {
  if (utf8.empty()) return std::nullopt;
  const auto [bytes, code] = first_character(utf8);
  if (code < 0 || bytes != utf8.size()) return std::nullopt;
  return static_cast<char32_t>(code);
}

std::string as_utf8(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const Character character = first_character(bytes);
    text += character.code < 0 ? "?" : bytes.substr(0, character.bytes);
    bytes.remove_prefix(character.bytes);
  }
  return text;
}

std::string quote(std::string_view input) {
  constexpr std::size_t kShownBytes = 260;  // A whole id of the greatest length, in ASCII.
  std::string shown;
  // Messages reach logs and terminals, where a control character would be obeyed.
  for (const char byte : as_utf8(utf8_prefix(input, kShownBytes))) {
    shown += static_cast<unsigned char>(byte) < ' ' ? fmt::format("\\x{:02x}", int{byte})
                                                    : std::string(1, byte);
  }
  return fmt::format("'{}{}'", shown, input.size() > kShownBytes ? "..." : "");
}

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t at = 0; (at = text.find(separator)) != std::string_view::npos;) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(std::span<const std::string_view> parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

}  // namespace weir
