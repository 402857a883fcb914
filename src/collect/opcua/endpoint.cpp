#include "collect/opcua/endpoint.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "collect/opcua/channel.h"

namespace weir::collect::opcua {
namespace {

constexpr std::string_view kNoPolicy = "http://opcfoundation.org/UA/SecurityPolicy#None";

std::string_view policy_name(const UA_String& uri) {
  return view_of(uri).substr(view_of(uri).find('#') + 1);
}

// As the `security` setting has it.
std::string_view mode_name(UA_MessageSecurityMode mode) {
  if (mode == UA_MESSAGESECURITYMODE_SIGNANDENCRYPT) return "encrypt";
  return mode == UA_MESSAGESECURITYMODE_SIGN ? "sign" : "none";
}

UA_MessageSecurityMode mode_of(Login::Security security) {
  if (security == Login::Security::kEncrypt) return UA_MESSAGESECURITYMODE_SIGNANDENCRYPT;
  return security == Login::Security::kSign ? UA_MESSAGESECURITYMODE_SIGN
                                            : UA_MESSAGESECURITYMODE_NONE;
}

Result<UA_UserTokenPolicy*> choose_token(const Login& login,
                                         const UA_EndpointDescription& endpoint) {
  const UA_UserTokenType type = login.username ? UA_USERTOKENTYPE_USERNAME
                                : login.user   ? UA_USERTOKENTYPE_CERTIFICATE
                                               : UA_USERTOKENTYPE_ANONYMOUS;
  UA_UserTokenPolicy* plain = nullptr;
  for (UA_UserTokenPolicy& token :
       std::span(endpoint.userIdentityTokens, endpoint.userIdentityTokensSize)) {
    if (token.tokenType != type) continue;
    // There is nothing to encrypt, whatever policy the server names for it.
    if (type == UA_USERTOKENTYPE_ANONYMOUS)
      UA_clear(&token.securityPolicyUri, type_of<UA_String>());
    const std::string_view policy = policy_name(
        token.securityPolicyUri.length > 0 ? token.securityPolicyUri : endpoint.securityPolicyUri);
    if (std::ranges::count(secure_policies(), policy) > 0) return &token;
    if (policy == "None") plain = &token;
  }
  if (plain == nullptr) {
    return invalid("it takes no {} under a policy that Weir supports", login.username ? "password"
                                                                       : login.user
                                                                           ? "user certificate"
                                                                           : "anonymous login");
  }
  if (login.username && login.security != Login::Security::kEncrypt &&
      !login.allows_plain_password) {
    return invalid("it wants the password unencrypted; plain_password = true allows that");
  }
  return plain;
}

}  // namespace

Result<Owned<UA_GetEndpointsResponse>> discover(const Login& login, const std::stop_token& stop) {
  Channel channel(login.url, login.timeout);
  channel.config().noSession = true;
  const UA_EndpointDescription open_door{.securityMode = UA_MESSAGESECURITYMODE_NONE,
                                         .securityPolicyUri = borrow(kNoPolicy)};
  const auto ask = [&]() -> Result<Owned<UA_GetEndpointsResponse>> {
    const UA_StatusCode opened = channel.open(open_door, stop);
    if (is_bad(opened)) return channel.drop("connect to", opened);
    return channel.call<UA_GetEndpointsResponse>(
        UA_GetEndpointsRequest{.endpointUrl = borrow(login.url)}, stop);
  };
  auto first = ask();
  // Without a session to wait for, the library's starting over can cut the first request off.
  auto offers = WEIR_TRY(first.status().code() == Code::kStale ? ask() : std::move(first));
  const UA_StatusCode fault = offers->responseHeader.serviceResult;
  if (is_bad(fault)) return channel.drop("list the endpoints of", fault);
  return offers;
}

Result<UA_EndpointDescription> choose_endpoint(const Login& login,
                                               UA_GetEndpointsResponse& offers) {
  std::set<std::string> offered;
  Status refusal;
  for (const std::string_view policy : login.policies) {
    for (UA_EndpointDescription endpoint : std::span(offers.endpoints, offers.endpointsSize)) {
      const std::string_view transport = view_of(endpoint.transportProfileUri);
      if (!transport.empty() && !transport.ends_with("uatcp-uasc-uabinary")) continue;
      const std::string_view name = policy_name(endpoint.securityPolicyUri);
      offered.insert(fmt::format("{} ({})", mode_name(endpoint.securityMode), quote(name)));
      if (name != policy || endpoint.securityMode != mode_of(login.security)) continue;
      const Result<UA_UserTokenPolicy*> token = choose_token(login, endpoint);
      refusal = token.status();
      if (!token.ok()) continue;
      endpoint.userIdentityTokens = *token;
      endpoint.userIdentityTokensSize = 1;
      return endpoint;
    }
  }
  WEIR_TRY(refusal.with_context("cannot log in to " + login.url));
  return invalid("{} does not offer security = \"{}\" with {}; it offers {}", login.url,
                 mode_name(mode_of(login.security)), join(login.policies, " or "),
                 fmt::format("{}", fmt::join(offered, ", ")));
}

}  // namespace weir::collect::opcua
