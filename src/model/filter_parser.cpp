#include <array>

#include "base/numbers.h"
#include "base/text.h"
#include "model/filter.h"
#include "model/filter_tree.h"

namespace weir::filter {
namespace {

struct Spelling {
  std::string_view name;
  Op op;
};

constexpr std::array kOr{Spelling{"or", Op::kOr}};
constexpr std::array kAnd{Spelling{"and", Op::kAnd}};
constexpr auto kComparisons = std::to_array<Spelling>({{"eq", Op::kEqual},
                                                       {"ne", Op::kUnequal},
                                                       {"gt", Op::kGreater},
                                                       {"ge", Op::kAtLeast},
                                                       {"lt", Op::kLess},
                                                       {"le", Op::kAtMost}});
constexpr auto kSums = std::to_array<Spelling>({{"add", Op::kAdd}, {"sub", Op::kSubtract}});
constexpr auto kProducts =
    std::to_array<Spelling>({{"mul", Op::kMultiply}, {"div", Op::kDivide}, {"mod", Op::kModulo}});

// Loosest first. `not` comes between `and` and the comparisons.
constexpr std::array<std::span<const Spelling>, 5> kLevels{kOr, kAnd, kComparisons, kSums,
                                                           kProducts};
constexpr std::size_t kComparisonLevel = 2;

constexpr auto kFunctions = std::to_array<Spelling>({
    {"round", Op::kRound},       {"floor", Op::kFloor},
    {"ceiling", Op::kCeiling},   {"startswith", Op::kStartsWith},
    {"endswith", Op::kEndsWith}, {"contains", Op::kContains},
    {"length", Op::kLength},     {"indexof", Op::kIndexOf},
    {"tolower", Op::kToLower},   {"substring", Op::kSubstring},
    {"toupper", Op::kToUpper},   {"trim", Op::kTrim},
    {"concat", Op::kConcat},     {"replace", Op::kReplace},
    {"year", Op::kYear},         {"month", Op::kMonth},
    {"day", Op::kDay},           {"hour", Op::kHour},
    {"minute", Op::kMinute},     {"second", Op::kSecond},
    {"years", Op::kYears},       {"days", Op::kDays},
    {"hours", Op::kHours},       {"minutes", Op::kMinutes},
    {"seconds", Op::kSeconds},
});

const Spelling* find_spelling(std::span<const Spelling> known, std::string_view word) {
  const auto found =
      std::ranges::find_if(known, [&](const Spelling& one) { return same_word(one.name, word); });
  return found == known.end() ? nullptr : &*found;
}

Node literal(Kind kind, Number number) { return {.kind = kind, .number = number}; }

std::optional<Node> bare_literal(std::string_view word) {
  if (same_word(word, "null")) return Node();
  if (same_word(word, "true")) return literal(Kind::kBoolean, 1);
  if (same_word(word, "false")) return literal(Kind::kBoolean, 0);
  if (const auto whole = parse_integer<std::uint64_t>(word)) return literal(Kind::kWhole, *whole);
  if (const auto real = parse_float<double>(word)) return literal(Kind::kReal, *real);
  if (const auto time = parse_time(word)) return literal(Kind::kTime, ticks_of(time->utc));
  if (const auto span = parse_time_span(word)) return literal(Kind::kSpan, span->count());
  Scalar guid;
  if (word.find('-') == word.npos || !parse_scalar(TypeCode::kGuid, word, guid).ok()) return {};
  return Node{.kind = Kind::kText, .text = fold_case(word)};
}

template <typename... Nodes>
std::vector<Node> operand_list(Nodes... nodes) {
  std::vector<Node> list;
  (list.push_back(std::move(nodes)), ...);
  return list;
}

class Parser {
 public:
  Parser(std::string_view text, const FindMember& find_member, bool ignore_case)
      : whole_(text), rest_(trim(text)), find_member_(find_member), ignore_case_(ignore_case) {}

  Result<Node> parse_all() {
    Node root = WEIR_TRY(expression(0, 0));
    if (!rest_.empty()) return expected("an operator such as eq, gt, and, or");
    if (root.kind != Kind::kBoolean) {
      return invalid("{} is a value, not a condition such as Value gt 5", quote(whole_));
    }
    return root;
  }

 private:
  Status expected(std::string_view what) const {
    if (rest_.empty()) return invalid("expected {} at the end", what);
    const std::size_t place = count_characters(whole_.substr(0, rest_.data() - whole_.data())) + 1;
    return invalid("expected {} at character {}: {}", what, place, quote(rest_));
  }

  void advance(std::size_t bytes) { rest_ = trim(rest_.substr(bytes)); }
  bool take(char sign) {
    if (!rest_.starts_with(sign)) return false;
    advance(1);
    return true;
  }
  std::string_view word() const { return rest_.substr(0, rest_.find_first_of(" \t\r\n()',\"/")); }

  // A doubled quote stands for one.
  Result<std::string> quoted() {
    const char mark = rest_.front();
    std::string text;
    for (std::size_t at = 1; at < rest_.size(); ++at) {
      if (rest_[at] == mark) {
        ++at;
        if (at == rest_.size() || rest_[at] != mark) {
          advance(at);
          return text;
        }
      }
      text += rest_[at];
    }
    return expected("a closing quote for the text");
  }

  Result<Node> expression(std::size_t level, std::size_t depth) {
    if (depth > kFilterDepth) return invalid("it is nested more than {} deep", kFilterDepth);
    if (level == kLevels.size()) return term(depth);
    if (level == kComparisonLevel && same_word(word(), "not")) {
      advance(word().size());
      return combine(Op::kNot, "not", operand_list(WEIR_TRY(expression(level, depth + 1))));
    }
    Node left = WEIR_TRY(expression(level + 1, depth));
    while (const Spelling* spelling = find_spelling(kLevels[level], word())) {
      advance(word().size());
      Node right = WEIR_TRY(expression(level + 1, depth));
      left = WEIR_TRY(
          combine(spelling->op, spelling->name, operand_list(std::move(left), std::move(right))));
    }
    return left;
  }

  Result<Node> term(std::size_t depth) {
    if (++terms_ > kFilterTerms) return invalid("it has more than {} terms", kFilterTerms);
    if (take('-')) {
      return combine(Op::kNegate, "-",
                     operand_list(WEIR_TRY(expression(kLevels.size(), depth + 1))));
    }
    if (take('(')) {
      Node inner = WEIR_TRY(expression(0, depth + 1));
      if (!take(')')) return expected("')'");
      return inner;
    }
    if (rest_.starts_with('\'')) {
      const std::string text = WEIR_TRY(quoted());
      return Node{.kind = Kind::kText, .text = ignore_case_ ? fold_case(text) : text};
    }
    const std::string_view name = word();
    if (auto value = bare_literal(name)) {
      advance(name.size());
      return *std::move(value);
    }
    if (trim(rest_.substr(name.size())).starts_with('(')) return call(name, depth);
    return member();
  }

  Result<Node> call(std::string_view name, std::size_t depth) {
    const Spelling* function = find_spelling(kFunctions, name);
    if (function == nullptr) return invalid("there is no function {}", quote(name));
    advance(name.size());
    take('(');
    std::vector<Node> operands;
    do {
      operands.push_back(WEIR_TRY(expression(0, depth + 1)));
    } while (take(','));
    if (!take(')')) return expected("',' or ')'");
    const bool stays_folded = ignore_case_ && function->op == Op::kToUpper;
    return combine(stays_folded ? Op::kToLower : function->op, function->name, std::move(operands));
  }

  Result<Node> member() {
    std::vector<std::string> path;
    do {
      if (rest_.starts_with('"')) {
        path.push_back(WEIR_TRY(quoted()));
      } else if (word().empty()) {
        return expected("a name or a value");
      } else {
        path.emplace_back(word());
        advance(word().size());
      }
    } while (take('/'));
    return find_member_(path);
  }

  std::string_view whole_;
  std::string_view rest_;
  const FindMember& find_member_;
  bool ignore_case_;
  std::size_t terms_ = 0;
};

}  // namespace

Result<Node> parse(std::string_view text, const FindMember& find_member, bool ignore_case) {
  return Parser(text, find_member, ignore_case).parse_all().with_context("filter");
}

}  // namespace weir::filter
