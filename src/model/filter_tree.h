#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/field_values.h"

// A filter expression, parsed and with its types checked. For the files of the filter alone.
namespace weir::filter {

enum class Kind { kNull, kBoolean, kWhole, kReal, kText, kTime, kSpan };

enum class Op {
  // clang-format off
  kLiteral, kMember,
  kAnd, kOr, kNot,
  kEqual, kUnequal, kGreater, kAtLeast, kLess, kAtMost,
  kNegate, kAdd, kSubtract, kMultiply, kDivide, kModulo, kRound, kFloor, kCeiling,
  kStartsWith, kEndsWith, kContains, kLength, kIndexOf,
  kSubstring, kToLower, kToUpper, kTrim, kConcat, kReplace,
  kYear, kMonth, kDay, kHour, kMinute, kSecond,
  kYears, kDays, kHours, kMinutes, kSeconds,
  // clang-format on
};

struct Node {
  Op op = Op::kLiteral;
  Kind kind = Kind::kNull;
  std::vector<Node> operands;

  Number number = kNullNumber;
  // A literal's text, or room for the text that the node computes.
  std::string text;

  // Of a member: what the subject calls it, and its SDS type if it has one.
  std::size_t member = 0;
  const Type* type = nullptr;
};

// The event or object that is being tested.
class Subject {
 public:
  virtual ~Subject() = default;
  virtual Number number(std::size_t member) = 0;
  // May put the text into `room`.
  virtual std::optional<std::string_view> text(std::size_t member, std::string& room) = 0;
  // What to add to a time to get that on the clock where it was written.
  virtual Ticks offset(std::size_t /*member*/) { return {}; }
};

// Gives the kMember node for a name, which has several parts if it reaches into an object.
using FindMember = std::function<Result<Node>(std::span<const std::string> path)>;

// With `ignore_case`, text is folded, and the subject must fold its own.
Result<Node> parse(std::string_view text, const FindMember& find_member, bool ignore_case);

// Builds the node for an operator or function, which `name` spells, if its operands suit it.
Result<Node> combine(Op op, std::string_view name, std::vector<Node> operands);

// Fails only if the expression builds too long a text.
Result<bool> holds(Node& condition, Subject& subject);

}  // namespace weir::filter
