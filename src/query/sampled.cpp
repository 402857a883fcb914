#include "query/sampled.h"

#include "base/text.h"
#include "query/axis.h"
#include "query/extremes.h"

namespace weir::query {
namespace {

// The events to keep of one interval.
class Sample {
 public:
  explicit Sample(std::vector<const Field*> fields)
      : fields_(std::move(fields)), extremes_(fields_.size()), kept_(2 + 2 * fields_.size()) {}

  void add(const Slice& slice) {
    const auto keep = [&](std::size_t place, std::optional<std::size_t> row) {
      if (!row) return;
      kept_[place].reset_like(*slice.rows);
      kept_[place].append(*slice.rows, *row, *row + 1);
    };
    if (kept_[0].empty()) keep(0, slice.begin);
    keep(1, slice.end - 1);
    for (std::size_t index = 0; index < fields_.size(); ++index) {
      const auto [lowest, highest] = extremes_[index].add(*fields_[index], slice);
      keep(2 + 2 * index, lowest);
      keep(3 + 2 * index, highest);
    }
  }

  Status finish(const Sink& sink) {
    if (kept_[0].empty()) return {};
    order_.clear();
    for (const Rows& rows : kept_) {
      if (!rows.empty()) order_.push_back(&rows);
    }
    const auto key_of = [](const Rows* rows) { return rows->key(0); };
    std::ranges::sort(order_, {}, key_of);
    order_.erase(std::ranges::unique(order_, {}, key_of).begin(), order_.end());
    for (const Rows* rows : order_) WEIR_TRY(sink({rows, 0, 1}));
    for (Rows& rows : kept_) rows.clear();
    std::ranges::fill(extremes_, Extremes());
    return {};
  }

 private:
  std::vector<const Field*> fields_;
  std::vector<Extremes> extremes_;
  std::vector<Rows> kept_;  // The first, the last, then each field's lowest and highest.
  std::vector<const Rows*> order_;
};

Result<std::vector<const Field*>> fields_to_sample(const Layout& layout,
                                                   std::span<const std::string_view> ids) {
  std::vector<const Field*> fields;
  for (const std::string_view id : ids) {
    const Field* field = layout.find(id);
    if (field == nullptr) return invalid("sampleBy: the type has no property {}", quote(id));
    if (!is_measurable(*field)) {
      return invalid("sampleBy: {} is of type {}, which has no lowest and highest value", quote(id),
                     type_code_name(field->type->code));
    }
    // The key's lowest and highest are the first and last, which are kept anyway.
    if (!field->is_key() && std::ranges::count(fields, field) == 0) fields.push_back(field);
  }
  return fields;
}

}  // namespace

Status read_sampled(Source& source, WindowOptions options, std::size_t intervals,
                    std::span<const std::string_view> sample_by, const Sink& sink) {
  const Axis axis = WEIR_TRY(Axis::of(source.layout()));
  Sample sample(WEIR_TRY(fields_to_sample(source.layout(), sample_by)));
  const KeyRange range{options.start.key, options.end.key};
  Window window = WEIR_TRY(Window::open(source, std::move(options)));

  // Part 0 lies before the window, and the part after the last interval beyond it.
  std::size_t part = 0;
  Key edge = range.first;
  WEIR_TRY(window.read_all([&](Slice rest) -> Status {
    while (!rest.empty()) {
      const std::size_t end = part < intervals    ? rest.rows->lower_bound(edge)
                              : part == intervals ? rest.rows->upper_bound(edge)
                                                  : rest.end;
      if (end > rest.begin) {
        sample.add({rest.rows, rest.begin, std::min(end, rest.end)});
        rest.begin = std::min(end, rest.end);
      } else {
        WEIR_TRY(sample.finish(sink));
        if (++part <= intervals) edge = WEIR_TRY(axis.between(range, part, intervals));
      }
    }
    return {};
  }));
  return sample.finish(sink);
}

}  // namespace weir::query
