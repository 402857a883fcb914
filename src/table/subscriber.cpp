#include "table/subscriber.h"

#include <fstream>

#include "base/logging.h"
#include "base/text.h"

namespace weir::table {
namespace {

using namespace std::chrono_literals;

constexpr auto kSubscriberStep = 100ms;

std::int64_t available_memory() {
  std::ifstream figures("/proc/meminfo");
  for (std::string word; figures >> word;) {
    if (std::int64_t kibibytes = 0; word == "MemAvailable:" && figures >> kibibytes)
      return kibibytes * 1024;
  }
  return INT64_MAX;
}

std::string lasting_name_of(const Table& table) {
  const std::uint64_t log_id = table.space().commits(Principal::hub())->end().log_id;
  constexpr std::size_t kLongestPart = 100;
  const std::string name = fold_case(table.plan().name);
  std::string part = name.substr(0, kLongestPart);
  std::ranges::replace_if(part, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); }, '-');
  return fmt::format("weir.{}.{:012x}", part, hash_bytes(name, log_id) >> 16);
}

}  // namespace

void end_subscription(const Table& table, const Table* successor) {
  const std::optional<SubscriptionPlan>& plan = table.plan().subscription;
  if (!plan || !plan->end) return;
  // Whatever its address, which may be another spelling of the same broker's.
  if (successor != nullptr && successor->plan().subscription &&
      successor->plan().subscription->identity == plan->identity) {
    return;
  }
  if (const Status ended = plan->end({lasting_name_of(table)}); !ended.ok()) {
    warn("the old subscription of table {} is still at its broker, and goes on queueing: {}",
         quote(table.plan().name), ended.message());
  }
}

Subscriber::Subscriber(Table& table)
    : table_(table),
      plan_(*table.plan().subscription),
      health_("table " + quote(table.plan().name)),
      backoff_(200ms, 5s),
      reader_(table.plan()),
      records_(table.plan().columns, table.plan().decimal_mark),
      worker_("table", [this](const std::stop_token& stop) { return step(stop); }) {}

bool Subscriber::is_wanted() const {
  if (plan_.is_persistent) return true;
  const auto unseen = std::chrono::steady_clock::now() - table_.last_look();
  return unseen < plan_.idle_timeout &&
         (unseen < 1s || available_memory() >= plan_.min_free_memory);
}

Status Subscriber::connect(const std::stop_token& stop) {
  Opening opening{.space = &table_.space()};
  const TablePlan& plan = table_.plan();
  if (plan.ids.size() == 1 && !plan.time_id && plan.columns[plan.ids[0]].path == "stream")
    opening.keep_only = std::bind_front(&Table::keep_only, &table_);
  if (plan_.is_persistent) opening.lasting_name = lasting_name_of(table_);
  receiver_ = WEIR_TRY(plan_.open(opening, stop));
  return {};
}

Status Subscriber::store(std::span<const Delivery> deliveries) {
  records_.truncate(0);
  std::vector<Rejection> bad;
  for (const Delivery& delivery : deliveries) {
    const Message message{delivery.body, delivery.topic};
    const Time arrival = table_.next_arrival();
    const Status status =
        delivery.fault.ok() ? reader_.read(message, arrival, records_) : delivery.fault;
    if (status.code() == Code::kTooLarge && deliveries.size() > 1) return status;
    if (!status.ok()) bad.push_back(Rejection::of(message, status, arrival));
  }
  const Status applied = table_.apply(records_, deliveries.size() - bad.size());
  if (applied.code() == Code::kTooLarge && deliveries.size() == 1) {
    bad.push_back(
        Rejection::of({deliveries[0].body, deliveries[0].topic}, applied, table_.clock().now()));
  } else {
    WEIR_TRY(applied);
  }
  std::ranges::move(bad, std::back_inserter(rejections_));
  return {};
}

// What does not fit together is stored one by one, as far as it goes.
Status Subscriber::store_waiting() {
  Status status = waiting_.empty() ? Status() : store(waiting_);
  auto done = status.ok() ? waiting_.end() : waiting_.begin();
  if (status.code() == Code::kConflict || status.code() == Code::kTooLarge) {
    while (done != waiting_.end() && (status = store({&*done, 1})).ok()) ++done;
  }
  waiting_.erase(waiting_.begin(), done);
  WEIR_TRY(table_.rejections().add(rejections_));
  rejections_.clear();
  return status;
}

Ticks Subscriber::step(const std::stop_token& stop) {
  if (!is_wanted()) {
    if (health_.get().state != State::kInactive) {
      receiver_.reset();
      waiting_.clear();
      table_.unload();
      health_.set({State::kInactive, "nobody is looking; the next look subscribes again"});
    }
    return kSubscriberStep;
  }
  const auto fail = [&](const Status& failure) {
    if (!stop.stop_requested()) health_.set({State::kDown, as_utf8(failure.message())});
    return backoff_.next();
  };
  const auto disconnect = [&](const Status& failure) {
    receiver_.reset();
    waiting_.clear();
    return fail(failure);
  };
  // While the table cannot take what has come, that is kept and no more is taken.
  if (waiting_.empty() && rejections_.empty()) {
    Status status = receiver_ ? Status() : connect(stop);
    if (status.ok()) status = receiver_->receive(waiting_, kSubscriberStep);
    if (!status.ok()) return disconnect(status);
  }
  if (const Status stored = store_waiting(); !stored.ok()) return fail(stored);
  if (!receiver_) return {};
  if (const Status status = receiver_->acknowledge(); !status.ok()) return disconnect(status);
  if (receiver_->is_granted()) {
    health_.set({State::kOk});
    backoff_.reset();
  }
  return {};
}

}  // namespace weir::table
