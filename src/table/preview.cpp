#include "table/preview.h"

namespace weir::table {

Status listen(const TablePlan& plan, const Listening& listening,
              const std::function<Status(std::span<const Delivery>)>& take) {
  if (!plan.subscription) return invalid("the table has no subscription; give a sample");
  const auto receiver =
      WEIR_TRY(plan.subscription->open({.is_preview = true, .space = listening.space}, {}));
  const auto start = std::chrono::steady_clock::now();
  std::vector<Delivery> arrived;
  for (std::size_t left = listening.count == 0 ? SIZE_MAX : listening.count;
       left > 0 &&
       std::chrono::floor<Ticks>(std::chrono::steady_clock::now() - start) < listening.wait;
       left -= arrived.size()) {
    arrived.clear();
    WEIR_TRY(receiver->receive(arrived, std::chrono::milliseconds(100)));
    WEIR_TRY(receiver->acknowledge());
    arrived.resize(std::min(arrived.size(), left));
    if (receiver->is_granted() || !arrived.empty()) WEIR_TRY(take(arrived));
  }
  return {};
}

Result<std::vector<Delivery>> gather_samples(const TablePlan& plan, const Listening& listening) {
  std::vector<Delivery> samples;
  std::size_t bytes = 0;
  WEIR_TRY(listen(plan, listening, [&](std::span<const Delivery> arrived) {
    for (const Delivery& delivery : arrived) {
      if (bytes < link::Receiver::kBatchBytes) samples.push_back(delivery);
      bytes += delivery.body.size();
    }
    return Status();
  }));
  if (samples.empty()) return invalid("no message came in {}", format_duration(listening.wait));
  return samples;
}

}  // namespace weir::table
