#pragma once

#include <memory>
#include <string>
#include <vector>

namespace prometheus {
struct MetricFamily;
}

namespace weir::api {

// The figures of one scrape.
class Metrics {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  Metrics();
  ~Metrics();

  // A name that ends in _total is a counter, and any other a gauge. It gets the prefix weir_.
  void add(std::string_view name, std::string_view help, const Labels& labels, double value);

  // In Prometheus's text format.
  std::string text() const;

 private:
  std::unique_ptr<std::vector<prometheus::MetricFamily>> families_;
};

}  // namespace weir::api
