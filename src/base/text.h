#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr char ascii_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

// For the words of a protocol. Users' names go through fold_case.
constexpr bool same_word(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, ascii_lower, ascii_lower);
}

// The form under which ids and search terms are compared: each character in lower case.
std::string fold_case(std::string_view text);
// The same, without a copy when `text` is folded already. The result may point into `scratch`.
std::string_view fold_case(std::string_view text, std::string& scratch);
bool same_name(std::string_view a, std::string_view b);

bool is_utf8(std::string_view text);
std::size_t count_characters(std::string_view utf8);
// The longest run of whole characters within `bytes`.
std::string_view utf8_prefix(std::string_view utf8, std::size_t bytes);
std::string encode_character(char32_t character);
// The character that `utf8` consists of, if it is exactly one.
std::optional<char32_t> sole_character(std::string_view utf8);
// Replaces each byte that is not part of a UTF-8 character with a question mark.
std::string as_utf8(std::string_view bytes);

// Input cut down to what an error message can show, in quotes.
std::string quote(std::string_view input);

std::string_view trim(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(std::span<const std::string_view> parts, std::string_view separator);

}  // namespace weir
