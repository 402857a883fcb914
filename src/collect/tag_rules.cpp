#include "collect/tag_rules.h"

#include <algorithm>
#include <cmath>

namespace weir::collect {
namespace {

using tag::AlarmStatus;

static_assert(std::numeric_limits<long double>::digits >= 64);

enum Limit : std::uint8_t { kLoLoLimit, kLoLimit, kHiLimit, kHiHiLimit };
constexpr std::array<std::string_view, 4> kLimitKeys{"lolo", "lo", "hi", "hihi"};
constexpr std::array<std::string_view, 4> kRangeKeys{"raw_min", "raw_max", "scaled_min",
                                                     "scaled_max"};

// Drops what binary arithmetic adds to decimal numbers, so that 235 times 0.1 is 23.5. It keeps 15
// digits of `magnitude`, the largest term that went into `value`.
double without_noise(double value, double magnitude) {
  if (!(magnitude > 1e-8 && magnitude < 1e15)) return value;
  const double power = std::pow(10.0, 14 - std::floor(std::log10(magnitude)));
  return std::round(value * power) / power + 0.0;  // Adding zero turns -0 into 0.
}

double sum_of(double a, double b) {
  return b == 0 ? a : without_noise(a + b, std::max(std::abs(a), std::abs(b)));
}

}  // namespace

long double TagValue::number() const {
  if (type == TypeCode::kDouble) return float_of<double>(word);
  if (type == TypeCode::kUInt64) return static_cast<std::uint64_t>(word);
  return word;
}

std::optional<TagValue> TagValue::as(TypeCode other) const {
  if (other == type) return *this;
  TagValue converted{other};
  if (!is_number() || !converted.is_number()) return std::nullopt;
  const long double exact = number();
  if (other == TypeCode::kDouble) {
    converted.word = word_of(static_cast<double>(exact));
  } else if (exact >= 0 && exact < 0x1p64L) {
    converted.word = static_cast<std::int64_t>(static_cast<std::uint64_t>(exact));
  } else if (exact < 0 && exact >= -0x1p63L) {
    converted.word = static_cast<std::int64_t>(exact);
  }
  return converted.number() == exact ? std::optional(converted) : std::nullopt;
}

const SettingList& TagRules::settings() {
  using Kind = Setting::Kind;
  static const SettingList settings{
      {"scale", Kind::kNumber, {}, "The value is the raw one times this, plus `offset`."},
      {"offset", Kind::kNumber, {}, "Added after `scale`."},
      {"raw_min", Kind::kNumber, {}, "Instead of `scale`: the raw value that is `scaled_min`."},
      {"raw_max", Kind::kNumber, {}, "The raw value that is `scaled_max`."},
      {"scaled_min", Kind::kNumber, {}, "The value at `raw_min`."},
      {"scaled_max", Kind::kNumber, {}, "The value at `raw_max`."},
      {"clamp", Kind::kBoolean, "false", "Keeps the value between `scaled_min` and `scaled_max`."},
      {"invert", Kind::kBoolean, "false", "Turns a Boolean into its opposite."},
      {"deadband",
       Kind::kNumber,
       {},
       "Stores a value only if it differs from the last one stored by more than this; `0` stores "
       "every change. Without it, every reading is stored."},
      {"lolo", Kind::kNumber, {}, "At or below this, the status is `LoLo`."},
      {"lo", Kind::kNumber, {}, "At or below this, the status is `Lo`."},
      {"hi", Kind::kNumber, {}, "At or above this, the status is `Hi`."},
      {"hihi", Kind::kNumber, {}, "At or above this, the status is `HiHi`."},
      {"alarm_deadband", Kind::kNumber, "0",
       "An alarm ends once the value is back from its limit by more than this."},
      {"alarm_on", Kind::kBoolean, {}, "The value of a Boolean at which the status is `Alarm`."},
  };
  return settings;
}

Result<std::optional<TagRules::Scaling>> TagRules::read_scaling(const Settings& tag) {
  const auto is_given = [&](std::string_view key) { return tag.has(key); };
  const bool has_ranges = std::ranges::any_of(kRangeKeys, is_given);
  if (tag.get<bool>("clamp") && !has_ranges) {
    return tag.blame("clamp", "needs raw_min, raw_max, scaled_min and scaled_max");
  }
  if (tag.has("scale") || tag.has("offset")) {
    const Scaling scaling{.key = tag.has("scale") ? "scale" : "offset",
                          .factor = tag.find<double>("scale").value_or(1),
                          .origin = tag.find<double>("offset").value_or(0)};
    if (has_ranges) return tag.blame(scaling.key, "give either this or the two ranges");
    if (scaling.factor == 0) return tag.blame("scale", "cannot be zero");
    return std::optional(scaling);
  }
  if (!has_ranges) return std::optional<Scaling>();

  std::array<double, 4> ends{};
  for (std::size_t i = 0; i < ends.size(); ++i) {
    if (!tag.has(kRangeKeys[i])) {
      return tag.blame(kRangeKeys[i], "scaling needs raw_min, raw_max, scaled_min and scaled_max");
    }
    ends[i] = tag.get<double>(kRangeKeys[i]);
  }
  const auto [raw_min, raw_max, scaled_min, scaled_max] = ends;
  if (raw_min == raw_max) return tag.blame("raw_max", "must differ from raw_min");
  if (scaled_min == scaled_max) return tag.blame("scaled_max", "must differ from scaled_min");
  Scaling scaling{"raw_min", raw_min, (scaled_max - scaled_min) / (raw_max - raw_min), scaled_min};
  if (tag.get<bool>("clamp")) {
    scaling.least = std::min(scaled_min, scaled_max);
    scaling.most = std::max(scaled_min, scaled_max);
  }
  return std::optional(scaling);
}

Result<TagRules> TagRules::read(const Settings& tag) {
  TagRules rules;
  rules.scaling_ = WEIR_TRY(read_scaling(tag));
  rules.inverts_ = tag.get<bool>("invert");
  rules.deadband_ = tag.find<double>("deadband");
  rules.alarm_deadband_ = tag.get<double>("alarm_deadband");
  rules.alarm_on_ = tag.find<bool>("alarm_on");
  for (const std::string_view key : {"deadband", "alarm_deadband"}) {
    if (tag.find<double>(key).value_or(0) < 0) return tag.blame(key, "cannot be negative");
  }
  std::string_view lower;
  for (std::size_t i = 0; i < kLimitKeys.size(); ++i) {
    rules.limits_[i] = tag.find<double>(kLimitKeys[i]);
    if (!rules.limits_[i]) continue;
    if (!lower.empty() && *rules.limits_[i] <= tag.get<double>(lower)) {
      return tag.blame(kLimitKeys[i], fmt::format("must be above {}", lower));
    }
    lower = kLimitKeys[i];
  }
  return rules;
}

std::string_view TagRules::misfit(TypeCode type) const {
  if (type != TypeCode::kBoolean && inverts_) return "invert";
  if (type != TypeCode::kBoolean && alarm_on_) return "alarm_on";
  if (TagValue{type}.is_number()) return {};
  if (scaling_) return scaling_->key;
  for (std::size_t i = 0; i < limits_.size(); ++i) {
    if (limits_[i]) return kLimitKeys[i];
  }
  return deadband_.value_or(0) > 0 ? "deadband" : "";
}

TagValue TagRules::convert(const TagValue& raw) const {
  if (inverts_) return {raw.type, raw.word == 0 ? 1 : 0};
  if (!scaling_) return raw;
  const auto number = static_cast<double>(raw.number());
  const double term = sum_of(number, -scaling_->raw_origin) * scaling_->factor;
  double value =
      without_noise(term + scaling_->origin, std::max(std::abs(term), std::abs(scaling_->origin)));
  // Clamping an infinity would pass a failed sensor off as one at the end of its range.
  if (std::isfinite(value)) value = std::clamp(value, scaling_->least, scaling_->most);
  return {TypeCode::kDouble, word_of(value)};
}

AlarmStatus TagRules::status_after(AlarmStatus before, const TagValue& value) const {
  if (alarm_on_ == (value.word != 0)) return AlarmStatus::kAlarm;
  if (!value.is_number()) return AlarmStatus::kNormal;
  const long double number = value.number();
  const auto holds = [&](Limit which, bool was_active) {
    if (!limits_[which]) return false;
    const double slack = was_active ? alarm_deadband_ : 0;
    return which >= kHiLimit ? number >= sum_of(*limits_[which], -slack)
                             : number <= sum_of(*limits_[which], slack);
  };
  const bool was_hihi = before == AlarmStatus::kHiHi;
  const bool was_lolo = before == AlarmStatus::kLoLo;
  if (holds(kHiHiLimit, was_hihi) && !holds(kLoLimit, false)) return AlarmStatus::kHiHi;
  if (holds(kLoLoLimit, was_lolo) && !holds(kHiLimit, false)) return AlarmStatus::kLoLo;
  if (holds(kHiLimit, was_hihi || before == AlarmStatus::kHi) && !holds(kLoLimit, false)) {
    return AlarmStatus::kHi;
  }
  return holds(kLoLimit, was_lolo || before == AlarmStatus::kLo) ? AlarmStatus::kLo
                                                                 : AlarmStatus::kNormal;
}

bool TagRules::passes_deadband(const TagValue& stored, const TagValue& value) const {
  if (!deadband_) return true;
  if (stored.word == value.word && stored.text == value.text) return false;
  if (*deadband_ == 0 || !value.is_number()) return true;
  if (value.type != TypeCode::kDouble)
    return std::abs(value.number() - stored.number()) > *deadband_;
  const double step = sum_of(float_of<double>(value.word), -float_of<double>(stored.word));
  return !(std::abs(step) <= *deadband_);  // A step to or from NaN passes.
}

}  // namespace weir::collect
