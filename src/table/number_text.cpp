#include "table/number_text.h"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "base/numbers.h"
#include "base/text.h"
#include "model/decimal.h"

namespace weir::table {
namespace {

constexpr std::size_t kMostDecimalDigits = 28;

bool is_all_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view without_sign(std::string_view text) {
  return text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
}

// Nearly every number is in its stored form already, but for zeros at its end.
std::optional<std::string_view> as_it_stands(std::string_view text) {
  const char* const end = text.data() + text.size();
  const char* const first = text.data() + (text.starts_with('-') ? 1 : 0);
  const char* at = first;
  while (at != end && is_digit(*at)) ++at;
  if (at == first || (*first == '0' && at > first + 1) || text.size() > kMostDecimalDigits)
    return std::nullopt;
  const char* last = at;
  if (at != end && *at == '.') {
    for (++at; at != end && is_digit(*at); ++at) last = *at == '0' ? last : at + 1;
  }
  if (at != end) return std::nullopt;
  return *first == '0' && last == first + 1 ? "" : text.substr(0, last - text.data());
}

// How many groups of thousands `mark` makes, as in 12,345,678; zero if it makes none.
std::size_t count_groups(std::string_view whole, char mark) {
  const auto groups = split(whole, mark);
  const auto is_three = [](auto group) { return group.size() == 3 && is_all_digits(group); };
  const bool fits = groups.size() > 1 && is_all_digits(groups[0]) && groups[0].size() <= 3 &&
                    groups[0][0] != '0' && std::all_of(groups.begin() + 1, groups.end(), is_three);
  return fits ? groups.size() : 0;
}

}  // namespace

bool is_ambiguous_number(std::string_view text) {
  return count_groups(without_sign(text), '.') == 2 || count_groups(without_sign(text), ',') == 2;
}

std::optional<std::string_view> stored_number(std::string_view text, char decimal_mark,
                                              std::string& scratch) {
  if (decimal_mark == '.') {
    if (const auto plain = as_it_stands(text)) return plain;
  }
  scratch = text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
  // As typesetting spells spaces and the minus sign.
  using Respelling = std::pair<std::string_view, std::string_view>;
  for (const auto& [typeset, plain] :
       {Respelling{"\u00A0", " "}, {"\u202F", " "}, {"\u2212", "-"}}) {
    if (scratch.find(typeset) != scratch.npos)
      boost::algorithm::replace_all(scratch, typeset, plain);
  }
  const char other_mark = decimal_mark == '.' ? ',' : '.';
  const std::size_t point = scratch.find(decimal_mark);
  for (const char mark : {other_mark, ' ', '\''}) {
    if (scratch.find(mark) == scratch.npos) continue;
    const std::size_t groups =
        count_groups(without_sign(std::string_view(scratch).substr(0, point)), mark);
    if (groups == 0 || (mark == other_mark && groups == 2 && point == scratch.npos))
      return std::nullopt;
    std::erase(scratch, mark);
    break;
  }
  std::ranges::replace(scratch, ',', '.');
  if (const auto plain = as_it_stands(scratch)) return plain;
  if (auto exact = canonical_decimal(scratch)) return scratch = *std::move(exact);
  const auto rounded = parse_float<double>(scratch);
  if (!rounded) return std::nullopt;
  if (is_all_digits(without_sign(scratch))) {
    const std::size_t sign = scratch.starts_with('-') ? 1 : 0;
    return scratch.erase(sign, scratch.find_first_not_of('0', sign) - sign);
  }
  scratch = fmt::format("{}", *rounded);
  return scratch = canonical_decimal(scratch).value_or(scratch);
}

}  // namespace weir::table
