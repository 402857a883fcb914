#include "cli/drill.h"

#include <atomic>
#include <csignal>

#include "api/http/server.h"
#include "base/limits.h"
#include "base/worker.h"
#include "cli/scratch_hub.h"

namespace weir::cli {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr std::int64_t kDrillStreams = 100;
constexpr std::int64_t kWritesPerSecond = 50;
constexpr std::int64_t kMostDrillValues = 100'000'000;
constexpr auto kDrainPatience = 30s;

constexpr std::string_view kDrillConfig = R"([[job]]
name = "drill"
push_interval = "100ms"
retry_delay = "100ms"
old_data_interval = "200ms"
[job.destination]
type = "http"
url = "http://{}/records"
)";

std::atomic<bool> drill_interrupted = false;

struct DrillOptions {
  double seconds = 6;
  std::int64_t rate = 20'000;
};

// The far end of the link. Every value of the drill is a different number, by which it counts.
class DrillReceiver {
 public:
  Status connect() {
    server_ = WEIR_TRY(api::HttpServer::listen(address_));
    address_ = server_->address();
    server_->start(std::nullopt, [this](api::Exchange& exchange) {
      exchange.set_status(receive(exchange).ok() ? 204 : 503);
    });
    return {};
  }
  void cut() { server_.reset(); }
  const Address& address() const { return address_; }

  // How often each value has arrived.
  std::vector<std::uint32_t> arrivals() {
    const std::lock_guard lock(mutex_);
    return arrivals_;
  }
  std::size_t received() const { return received_; }

 private:
  Status receive(api::Exchange& exchange) {
    const Json records = Json::parse(WEIR_TRY(exchange.read_body(limits::kBodyBytes)));
    const std::lock_guard lock(mutex_);
    for (const Json& record : records.items()) {
      const std::int64_t value = record["value"].integer();
      if (value < 0 || value >= 2 * kMostDrillValues)
        return invalid("this is no value of the drill");
      arrivals_.resize(std::max<std::size_t>(arrivals_.size(), value + 1));
      ++arrivals_[value];
      ++received_;
    }
    return records.status();
  }

  Address address_{"127.0.0.1", 0};
  std::mutex mutex_;
  std::vector<std::uint32_t> arrivals_;
  std::atomic<std::size_t> received_ = 0;
  std::unique_ptr<api::HttpServer> server_;
};

// Writes numbered values at a steady rate, and notes which of them the hub acknowledged.
class DrillLoad {
 public:
  DrillLoad(const client::Account& account, std::int64_t rate)
      : client_(account), per_write_(std::max<std::int64_t>(1, rate / kWritesPerSecond)) {
    worker_.emplace("drill", [this](const std::stop_token& /*stop*/) { return write(); });
  }

  const std::vector<bool>& finish() {
    worker_.reset();
    return acknowledged_;
  }

 private:
  Ticks write() {
    const auto due = steady_clock::now() + Ticks(1s) / kWritesPerSecond;
    std::string lines;
    const std::int64_t first = std::ssize(acknowledged_);
    for (std::int64_t value = first; value < first + per_write_; ++value) {
      lines += fmt::format("drill,n={} value={}i {}000000\n", value % kDrillStreams, value, value);
    }
    acknowledged_.resize(first + per_write_, client_.call({"POST", "/write", {}, lines}).ok());
    return std::chrono::ceil<Ticks>(due - steady_clock::now());
  }

  client::Client client_;
  const std::int64_t per_write_;
  std::vector<bool> acknowledged_;
  std::optional<Worker> worker_;
};

Status drill_pause(Ticks length) {
  for (const auto end = steady_clock::now() + length;
       steady_clock::now() < end && !drill_interrupted;) {
    std::this_thread::sleep_for(10ms);
  }
  return drill_interrupted ? Status(Code::kUnavailable, "the drill was interrupted") : Status();
}

Status cause_faults(ScratchHub& hub, DrillReceiver& receiver, Ticks length) {
  const auto then = [&](std::string_view what) {
    Status paused = drill_pause(length / 5);
    if (paused.ok()) fmt::print("{}\n", what);
    std::fflush(stdout);
    return paused;
  };
  WEIR_TRY(then("Cutting the link."));
  receiver.cut();
  WEIR_TRY(then("Killing the hub while a backlog waits, and starting it again."));
  hub.kill();
  WEIR_TRY(hub.start());
  WEIR_TRY(then("Restoring the link."));
  WEIR_TRY(receiver.connect());
  WEIR_TRY(then("Killing the hub while it sends, and starting it again."));
  hub.kill();
  WEIR_TRY(hub.start());
  return then("Ending the load, and waiting for the rest.");
}

// Gives up once nothing has arrived for a while; what is missing then counts as lost.
Status await_drained(const ScratchHub& hub, const DrillReceiver& receiver) {
  client::Client client(hub.account());
  std::size_t received = 0;
  for (auto deadline = steady_clock::now() + kDrainPatience; steady_clock::now() < deadline;) {
    if (WEIR_TRY(client.call_for_json("GET", "/weir/v1/jobs/drill"))["waiting"].integer() == 0)
      break;
    WEIR_TRY(drill_pause(50ms));
    if (std::exchange(received, receiver.received()) != receiver.received())
      deadline = steady_clock::now() + kDrainPatience;
  }
  return {};
}

Status report_drill(const std::vector<bool>& acknowledged, std::vector<std::uint32_t> arrivals) {
  arrivals.resize(acknowledged.size());
  std::size_t collected = 0;
  std::size_t delivered = 0;
  std::size_t repeated = 0;
  for (std::size_t value = 0; value < acknowledged.size(); ++value) {
    if (!acknowledged[value]) continue;
    ++collected;
    if (arrivals[value] == 0) continue;
    ++delivered;
    repeated += arrivals[value] - 1;
  }
  fmt::print(
      "\ncollected {:10}  acknowledged by the hub\ndelivered {:10}  counted at the receiver\n"
      "repeated  {:10}  arrived more than once\nlost      {:10}\n",
      collected, delivered, repeated, collected - delivered);
  if (collected == 0)
    return {Code::kUnavailable, "the hub acknowledged nothing, so the drill shows nothing"};
  return collected == delivered ? Status() : Status(Code::kGone, "acknowledged values were lost");
}

Status run_drill(const DrillOptions& options) {
  if (!(options.seconds >= 1) || options.rate < 1 ||
      options.seconds * static_cast<double>(options.rate) > kMostDrillValues) {
    return invalid("--seconds and --rate must be at least 1, and make at most {} values",
                   kMostDrillValues);
  }
  std::signal(SIGPIPE, SIG_IGN);
  for (const int signal : {SIGINT, SIGTERM})
    std::signal(signal, [](int) { drill_interrupted = true; });

  DrillReceiver receiver;
  WEIR_TRY(receiver.connect());
  const auto hub =
      WEIR_TRY(ScratchHub::create(fmt::format(kDrillConfig, receiver.address().text())));
  WEIR_TRY(hub->start());
  fmt::print(
      "Writing {} values a second to a scratch hub, which pushes them to a local receiver.\n",
      options.rate);
  DrillLoad load(hub->account(), options.rate);
  WEIR_TRY(cause_faults(*hub, receiver,
                        std::chrono::ceil<Ticks>(std::chrono::duration<double>(options.seconds))));
  const std::vector<bool>& acknowledged = load.finish();
  WEIR_TRY(await_drained(*hub, receiver));
  return report_drill(acknowledged, receiver.arrivals());
}

}  // namespace

void add_drill_command(const Command& weir) {
  auto& options = weir.keep<DrillOptions>();
  weir.add("drill", "Cut the link and kill a scratch hub under load, and count what arrives",
           "weir drill --seconds 30")
      .option("--seconds N", options.seconds, "How long the load lasts; default 6")
      .option("--rate N", options.rate, "Values in a second; default 20000")
      .run([&options] { return run_drill(options); });
}

}  // namespace weir::cli
