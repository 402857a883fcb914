#include "push/shipper.h"

#include "base/text.h"
#include "link/link.h"

namespace weir::push {
namespace {

// A peer that hangs up on less than this has another reason than size.
constexpr std::size_t kHarmlessBytes = 16'000;
// After this many shipments, twice the size is tried again.
constexpr int kShipmentsToGrow = 500;

}  // namespace

Shipper::Shipper(const JobPlan& plan, const Workplace& workplace, Ledger& ledger)
    : plan_(plan),
      workplace_(workplace),
      ledger_(ledger),
      topic_(plan.destination.topic),
      pacer_(plan.delivery.records_per_second),
      messages_(plan.destination.in_flight),
      log_health_("the payload log of job " + quote(plan.name), {State::kOk}),
      records_(plan.delivery.most_records),
      bytes_(plan.delivery.most_bytes) {}

std::size_t Shipper::end_of_like_records(const Load& load, std::size_t begin, std::size_t end) {
  if (!load.lane || (!topic_.varies() && plan_.format->carries == nullptr)) return end;
  const std::string topic = topic_.of(load.parcel[begin].stream);
  while (begin < end && plan_.carries(load.parcel[begin]) &&
         topic_.of(load.parcel[begin].stream) == topic)
    ++begin;
  return begin;
}

std::size_t Shipper::cut(Payload& payload, const Load& load, Course course) {
  std::size_t end = load.parcel.size();
  if (const std::int64_t rate = plan_.delivery.records_per_second; rate > 0) {
    end = std::min(end, load.settled + static_cast<std::size_t>(rate));
  }
  const std::size_t most = records_ < plan_.delivery.most_records ? 1 : messages_.size();
  std::size_t count = 0;
  for (std::size_t next = load.settled; count < most && next < end; ++count) {
    const std::size_t alike = end_of_like_records(load, next, std::min(end, next + records_));
    if (alike == next) break;
    Message& message = messages_[count];
    message.body.clear();
    message.topic = topic_.of(load.parcel[next].stream);
    message.begin = next;
    message.end = next =
        payload.write({load.parcel, next, alike, bytes_, course == Course::kCatchUp}, message.body);
    // One that is too large travels alone, so that its fate is its own.
    if (message.body.size() > bytes_) return std::max<std::size_t>(count, 1);
  }
  return count;
}

Receipt Shipper::ship(Destination& destination, Load& load, Course course,
                      const std::stop_token& stop) {
  const std::span<const Message> messages(messages_.data(),
                                          cut(destination.payload(), load, course));
  if (messages.empty()) {
    return {0, ledger_.settle(load, 1,
                              fmt::format("the format {} cannot express it", plan_.format->name))};
  }
  if (const std::size_t size = messages[0].body.size(); plan_.delivery.parks_larger &&
                                                        messages[0].end == load.settled + 1 &&
                                                        size > plan_.delivery.most_bytes) {
    return {0, ledger_.settle(load, 1,
                              fmt::format("it takes {} bytes, and a message holds at most {}", size,
                                          plan_.delivery.most_bytes))};
  }
  pacer_.take(messages.back().end - load.settled, stop);
  if (stop.stop_requested()) return {};
  if (!plan_.delivery.payload_log.empty()) log_payload(messages.back().body.view());

  Receipt receipt = destination.send({load.parcel, messages, course}, stop);
  const std::size_t confirmed = receipt.confirmed;
  receipt.confirmed = confirmed == 0 ? 0 : messages[confirmed - 1].end - load.settled;
  if (confirmed > 0) {
    hang_ups_ = 0;
    if (Status saved = ledger_.settle(load, receipt.confirmed); !saved.ok())
      return {receipt.confirmed, saved};
  }
  if (!receipt.status.ok()) {
    receipt.status = handle_failure(destination, load, messages[confirmed], receipt.status, stop);
    return receipt;
  }
  records_ = std::min(2 * records_, plan_.delivery.most_records);
  if (++shipments_since_shrinking_ % kShipmentsToGrow == 0)
    bytes_ = std::min(2 * bytes_, plan_.delivery.most_bytes);
  return receipt;
}

Status Shipper::handle_failure(Destination& destination, Load& load, const Message& message,
                               Status failure, const std::stop_token& stop) {
  const std::size_t records = message.end - message.begin;
  const std::size_t bytes = message.body.size();
  // Many peers have no other way to refuse a size. One that still answers is not simply down.
  if (link::is_hang_up(failure) && bytes > kHarmlessBytes &&
      ++hang_ups_ > std::max<std::int64_t>(1, plan_.delivery.most_retries) &&
      destination.test(stop).ok()) {
    failure = error(Code::kTooLarge, "the destination keeps hanging up on its {} bytes", bytes);
  }
  const Code code = failure.code();
  if (code != Code::kInvalid && code != Code::kTooLarge && code != Code::kStale) return failure;
  if (!ledger_.is_next(load)) return {};
  if (records == 1) {
    hang_ups_ = 0;
    // If more is refused, it is likely to be next.
    if (code == Code::kInvalid) records_ = 1;
    return ledger_.settle(load, 1, std::string(failure.message()));
  }
  if (code == Code::kTooLarge) {
    bytes_ = bytes / 2;
    shipments_since_shrinking_ = 0;
  } else {
    records_ = records / 2;
  }
  return {};
}

void Shipper::log_payload(std::string_view body) {
  const auto replace = [&]() -> Status {
    const std::string partial = plan_.delivery.payload_log + ".new";
    WEIR_TRY(WEIR_TRY(workplace_.files.create(partial))->write(0, body));
    return workplace_.files.rename(partial, plan_.delivery.payload_log);
  };
  const Status written = replace();
  log_health_.set({written.ok() ? State::kOk : State::kDown, std::string(written.message())});
}

}  // namespace weir::push
