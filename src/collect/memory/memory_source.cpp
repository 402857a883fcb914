#include "collect/memory/memory_source.h"

#include "collect/value_types.h"

namespace weir::collect {
namespace {

class MemorySource final : public Source {
 public:
  Pace pace() const override { return Pace::kSet; }

  Result<TypeCode> add_tag(const Settings& tag, Ticks /*poll*/) override {
    Reading initial{.tag = tag_count_++, .type = read_value_type(tag), .is_initial = true};
    if (!tag.has("initial")) {
      initial_values_.push_back({.tag = initial.tag, .is_initial = true});
      return initial.type;
    }
    const Status parsed = parse_scalar(initial.type, tag.text("initial"), initial.value);
    if (!parsed.ok()) return tag.blame("initial", parsed.message());
    return initial_values_.emplace_back(std::move(initial)).type;
  }

  Status scan(Ticks /*poll*/, Scan& scan) override {
    scan.readings = initial_values_;
    return {};
  }

 private:
  std::uint32_t tag_count_ = 0;
  std::vector<Reading> initial_values_;
};

}  // namespace

SourceKind memory_source_kind() {
  return {
      .name = "memory",
      .help = "Holds tags that users or programs set. Their values outlast a restart.",
      .tag_settings =
          {
              value_type_setting("float64", "What the tag holds."),
              {.name = "initial", .help = "The value of a tag that has never been set."},
          },
      .make = make_plain<MemorySource>,
  };
}

}  // namespace weir::collect
