#pragma once

#include <optional>
#include <string_view>

#include "base/settings.h"
#include "model/scalar.h"
#include "model/tag.h"

namespace weir::collect {

// A value of one of the types that tags have.
struct TagValue {
  TypeCode type = TypeCode::kEmpty;
  std::int64_t word = 0;
  std::string_view text;

  bool is_number() const {
    return type == TypeCode::kDouble || type == TypeCode::kInt64 || type == TypeCode::kUInt64;
  }
  // Exact for every number, since a long double has at least 64 bits of digits.
  long double number() const;
  // The same value in another type, if that holds it exactly.
  std::optional<TagValue> as(TypeCode other) const;
};

// What is done to a tag's readings before they are stored: scaling, alarms and the deadband.
class TagRules {
 public:
  static const SettingList& settings();
  static Result<TagRules> read(const Settings& tag);
  bool operator==(const TagRules&) const = default;

  // The key of a setting that makes no sense for readings of this type; empty if all do.
  std::string_view misfit(TypeCode type) const;

  // Whether `convert` changes values, so that the raw one is worth keeping.
  bool converts() const { return scaling_ || inverts_; }
  TypeCode converted_type(TypeCode raw) const { return scaling_ ? TypeCode::kDouble : raw; }
  TagValue convert(const TagValue& raw) const;

  // An alarm begins at its limit, and ends once the value is back by more than its deadband.
  tag::AlarmStatus status_after(tag::AlarmStatus before, const TagValue& value) const;

  // Whether `value` is worth storing after `stored`, which has the same type.
  bool passes_deadband(const TagValue& stored, const TagValue& value) const;

 private:
  struct Scaling {
    std::string_view key;  // The setting that asked for it.
    double raw_origin = 0;
    double factor = 1;
    double origin = 0;
    double least = -std::numeric_limits<double>::infinity();
    double most = std::numeric_limits<double>::infinity();
    bool operator==(const Scaling&) const = default;
  };
  static Result<std::optional<Scaling>> read_scaling(const Settings& tag);

  std::optional<Scaling> scaling_;
  bool inverts_ = false;
  std::optional<double> deadband_;
  // LoLo, Lo, Hi and HiHi.
  std::array<std::optional<double>, 4> limits_;
  double alarm_deadband_ = 0;
  std::optional<bool> alarm_on_;
};

}  // namespace weir::collect
