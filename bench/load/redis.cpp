#include "load/redis.h"

#include <fmt/format.h>
#include <hiredis/hiredis.h>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <memory>
#include <span>
#include <stdexcept>

namespace weir::load {
namespace {

constexpr const char* kKey = "weir-load";
constexpr std::size_t kPipelineDepth = 5'000;
constexpr int kEntriesPerPage = 10'000;
constexpr timeval kTimeout{.tv_sec = 300, .tv_usec = 0};

using Reply = std::unique_ptr<redisReply, decltype(&freeReplyObject)>;

class Connection {
 public:
  explicit Connection(const RedisAddress& address)
      : context_(redisConnectWithTimeout(address.host.c_str(), address.port, kTimeout), redisFree) {
    if (!context_) throw std::bad_alloc();
    if (context_->err != 0 || redisSetTimeout(context_.get(), kTimeout) != REDIS_OK) fail();
  }

  template <typename... Arguments>
  void queue(const char* format, Arguments... arguments) {
    if (redisAppendCommand(context_.get(), format, arguments...) != REDIS_OK) fail();
  }

  // Sends what is queued and returns the oldest reply not yet taken.
  Reply receive() {
    void* received = nullptr;
    if (redisGetReply(context_.get(), &received) != REDIS_OK) fail();
    Reply reply(static_cast<redisReply*>(received), freeReplyObject);
    if (reply->type == REDIS_REPLY_ERROR) {
      throw std::runtime_error(fmt::format("Redis: {}", reply->str));
    }
    return reply;
  }

 private:
  [[noreturn]] void fail() const {
    throw std::runtime_error(fmt::format("Redis: {}", context_->errstr));
  }

  std::unique_ptr<redisContext, decltype(&redisFree)> context_;
};

std::span<redisReply*> elements(const redisReply* reply, std::size_t expected) {
  if (reply->elements != expected) throw std::runtime_error("Redis: an entry has other fields");
  return {reply->element, reply->elements};
}

std::string_view text(const redisReply* reply) { return {reply->str, reply->len}; }

template <typename Number>
Number number(const redisReply* reply) {
  Number result{};
  const auto [end, error] = std::from_chars(reply->str, reply->str + reply->len, result);
  if (error != std::errc() || end != reply->str + reply->len) {
    throw std::runtime_error(fmt::format("Redis: '{}' is not a number", text(reply)));
  }
  return result;
}

}  // namespace

void write_redis_stream(const RedisAddress& address, const Workload& workload) {
  Connection redis(address);
  for (std::size_t begin = 0; begin < workload.events(); begin += kPipelineDepth) {
    const std::size_t end = std::min(begin + kPipelineDepth, workload.events());
    for (std::size_t event = begin; event < end; ++event) {
      redis.queue("XADD %s * id %s time %s value %s", kKey, workload.stream_id(event).c_str(),
                  fmt::to_string(workload.time(event).time_since_epoch().count()).c_str(),
                  fmt::to_string(workload.value(event)).c_str());
    }
    for (std::size_t event = begin; event < end; ++event) redis.receive();
  }
}

void read_redis_stream(const RedisAddress& address, Audit& audit) {
  Connection redis(address);
  std::string start = "-";
  while (true) {
    redis.queue("XRANGE %s %s + COUNT %d", kKey, start.c_str(), kEntriesPerPage);
    const Reply page = redis.receive();
    if (page->elements == 0) return;
    const std::span entries(page->element, page->elements);
    for (const redisReply* entry : entries) {
      const auto fields = elements(elements(entry, 2)[1], 6);  // Names and values alternate.
      audit.check(text(fields[1]), Time(std::chrono::nanoseconds(number<std::int64_t>(fields[3]))),
                  number<double>(fields[5]));
    }
    start = fmt::format("({}", text(entries.back()->element[0]));
  }
}

}  // namespace weir::load
