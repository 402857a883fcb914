#include "link/nats_connection.h"

#include "base/crypto.h"
#include "base/numbers.h"
#include "base/text.h"

namespace weir::link {
namespace {

// Connecting cannot be interrupted, so a stop may wait this long for each server.
constexpr std::int64_t kNatsConnectMilliseconds = 5'000;
constexpr std::int64_t kNatsStepMilliseconds = 100;
// A server hangs up on a protocol line of more than 4,096 bytes.
constexpr std::size_t kNatsSubjectBytes = 3'500;

}  // namespace

Status check_nats_subject(std::string_view subject, bool allows_wildcards) {
  if (subject.size() > kNatsSubjectBytes)
    return invalid("a subject has at most {} bytes", kNatsSubjectBytes);
  if (std::ranges::any_of(subject, [](unsigned char c) { return c <= ' '; }))
    return invalid("a subject cannot hold spaces or control characters");
  if (subject.empty() || subject.starts_with('.') || subject.ends_with('.') ||
      subject.find("..") != subject.npos)
    return invalid("a subject cannot have an empty level");
  if (!allows_wildcards && subject.find_first_of("*>") != subject.npos)
    return invalid("a subject to publish to cannot hold * or >");
  return {};
}

std::string_view body_of(const NatsMessage& message) {
  return {natsMsg_GetData(message.get()),
          static_cast<std::size_t>(natsMsg_GetDataLength(message.get()))};
}

std::string_view header_of(const NatsMessage& message, const char* name) {
  const char* value = nullptr;
  return natsMsgHeader_Get(message.get(), name, &value) == NATS_OK ? value : "";
}

NatsConnection::NatsConnection(const Servers& servers)
    : servers_(servers.text()),
      timeout_(servers.timeout),
      inbox_prefix_(fmt::format("_INBOX.{}.", random_guid())) {}

Result<NatsConnection> NatsConnection::open(const NatsAccess& access) {
  NatsConnection connection(access.servers);
  WEIR_TRY(connection.connect(access));
  natsSubscription* inbox = nullptr;
  WEIR_TRY(connection.check(natsConnection_SubscribeSync(
      &inbox, connection.get(), (connection.inbox_prefix_ + "*").c_str())));
  connection.inbox_.reset(inbox);
  // Only what was asked for arrives, and the library would drop what is over its limits.
  WEIR_TRY(connection.check(natsSubscription_SetPendingLimits(inbox, -1, -1)));
  jsCtx* jetstream = nullptr;
  WEIR_TRY(connection.check(natsConnection_JetStream(&jetstream, connection.get(), nullptr)));
  connection.jetstream_.reset(jetstream);
  return connection;
}

Status NatsConnection::connect(const NatsAccess& access) {
  const Servers& servers = access.servers;
  natsOptions* options = nullptr;
  WEIR_TRY(check(natsOptions_Create(&options)));
  const Owned<natsOptions, natsOptions_Destroy> owner(options);
  WEIR_TRY(check(natsOptions_SetName(options, "weir")));
  WEIR_TRY(check(natsOptions_SetAllowReconnect(options, false)));
  WEIR_TRY(check(natsOptions_SetTimeout(options, kNatsConnectMilliseconds)));
  WEIR_TRY(check(natsOptions_SetWriteDeadline(options, timeout_.count())));
  WEIR_TRY(check(natsOptions_SetPingInterval(options, timeout_.count())));
  // The default prints to standard error. `next` reports what matters.
  WEIR_TRY(check(natsOptions_SetErrorHandler(
      options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr)));

  std::vector<std::string> urls;
  urls.reserve(servers.addresses.size());
  for (const Address& address : servers.addresses) urls.push_back("nats://" + address.text());
  std::vector<const char*> pointers(urls.size());
  std::ranges::transform(urls, pointers.begin(), [](const auto& url) { return url.c_str(); });
  WEIR_TRY(check(natsOptions_SetServers(options, pointers.data(), static_cast<int>(urls.size()))));

  if (!servers.username.empty()) {
    WEIR_TRY(check(
        natsOptions_SetUserInfo(options, servers.username.c_str(), servers.password.c_str())));
  }
  if (!access.token.empty()) WEIR_TRY(check(natsOptions_SetToken(options, access.token.c_str())));
  if (!access.credentials_file.empty()) {
    WEIR_TRY(check(natsOptions_SetUserCredentialsFromFiles(options, access.credentials_file.c_str(),
                                                           nullptr)));
  }
  if (const auto& tls = servers.tls) {
    WEIR_TRY(check(natsOptions_SetSecure(options, true)));
    WEIR_TRY(check(natsOptions_SkipServerVerification(options, !tls->verify)));
    if (!tls->ca_file.empty())
      WEIR_TRY(check(natsOptions_LoadCATrustedCertificates(options, tls->ca_file.c_str())));
    if (!tls->key_file.empty()) {
      WEIR_TRY(check(natsOptions_LoadCertificatesChain(options, tls->certificate_file.c_str(),
                                                       tls->key_file.c_str())));
    }
  }
  natsConnection* connection = nullptr;
  const natsStatus result = natsConnection_Connect(&connection, options);
  connection_.reset(connection);
  return check(result);
}

Status NatsConnection::failure(std::string_view reason) const {
  return error(Code::kUnavailable, "NATS at {}: {}", servers_, as_utf8(reason));
}

Status NatsConnection::check(natsStatus result) const {
  if (result == NATS_OK) return {};
  natsStatus latest = NATS_OK;
  const char* const detail = nats_GetLastError(&latest);
  std::string_view reason = detail != nullptr && latest == result ? detail : "";
  // It begins with a place in the library's source.
  if (const std::size_t end = reason.find("): "); end != reason.npos) reason.remove_prefix(end + 3);
  const Status status = failure(reason.empty() ? natsStatus_GetText(result) : reason);
  return result == NATS_MAX_PAYLOAD ? Status(Code::kTooLarge, std::string(status.message()))
                                    : status;
}

std::string NatsConnection::reply_subject(std::uint64_t number) const {
  return inbox_prefix_ + std::to_string(number);
}

std::optional<std::uint64_t> NatsConnection::number_of(const NatsMessage& reply) const {
  const std::string_view subject = natsMsg_GetSubject(reply.get());
  if (!subject.starts_with(inbox_prefix_)) return std::nullopt;
  return parse_integer<std::uint64_t>(subject.substr(inbox_prefix_.size()));
}

Result<NatsMessage> NatsConnection::next(const std::stop_token& stop) {
  const auto deadline = std::chrono::steady_clock::now() + timeout_;
  while (!stop.stop_requested() && std::chrono::steady_clock::now() < deadline) {
    natsMsg* message = nullptr;
    const natsStatus result =
        natsSubscription_NextMsg(&message, inbox_.get(), kNatsStepMilliseconds);
    if (result == NATS_OK) return NatsMessage(message);
    if (result == NATS_NO_RESPONDERS)
      return error(Code::kNotFound, "NATS at {}: the stream or consumer is gone", servers_);
    if (result != NATS_TIMEOUT) return check(result);
    // The library's own thread may still write to this text.
    const char* unsafe_text = nullptr;
    if (natsConnection_GetLastError(get(), &unsafe_text) == NATS_NOT_PERMITTED)
      return failure("the user lacks permission for the subject, or to subscribe to _INBOX.>");
  }
  return failure("no answer from JetStream in time");
}

}  // namespace weir::link
