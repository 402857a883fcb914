#include "collect/opcua/session.h"

#include <open62541/client_config_default.h>
#include <open62541/plugin/pki_default.h>

#include "base/text.h"
#include "collect/opcua/certificate_folder.h"
#include "collect/opcua/data_value.h"
#include "collect/opcua/endpoint.h"

namespace weir::collect::opcua {
namespace {

using namespace std::chrono_literals;

// How long the server keeps the session, and what it has queued, through a break.
constexpr UA_UInt32 kSessionTimeoutMs = 60'000;
constexpr Ticks kExpiryNotice = std::chrono::days(60);
constexpr std::size_t kMostPerCall = 1000;

bool asks_for_less(UA_StatusCode code) {
  return code == UA_STATUSCODE_BADTOOMANYOPERATIONS || code == UA_STATUSCODE_BADRESPONSETOOLARGE ||
         code == UA_STATUSCODE_BADREQUESTTOOLARGE ||
         code == UA_STATUSCODE_BADENCODINGLIMITSEXCEEDED;
}

void assign(UA_String& target, std::string_view text) {
  const UA_String source = borrow(text);
  UA_clear(&target, type_of<UA_String>());
  UA_copy(&source, &target, type_of<UA_String>());
}

}  // namespace

Result<bool> Session::connect(const Site& site, const std::stop_token& stop) {
  auto offers = WEIR_TRY(discover(login_, stop));
  const UA_EndpointDescription endpoint = WEIR_TRY(choose_endpoint(login_, *offers));
  WEIR_TRY(secure(site, endpoint));
  if (const UA_StatusCode opened = channel_->open(endpoint, stop); is_bad(opened)) {
    return refusal(opened);
  }
  Owned<UA_NodeId> token;
  Owned<UA_String> nonce;
  UA_Client_getSessionAuthenticationToken(channel_->client(), &*token, &*nonce);
  const bool is_resumed = UA_NodeId_equal(&*token, &*token_);
  if (!is_resumed) WEIR_TRY(read_limits(stop));
  checked_at_.reset();
  WEIR_TRY(check_server(stop));
  token_ = std::move(token);
  return is_resumed;
}

Status Session::secure(const Site& site, const UA_EndpointDescription& endpoint) {
  const bool is_secure = login_.security != Login::Security::kNone;
  std::string terms(view_of(endpoint.securityPolicyUri));
  terms += view_of(endpoint.serverCertificate);
  std::optional<Identity> own;
  std::optional<Identity> user;
  // Even without security, a password or user certificate needs the library's policies.
  if (is_secure || login_.username || login_.user) {
    const CertificateFolder folder(site.files, site.data_folder);
    own = WEIR_TRY(login_.application ? login_.application->load() : folder.identity());
    terms += own->certificate.der();
    own_certificate_file_ =
        login_.application ? login_.application->certificate : folder.public_file();
  }
  if (login_.user) {
    user = WEIR_TRY(login_.user->load());
    terms += user->certificate.der();
  }
  if (is_secure) {
    own_certificate_ = own->certificate;
    server_certificate_ = WEIR_TRY(Certificate::parse(view_of(endpoint.serverCertificate))
                                       .with_context("the certificate of " + login_.url));
    WEIR_TRY(check_trust(site, *server_certificate_));
  }
  if (!channel_ || terms != channel_terms_) make_channel(own, user);
  channel_terms_ = std::move(terms);
  return {};
}

Status Session::check_trust(const Site& site, const Certificate& server) const {
  const CertificateFolder folder(site.files, site.data_folder);
  const Status verdict = server.verify(WEIR_TRY(folder.trusted()), login_.host);
  const std::string distrust =
      fmt::format("Weir does not trust the certificate of {}, with fingerprint {}", login_.url,
                  server.fingerprint());
  if (verdict.code() == Code::kForbidden) {
    return error(Code::kForbidden,
                 "{}; if that is the server's, run: weir opcua trust {} --data {}", distrust,
                 login_.url, site.data_folder);
  }
  WEIR_TRY(verdict.with_context(distrust));
  if (server.expiry() < site.clock.now() && !login_.allows_expired) {
    return error(Code::kForbidden, "{}: it expired at {}; renew it, or set allow_expired = true",
                 distrust, format_time(server.expiry()));
  }
  return {};
}

void Session::make_channel(const std::optional<Identity>& own,
                           const std::optional<Identity>& user) {
  channel_ = std::make_unique<Channel>(login_.url, login_.timeout);
  token_ = {};
  UA_ClientConfig& config = channel_->config();
  config.requestedSessionTimeout = kSessionTimeoutMs;
  assign(config.sessionName, "Weir");
  assign(config.clientDescription.applicationName.text, "Weir");
  assign(config.clientDescription.applicationUri,
         own ? own->certificate.application_uri() : "urn:weir");
  if (own) {
    UA_ClientConfig_setDefaultEncryption(&config, borrow(own->certificate.der()),
                                         borrow(own->private_key), nullptr, 0, nullptr, 0);
    // The channel is keyed to the endpoint's certificate, which `check_trust` has judged, and the
    // library refuses a server that shows another.
    UA_CertificateVerification_AcceptAll(&config.certificateVerification);
  }
  if (user) {
    UA_ClientConfig_setAuthenticationCert(&config, borrow(user->certificate.der()),
                                          borrow(user->private_key));
  } else if (login_.username) {
    UA_ClientConfig_setAuthenticationUsername(&config, login_.username->c_str(),
                                              login_.password.c_str());
  }
}

Status Session::refusal(UA_StatusCode cause) {
  const std::string name = status_text(cause);
  if (name.starts_with("BadIdentity") || name.starts_with("BadUser")) {
    return channel_->drop("log in to", cause);
  }
  Status failure = channel_->drop("connect to", cause);
  const bool is_certain =
      name.starts_with("BadCertificate") || cause == UA_STATUSCODE_BADSECURITYCHECKSFAILED;
  // It answered discovery a moment ago, and many servers just ignore or hang up on a stranger.
  const bool is_likely =
      cause == UA_STATUSCODE_BADNOTCONNECTED || cause == UA_STATUSCODE_BADTIMEOUT;
  if (!own_certificate_ || !(is_certain || is_likely)) return failure;
  return error(
      Code::kForbidden,
      "the server at {} {}does not trust Weir's certificate, with fingerprint {} ({}); add "
      "{} to its trust list",
      login_.url, is_certain ? "" : "probably ", own_certificate_->fingerprint(), explain(cause),
      own_certificate_file_);
}

Status Session::read_limits(const std::stop_token& stop) {
  limits_ = {kMostPerCall, kMostPerCall, kMostPerCall, SIZE_MAX};
  const std::array limits{&limits_.read, &limits_.browse, &limits_.items,
                          &limits_.items_per_subscription};
  std::array nodes{
      attribute_of(
          standard_node(UA_NS0ID_SERVER_SERVERCAPABILITIES_OPERATIONLIMITS_MAXNODESPERREAD)),
      attribute_of(
          standard_node(UA_NS0ID_SERVER_SERVERCAPABILITIES_OPERATIONLIMITS_MAXNODESPERBROWSE)),
      attribute_of(standard_node(
          UA_NS0ID_SERVER_SERVERCAPABILITIES_OPERATIONLIMITS_MAXMONITOREDITEMSPERCALL)),
      attribute_of(
          standard_node(UA_NS0ID_SERVER_SERVERCAPABILITIES_MAXMONITOREDITEMSPERSUBSCRIPTION))};
  return read(nodes, stop, [&](std::size_t index, const UA_DataValue& value) {
    if (!UA_Variant_hasScalarType(&value.value, &UA_TYPES[UA_TYPES_UINT32])) return;
    const std::size_t stated = *static_cast<UA_UInt32*>(value.value.data);
    if (stated > 0) *limits.at(index) = std::min(*limits.at(index), stated);
  });
}

Status Session::check_server(const std::stop_token& stop) {
  const auto now = std::chrono::steady_clock::now();
  if (checked_at_ && now < *checked_at_ + 1s) return {};
  checked_at_ = now;
  std::array nodes{attribute_of(standard_node(UA_NS0ID_SERVER_SERVERSTATUS_STATE)),
                   attribute_of(standard_node(UA_NS0ID_SERVER_NAMESPACEARRAY))};
  bool is_running = true;
  // Those of an earlier session must never stand in for ones that cannot be read.
  namespaces_.clear();
  WEIR_TRY(read(nodes, stop, [&](std::size_t /*index*/, const UA_DataValue& value) {
    const UA_Variant& found = value.value;
    if (UA_Variant_hasScalarType(&found, &UA_TYPES[UA_TYPES_INT32])) {
      is_running = *static_cast<UA_Int32*>(found.data) == UA_SERVERSTATE_RUNNING;
    } else if (UA_Variant_hasArrayType(&found, type_of<UA_String>())) {
      for (const UA_String& uri :
           std::span(static_cast<UA_String*>(found.data), found.arrayLength)) {
        namespaces_.emplace_back(view_of(uri));
      }
    }
  }));
  return is_running ? Status() : channel_->drop("read from", UA_STATUSCODE_BADSERVERHALTED);
}

std::string Session::expiry_warning(Time now) const {
  for (const auto& [whose, certificate] :
       {std::pair("Weir's", &own_certificate_), {"the server's", &server_certificate_}}) {
    if (!*certificate || (*certificate)->expiry() > now + kExpiryNotice) continue;
    if (certificate == &server_certificate_ && login_.allows_expired) continue;
    return fmt::format("{} certificate, with fingerprint {}, expires at {}", whose,
                       (*certificate)->fingerprint(), format_time((*certificate)->expiry()));
  }
  return "";
}

Status Session::in_batches(std::size_t count, std::size_t& limit, const Batch& call) {
  for (std::size_t first = 0; first < count;) {
    const std::size_t size = std::min(limit, count - first);
    const UA_StatusCode result = WEIR_TRY(call(first, size));
    if (asks_for_less(result) && size > 1) {
      limit = size / 2;
    } else if (is_bad(result)) {
      return channel_->drop("read from", result);
    } else {
      first += size;
    }
  }
  return {};
}

Status Session::read(std::span<UA_ReadValueId> wanted, const std::stop_token& stop,
                     const OnValue& on_value) {
  const auto read_some = [&](std::size_t first, std::size_t count) -> Result<UA_StatusCode> {
    const auto reply = WEIR_TRY(channel_->call<UA_ReadResponse>(
        UA_ReadRequest{.timestampsToReturn = UA_TIMESTAMPSTORETURN_BOTH,
                       .nodesToReadSize = count,
                       .nodesToRead = &wanted[first]},
        stop));
    const UA_StatusCode result = result_of(*reply, count);
    if (count == 1 && asks_for_less(result)) {
      // One value that is too large is that tag's fault alone.
      on_value(first, {.status = result});
      return UA_STATUSCODE_GOOD;
    }
    for (std::size_t i = 0; i < count && !is_bad(result); ++i)
      on_value(first + i, reply->results[i]);
    return result;
  };
  return in_batches(wanted.size(), limits_.read, read_some);
}

}  // namespace weir::collect::opcua
