#include <map>

#include "base/text.h"
#include "link/nats_connection.h"

namespace weir::link {
namespace {

using std::chrono::nanoseconds;

// How soon what a dead receiver held comes again. A live one that takes longer comes to no harm.
constexpr nanoseconds kNatsAckWait = std::chrono::seconds(2);
constexpr nanoseconds kNatsPassingLife = std::chrono::seconds(30);
// Beyond its payload: the subjects.
constexpr std::int64_t kNatsMessageOverhead = 16'384;

// A server sends unacknowledged messages again only after a while, and newer ones meanwhile, which
// would let an old value overwrite a new one. So at first all are held back, until none that the
// server counts as unacknowledged is missing. From then on the connection keeps them in order.
class NatsReceiver final : public Receiver {
 public:
  NatsReceiver(NatsConnection connection, NatsSource source)
      : connection_(std::move(connection)),
        source_(std::move(source)),
        is_durable_(!source_.consumer.empty()),
        is_in_order_(!is_durable_) {}

  Status subscribe() {
    jsConsumerConfig config;
    jsConsumerConfig_Init(&config);
    if (!source_.subject.empty()) config.FilterSubject = source_.subject.c_str();
    if (is_durable_) {
      config.Durable = source_.consumer.c_str();
      config.DeliverPolicy = js_DeliverAll;
      config.AckPolicy = js_AckExplicit;
      config.AckWait = kNatsAckWait.count();
      config.MaxAckPending = source_.prefetch;
    } else {
      config.DeliverPolicy = js_DeliverNew;
      config.AckPolicy = js_AckNone;
      config.InactiveThreshold = kNatsPassingLife.count();
    }
    jsConsumerInfo* info = nullptr;
    jsErrCode code{};
    const natsStatus result = js_AddConsumer(&info, connection_.jetstream(), source_.stream.c_str(),
                                             &config, nullptr, &code);
    const Owned<jsConsumerInfo, jsConsumerInfo_Destroy> owner(info);
    if (code == JSConsumerPullRequiresAckErr || code == JSConsumerWQRequiresExplicitAckErr) {
      return invalid(
          "stream {} is a work queue, where to read is to take; only a persistent subscription "
          "may, and no preview",
          quote(source_.stream));
    }
    WEIR_TRY(connection_.check(result).with_context("stream " + quote(source_.stream)));
    source_.consumer = info->Name;
    last_delivery_ = info->Delivered.Consumer;
    return {};
  }

  Status receive(std::vector<Delivery>& out, std::chrono::milliseconds wait) override {
    if (held_.empty() || !is_in_order_) WEIR_TRY(pull(wait));
    if (!is_in_order_) is_in_order_ = held_.size() >= WEIR_TRY(count_unacknowledged());
    for (std::size_t bytes = 0; is_in_order_ && !held_.empty() && bytes < kBatchBytes;) {
      auto oldest = held_.extract(held_.begin());
      const NatsMessage& message = oldest.mapped();
      if (oldest.key() > last_given_) {
        out.push_back({std::string(body_of(message)), as_utf8(natsMsg_GetSubject(message.get()))});
        bytes += out.back().body.size();
        last_given_ = oldest.key();
      }
      if (is_durable_) owed_.emplace_back(natsMsg_GetReply(message.get()));
    }
    return {};
  }

  Status acknowledge() override {
    if (owed_.empty()) return {};
    for (const std::string& subject : std::span(owed_).first(owed_.size() - 1)) {
      WEIR_TRY(connection_.check(
          natsConnection_PublishString(connection_.get(), subject.c_str(), "+ACK")));
    }
    // Once the last is answered, the server has room for a full batch again.
    WEIR_TRY(request(owed_.back(), "+ACK"));
    owed_.clear();
    while (WEIR_TRY(next_answer()) == nullptr) continue;
    return {};
  }

 private:
  Status request(const std::string& subject, const std::string& body) {
    return connection_.check(natsConnection_PublishRequestString(
        connection_.get(), subject.c_str(), connection_.reply_subject(++request_).c_str(),
        body.c_str()));
  }

  // Takes one message from the inbox. Null unless it is the answer to the latest request.
  Result<NatsMessage> next_answer() {
    NatsMessage message = WEIR_TRY(connection_.next());
    if (natsMsg_GetReply(message.get()) == nullptr)
      return connection_.number_of(message) == request_ ? std::move(message) : nullptr;
    jsMsgMetaData* place = nullptr;
    WEIR_TRY(connection_.check(natsMsg_GetMetaData(&place, message.get())));
    const Owned<jsMsgMetaData, jsMsgMetaData_Destroy> owner(place);
    const std::uint64_t before = std::exchange(last_delivery_, place->Sequence.Consumer);
    if (is_in_order_ && last_delivery_ != before + 1)
      return connection_.failure("a message went astray, or another program reads the consumer");
    held_[place->Sequence.Stream] = std::move(message);
    ++arrivals_;
    return NatsMessage();
  }

  // The library's own fetch can end before the server has, and hides why a pull was ended.
  Status pull(std::chrono::milliseconds wait) {
    const std::int64_t bytes = std::max<std::int64_t>(
        kBatchBytes, natsConnection_GetMaxPayload(connection_.get()) + kNatsMessageOverhead);
    WEIR_TRY(
        request(fmt::format("$JS.API.CONSUMER.MSG.NEXT.{}.{}", source_.stream, source_.consumer),
                fmt::format(R"({{"batch":{},"max_bytes":{},"no_wait":true,"expires":{}}})",
                            source_.prefetch, bytes, nanoseconds(wait).count())));
    for (arrivals_ = 0; arrivals_ < source_.prefetch;) {
      const NatsMessage end = WEIR_TRY(next_answer());
      if (!end) continue;
      const std::string_view status = header_of(end, "Status");
      const std::string_view reason = header_of(end, "Description");
      if (status == "404" || status == "408" || arrivals_ > 0) break;
      return connection_.failure(reason.empty() ? "the consumer is gone" : reason);
    }
    return {};
  }

  Result<std::size_t> count_unacknowledged() {
    jsConsumerInfo* info = nullptr;
    WEIR_TRY(
        connection_.check(js_GetConsumerInfo(&info, connection_.jetstream(), source_.stream.c_str(),
                                             source_.consumer.c_str(), nullptr, nullptr)));
    const Owned<jsConsumerInfo, jsConsumerInfo_Destroy> owner(info);
    return static_cast<std::size_t>(info->NumAckPending);
  }

  NatsConnection connection_;
  NatsSource source_;
  const bool is_durable_;
  bool is_in_order_;
  std::map<std::uint64_t, NatsMessage> held_;  // By their number in the stream.
  std::uint64_t last_given_ = 0;               // Likewise.
  std::uint64_t last_delivery_ = 0;            // The consumer's count, which includes repeats.
  std::vector<std::string> owed_;              // Subjects to acknowledge to.
  std::uint64_t request_ = 0;
  std::int64_t arrivals_ = 0;  // In this pull.
};

}  // namespace

Result<std::unique_ptr<Receiver>> open_nats_receiver(const NatsAccess& access,
                                                     const NatsSource& source) {
  auto receiver = std::make_unique<NatsReceiver>(WEIR_TRY(NatsConnection::open(access)), source);
  WEIR_TRY(receiver->subscribe());
  return receiver;
}

Status delete_nats_consumer(const NatsAccess& access, const NatsSource& source) {
  const NatsConnection connection = WEIR_TRY(NatsConnection::open(access));
  const natsStatus result = js_DeleteConsumer(connection.jetstream(), source.stream.c_str(),
                                              source.consumer.c_str(), nullptr, nullptr);
  return result == NATS_NOT_FOUND ? Status() : connection.check(result);
}

}  // namespace weir::link
