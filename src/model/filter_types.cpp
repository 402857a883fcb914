// Which operands each operator and function of a filter takes, and what it gives.

#include <array>

#include "base/text.h"
#include "model/filter_tree.h"

namespace weir::filter {
namespace {

using enum Kind;

struct Signature {
  Op first;  // It holds for these two and for those between them.
  Op last;
  std::vector<Kind> operands;
  Kind result;
};

// The first that fits is taken. A whole number will do for a real one, and null for anything.
const std::vector<Signature>& signatures() {
  static const std::vector<Signature> all{
      {Op::kAnd, Op::kOr, {kBoolean, kBoolean}, kBoolean},
      {Op::kNot, Op::kNot, {kBoolean}, kBoolean},
      {Op::kEqual, Op::kAtMost, {kReal, kReal}, kBoolean},
      {Op::kEqual, Op::kAtMost, {kText, kText}, kBoolean},
      {Op::kEqual, Op::kAtMost, {kTime, kTime}, kBoolean},
      {Op::kEqual, Op::kAtMost, {kSpan, kSpan}, kBoolean},
      {Op::kEqual, Op::kAtMost, {kBoolean, kBoolean}, kBoolean},
      {Op::kNegate, Op::kNegate, {kWhole}, kWhole},
      {Op::kNegate, Op::kNegate, {kReal}, kReal},
      {Op::kNegate, Op::kNegate, {kSpan}, kSpan},
      {Op::kAdd, Op::kModulo, {kWhole, kWhole}, kWhole},
      {Op::kAdd, Op::kModulo, {kReal, kReal}, kReal},
      {Op::kAdd, Op::kSubtract, {kTime, kSpan}, kTime},
      {Op::kAdd, Op::kSubtract, {kSpan, kSpan}, kSpan},
      {Op::kSubtract, Op::kSubtract, {kTime, kTime}, kSpan},
      {Op::kRound, Op::kCeiling, {kWhole}, kWhole},
      {Op::kRound, Op::kCeiling, {kReal}, kReal},
      {Op::kStartsWith, Op::kContains, {kText, kText}, kBoolean},
      {Op::kLength, Op::kLength, {kText}, kWhole},
      {Op::kIndexOf, Op::kIndexOf, {kText, kText}, kWhole},
      {Op::kSubstring, Op::kSubstring, {kText, kWhole}, kText},
      {Op::kSubstring, Op::kSubstring, {kText, kWhole, kWhole}, kText},
      {Op::kToLower, Op::kTrim, {kText}, kText},
      {Op::kConcat, Op::kConcat, {kText, kText}, kText},
      {Op::kReplace, Op::kReplace, {kText, kText, kText}, kText},
      {Op::kYear, Op::kSecond, {kTime}, kWhole},
      {Op::kYears, Op::kSeconds, {kSpan}, kWhole},
  };
  return all;
}

bool suits(Kind given, Kind wanted) {
  return given == wanted || given == kNull || (given == kWhole && wanted == kReal);
}

std::string_view describe(Kind kind) {
  constexpr std::array<std::string_view, 7> kNames{
      "null", "a Boolean", "a whole number", "a number", "text", "a time", "a time span"};
  return kNames.at(static_cast<std::size_t>(kind));
}

// Reads a literal as a value of the type that it is compared with.
Status adapt_literal(Node& literal, const Node& other) {
  if (literal.op != Op::kLiteral) return {};
  const TypeCode scalar = other.type == nullptr ? TypeCode::kEmpty : scalar_of(other.type->code);
  if (literal.kind == kReal && scalar == TypeCode::kSingle) {
    const auto rounded = static_cast<float>(literal.number);
    if (std::isfinite(rounded)) literal.number = rounded;
  }
  if (literal.kind != kText) return {};

  Scalar value;
  if (scalar == TypeCode::kGuid) {
    WEIR_TRY(parse_scalar(scalar, literal.text, value));
    if (!value.text.empty()) literal.text = value.text;
  } else if (other.kind == kTime || other.kind == kSpan) {
    const TypeCode code = other.kind == kTime ? TypeCode::kDateTime : TypeCode::kTimeSpan;
    WEIR_TRY(parse_scalar(code, literal.text, value));
    literal = {.kind = other.kind, .number = number_of(code, value)};
  } else if (other.type != nullptr && is_enum(other.type->code)) {
    const auto& members = other.type->properties;
    const auto named = std::ranges::find_if(
        members, [&](const Property& member) { return same_name(member.id, literal.text); });
    if (named == members.end()) return invalid("the enum has no member {}", quote(literal.text));
    WEIR_TRY(parse_scalar(scalar, named->enum_value, value));
    literal = {.kind = kWhole, .number = number_of(scalar, value)};
  }
  return {};
}

}  // namespace

Result<Node> combine(Op op, std::string_view name, std::vector<Node> operands) {
  if (op >= Op::kEqual && op <= Op::kAtMost) {
    WEIR_TRY(adapt_literal(operands[0], operands[1]));
    WEIR_TRY(adapt_literal(operands[1], operands[0]));
  }
  for (const Signature& signature : signatures()) {
    if (op < signature.first || op > signature.last ||
        !std::ranges::equal(operands, signature.operands, suits, &Node::kind)) {
      continue;
    }
    // A negative number stays a literal, so that it can be adapted too.
    if (op == Op::kNegate && operands[0].op == Op::kLiteral) {
      return Node{.kind = operands[0].kind, .number = -operands[0].number};
    }
    return Node{.op = op, .kind = signature.result, .operands = std::move(operands)};
  }
  std::vector<std::string_view> given(operands.size());
  std::ranges::transform(operands, given.begin(), [](auto& node) { return describe(node.kind); });
  return invalid("{} cannot be applied to {}", quote(name), join(given, " and "));
}

}  // namespace weir::filter
