#include <simdjson.h>

#include "base/text.h"
#include "link/nats_connection.h"

namespace weir::link {
namespace {

class NatsPublisher final : public Publisher {
 public:
  explicit NatsPublisher(NatsConnection connection) : connection_(std::move(connection)) {}

  bool is_connected() override { return !natsConnection_IsClosed(connection_.get()); }

  std::vector<Status> publish(std::span<const Publication> messages,
                              const std::stop_token& stop) override {
    const std::uint64_t first = std::exchange(next_number_, next_number_ + messages.size());
    std::vector<Status> outcomes;
    std::vector<bool> is_awaited;
    for (const Publication& message : messages) {
      outcomes.push_back(send(message, first + outcomes.size()));
      is_awaited.push_back(outcomes.back().ok());
    }
    Status broken;
    for (auto left = std::ranges::count(is_awaited, true); left > 0 && broken.ok(); --left) {
      const Result<NatsMessage> reply = connection_.next(stop);
      if (!reply.ok()) {
        if (reply.status().code() != Code::kNotFound) broken = reply.status();
        continue;
      }
      const std::uint64_t index = connection_.number_of(*reply).value_or(0) - first;
      if (index < messages.size() && is_awaited[index]) {
        outcomes[index] = read_reply(*reply, messages[index].key);
        is_awaited[index] = false;
      } else {
        ++left;
      }
    }
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (is_awaited[i]) outcomes[i] = broken.ok() ? no_stream(messages[i].key) : broken;
    }
    return outcomes;
  }

 private:
  Status send(const Publication& publication, std::uint64_t number) {
    WEIR_TRY(check_nats_subject(publication.key, false));
    natsMsg* message = nullptr;
    WEIR_TRY(connection_.check(natsMsg_Create(
        &message, std::string(publication.key).c_str(), connection_.reply_subject(number).c_str(),
        publication.body.data(), static_cast<int>(publication.body.size()))));
    const NatsMessage owner(message);
    WEIR_TRY(connection_.check(natsMsgHeader_Set(message, "Nats-Msg-Id", publication.id.c_str())));
    return connection_.check(natsConnection_PublishMsg(connection_.get(), message));
  }

  Status read_reply(const NatsMessage& reply, std::string_view subject) {
    const std::string_view body = body_of(reply);
    const auto answer = parser_.parse(simdjson::padded_string(body));
    if (std::string_view reason; answer["error"]["description"].get(reason) == simdjson::SUCCESS) {
      std::int64_t code = 0;
      const bool is_too_large = answer["error"]["err_code"].get(code) == simdjson::SUCCESS &&
                                code == JSStreamMessageExceedsMaximumErr;
      return error(is_too_large ? Code::kTooLarge : Code::kUnavailable,
                   "the NATS stream for {} says: {}", quote(subject), reason);
    }
    if (answer["stream"].is_string() && answer["seq"].is_uint64()) return {};
    return no_stream(subject);
  }

  Status no_stream(std::string_view subject) const {
    return connection_.failure(fmt::format("no stream takes the subject {}", quote(subject)));
  }

  NatsConnection connection_;
  simdjson::dom::parser parser_;
  std::uint64_t next_number_ = 1;
};

}  // namespace

Result<std::unique_ptr<Publisher>> open_nats_publisher(const NatsAccess& access) {
  return std::make_unique<NatsPublisher>(WEIR_TRY(NatsConnection::open(access)));
}

}  // namespace weir::link
