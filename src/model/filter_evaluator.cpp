#include <utf8proc.h>

#include "base/text.h"
#include "model/filter.h"
#include "model/filter_tree.h"

namespace weir::filter {
namespace {

using Text = std::optional<std::string_view>;

template <typename Value>
bool compare(Op op, Value left, Value right) {
  switch (op) {
    case Op::kEqual:
      return left == right;
    case Op::kUnequal:
      return left < right || left > right;  // False for null.
    case Op::kGreater:
      return left > right;
    case Op::kAtLeast:
      return left >= right;
    case Op::kLess:
      return left < right;
    default:
      return left <= right;
  }
}

template <typename Value>
Value calculate(Op op, Value left, Value right) {
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return left / right;
    default:
      return std::fmod(left, right);
  }
}

Number arithmetic(const Node& node, Number left, Number right) {
  if (node.kind == Kind::kReal) {
    return calculate(node.op, static_cast<double>(left), static_cast<double>(right));
  }
  if (node.op == Op::kDivide) return (left - std::fmod(left, right)) / right;
  return calculate(node.op, left, right);
}

Number part_of_span(Op op, Number ticks) {
  using namespace std::chrono;
  if (!(std::abs(ticks) <= INT64_MAX)) return kNullNumber;
  const Ticks span(static_cast<std::int64_t>(ticks));
  switch (op) {
    case Op::kYears:
      return static_cast<Number>(std::int64_t{span / days(365)});
    case Op::kDays:
      return static_cast<Number>(std::int64_t{span / days(1)});
    case Op::kHours:
    case Op::kHour:
      return span / hours(1) % 24;
    case Op::kMinutes:
    case Op::kMinute:
      return span / minutes(1) % 60;
    default:
      return span / seconds(1) % 60;
  }
}

Number part_of_time(Op op, Number ticks) {
  using namespace std::chrono;
  if (!(ticks >= ticks_of(kMinTime) && ticks <= ticks_of(kMaxTime))) return kNullNumber;
  if (op >= Op::kHour) return part_of_span(op, ticks);
  const year_month_day date(
      sys_days(floor<days>(time_at(static_cast<std::int64_t>(ticks)) - kUnixEpoch)));
  if (op == Op::kYear) return static_cast<int>(date.year());
  return op == Op::kMonth ? static_cast<unsigned>(date.month()) : static_cast<unsigned>(date.day());
}

// Where the character after the first `count` starts.
std::size_t skip_characters(std::string_view text, Number count) {
  std::size_t at = 0;
  for (std::size_t passed = 0; at < text.size() && passed < count; ++passed) {
    at += utf8proc_utf8class[static_cast<unsigned char>(text[at])];
  }
  return std::min(at, text.size());
}

void change_case(std::string_view text, Op op, std::string& out) {
  while (!text.empty()) {
    const std::size_t bytes = skip_characters(text, 1);
    const auto code = static_cast<int>(sole_character(text.substr(0, bytes)).value_or('?'));
    out += encode_character(op == Op::kToLower ? utf8proc_tolower(code) : utf8proc_toupper(code));
    text.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
}

class Evaluator {
 public:
  explicit Evaluator(Subject& subject) : subject_(subject) {}

  bool overflowed() const { return overflowed_; }

  bool test(Node& node) {
    std::vector<Node>& operands = node.operands;
    switch (node.op) {
      case Op::kLiteral:
      case Op::kMember:
        return number(node) == 1;
      case Op::kAnd:
        return test(operands[0]) && test(operands[1]);
      case Op::kOr:
        return test(operands[0]) || test(operands[1]);
      case Op::kNot:
        return !test(operands[0]);
      default:
        break;
    }
    if (node.op <= Op::kAtMost && operands[0].kind != Kind::kText &&
        operands[1].kind != Kind::kText) {
      return compare(node.op, number(operands[0]), number(operands[1]));
    }
    const Text left = text(operands[0]);
    const Text right = text(operands[1]);
    if (!left || !right) return false;
    if (node.op == Op::kStartsWith) return left->starts_with(*right);
    if (node.op == Op::kEndsWith) return left->ends_with(*right);
    if (node.op == Op::kContains) return left->find(*right) != std::string_view::npos;
    return compare(node.op, *left, *right);
  }

 private:
  Number number(Node& node) {
    if (node.op == Op::kLiteral) return node.number;
    return node.op == Op::kMember ? subject_.number(node.member) : computed_number(node);
  }

  Number computed_number(Node& node) {
    if (node.kind == Kind::kBoolean) return test(node) ? 1 : 0;
    if (node.op == Op::kLength || node.op == Op::kIndexOf) return measure_text(node);
    Node& operand = node.operands[0];
    const Number value = number(operand);
    if (node.op >= Op::kYears) return part_of_span(node.op, value);
    if (node.op >= Op::kYear) {
      const Ticks offset = operand.op == Op::kMember ? subject_.offset(operand.member) : Ticks();
      return part_of_time(node.op, value + offset.count());
    }
    switch (node.op) {
      case Op::kNegate:
        return -value;
      case Op::kRound:
        return std::round(value);
      case Op::kFloor:
        return std::floor(value);
      case Op::kCeiling:
        return std::ceil(value);
      default:
        return arithmetic(node, value, number(node.operands[1]));
    }
  }

  Number measure_text(Node& node) {
    const Text whole = text(node.operands[0]);
    if (!whole) return kNullNumber;
    if (node.op == Op::kLength) return count_characters(*whole);
    const Text part = text(node.operands[1]);
    if (!part) return kNullNumber;
    const std::size_t at = whole->find(*part);
    if (at == std::string_view::npos) return -1;
    return count_characters(whole->substr(0, at));
  }

  Text text(Node& node) {
    if (node.kind == Kind::kNull) return {};
    if (node.op == Op::kLiteral) return node.text;
    if (node.op == Op::kMember) return subject_.text(node.member, node.text);
    const Text first = text(node.operands[0]);
    if (!first || overflowed_) return {};
    if (node.op == Op::kTrim) return trim(*first);
    if (node.op == Op::kSubstring) return substring(node, *first);

    node.text.clear();
    if (node.op == Op::kToLower || node.op == Op::kToUpper) {
      change_case(*first, node.op, node.text);
    } else {
      const Text second = text(node.operands[1]);
      if (!second) return {};
      if (node.op == Op::kConcat) {
        node.text.append(*first).append(*second);
      } else {
        const Text third = text(node.operands[2]);
        if (!third) return {};
        replace(*first, *second, *third, node.text);
      }
    }
    built_bytes_ += node.text.size();
    overflowed_ = built_bytes_ > kFilterTextBytes;
    return node.text;
  }

  Text substring(Node& node, std::string_view whole) {
    const Number start = number(node.operands[1]);
    const Number length = node.operands.size() > 2 ? number(node.operands[2]) : whole.size();
    if (!(start >= 0 && length >= 0)) return {};
    whole.remove_prefix(skip_characters(whole, start));
    return whole.substr(0, skip_characters(whole, length));
  }

  static void replace(std::string_view whole, std::string_view old, std::string_view fresh,
                      std::string& out) {
    std::size_t at = 0;
    while (!old.empty() && out.size() <= kFilterTextBytes &&
           (at = whole.find(old)) != std::string_view::npos) {
      out.append(whole.substr(0, at)).append(fresh);
      whole.remove_prefix(at + old.size());
    }
    out.append(whole);
  }

  Subject& subject_;
  std::size_t built_bytes_ = 0;
  bool overflowed_ = false;
};

}  // namespace

Result<bool> holds(Node& condition, Subject& subject) {
  Evaluator evaluator(subject);
  const bool outcome = evaluator.test(condition);
  if (!evaluator.overflowed()) return outcome;
  return invalid("filter: it builds more than {} bytes of text for one item", kFilterTextBytes);
}

}  // namespace weir::filter
