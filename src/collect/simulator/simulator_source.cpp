#include "collect/simulator/simulator_source.h"

#include <cmath>
#include <numbers>
#include <random>

#include "base/crypto.h"

namespace weir::collect {
namespace {

struct Signal {
  enum class Form { kRamp, kRandom, kSine, kSequence };

  Form form;
  double least;
  double most;
  Ticks period;
  double rounding;  // A power of ten.
  std::vector<double> values;
  Ticks poll;
  std::size_t scans = 0;
};

Result<Signal> read_signal(const Settings& tag) {
  using Form = Signal::Form;
  const std::string& name = tag.text("signal");
  Signal signal{name == "ramp"     ? Form::kRamp
                : name == "random" ? Form::kRandom
                : name == "sine"   ? Form::kSine
                                   : Form::kSequence,
                tag.get<double>("min"), tag.get<double>("max"), tag.get<Ticks>("period"),
                std::pow(10.0, tag.get<std::int64_t>("decimals"))};
  if (signal.least > signal.most) return tag.blame("max", "must not be below min");
  if (tag.has("values")) signal.values = tag.get<std::vector<double>>("values");
  if (signal.form == Form::kSequence && signal.values.empty()) {
    return tag.blame("values", "a sequence needs a list such as [1, 2, 3]");
  }
  if (signal.form != Form::kSequence && tag.has("values")) {
    return tag.blame("values", R"(only signal = "sequence" takes values)");
  }
  return signal;
}

class Simulator final : public Source {
 public:
  Result<TypeCode> add_tag(const Settings& tag, Ticks poll) override {
    signals_.push_back(WEIR_TRY(read_signal(tag)));
    signals_.back().poll = poll;
    return TypeCode::kDouble;
  }

  Status scan(Ticks poll, Scan& scan) override {
    const Time now = scan.site.clock.now();
    for (std::uint32_t tag = 0; tag < signals_.size(); ++tag) {
      if (signals_[tag].poll != poll) continue;
      scan.readings.push_back({.tag = tag,
                               .type = TypeCode::kDouble,
                               .value = {word_of(value_of(signals_[tag], now))},
                               .arrival = now});
    }
    return {};
  }

 private:
  double value_of(Signal& signal, Time now) {
    if (signal.form == Signal::Form::kSequence) {
      return signal.values[signal.scans++ % signal.values.size()];
    }
    double level = static_cast<double>((now.time_since_epoch() % signal.period).count()) /
                   static_cast<double>(signal.period.count());
    if (signal.form == Signal::Form::kSine)
      level = (1 + std::sin(2 * std::numbers::pi * level)) / 2;
    if (signal.form == Signal::Form::kRandom) level = std::uniform_real_distribution<>()(random_);
    const double rounded =
        std::round(std::lerp(signal.least, signal.most, level) * signal.rounding) / signal.rounding;
    return std::clamp(rounded, signal.least, signal.most) + 0.0;  // Adding zero turns -0 into 0.
  }

  std::vector<Signal> signals_;
  std::mt19937_64 random_{random_word()};
};

}  // namespace

SourceKind simulator_source_kind() {
  using Kind = Setting::Kind;
  return {
      .name = "simulator",
      .help = "Makes up values, for trying things out.",
      .tag_settings =
          {
              {.name = "signal",
               .preset = "sine",
               .help = "The shape of the values.",
               .choices = {"ramp", "random", "sine", "sequence"}},
              {"min", Kind::kNumber, "0", "The lowest value of a ramp, sine or random signal."},
              {"max", Kind::kNumber, "100", "Its highest value."},
              {"period",
               Kind::kDuration,
               "1m",
               "The time that a ramp or sine takes to repeat.",
               false,
               {},
               1},
              {"decimals",
               Kind::kInteger,
               "2",
               "The digits kept after the point.",
               false,
               {},
               0,
               12},
              {"values", Kind::kNumberList, {}, "What a sequence steps through, one per scan."},
          },
      .make = make_plain<Simulator>,
  };
}

}  // namespace weir::collect
