#include "client/retry.h"

#include <condition_variable>
#include <mutex>

#include "base/numbers.h"

namespace weir::client {

Status pause(Ticks duration, const std::stop_token& stop) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, stop, duration, [] { return false; });
  return stop.stop_requested() ? Status(Code::kUnavailable, "stopped") : Status();
}

Result<std::string> call_patiently(Client& client, const link::HttpRequest& request,
                                   const std::stop_token& stop) {
  using namespace std::chrono_literals;
  constexpr int kAttempts = 5;
  constexpr Ticks kLongestPause = 60s;
  Ticks backoff = 100ms;
  for (int attempt = 1;; ++attempt, backoff *= 2) {
    Result<link::HttpReply> reply = client.send(request, stop);
    if (reply.ok() && reply->ok()) return std::move(reply->body);
    const Status failure = reply.ok() ? failure_of(*reply) : reply.status();
    if (failure.code() != Code::kUnavailable || attempt == kAttempts) return failure;
    const auto asked = parse_integer<std::uint16_t>(reply.ok() ? reply->header("Retry-After") : "");
    WEIR_TRY(pause(std::clamp<Ticks>(asked.value_or(0) * 1s, backoff, kLongestPause), stop));
  }
}

Result<Json> call_patiently_for_json(Client& client, const link::HttpRequest& request,
                                     const std::stop_token& stop) {
  Json json = Json::parse(WEIR_TRY(call_patiently(client, request, stop)));
  WEIR_TRY(garbled(json.status()));
  return json;
}

Status garbled(const Status& reading) {
  if (reading.ok()) return {};
  return error(Code::kUnavailable, "the server's reply cannot be read: {}", reading.message());
}

}  // namespace weir::client
