#include "api/weir/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <algorithm>

namespace weir::api {

Metrics::Metrics() : families_(std::make_unique<std::vector<prometheus::MetricFamily>>()) {}
Metrics::~Metrics() = default;

void Metrics::add(std::string_view name, std::string_view help, const Labels& labels,
                  double value) {
  using prometheus::MetricType;
  const std::string full_name = "weir_" + std::string(name);
  auto family = std::ranges::find(*families_, full_name, &prometheus::MetricFamily::name);
  if (family == families_->end()) {
    const MetricType type = name.ends_with("_total") ? MetricType::Counter : MetricType::Gauge;
    family = families_->insert(family, {full_name, std::string(help), type});
  }
  prometheus::ClientMetric& metric = family->metric.emplace_back();
  for (const auto& [label, text] : labels) metric.label.push_back({label, text});
  metric.counter.value = metric.gauge.value = value;
}

std::string Metrics::text() const { return prometheus::TextSerializer().Serialize(*families_); }

}  // namespace weir::api
