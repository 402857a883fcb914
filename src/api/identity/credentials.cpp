#include "api/identity/credentials.h"

#include "base/crypto.h"
#include "base/text.h"

namespace weir::api {
namespace {

std::optional<std::string_view> credential_of(const Exchange& exchange, std::string_view scheme) {
  const std::string_view header = exchange.header("Authorization");
  const std::size_t space = header.find(' ');
  if (space == header.npos || !same_word(header.substr(0, space), scheme)) return std::nullopt;
  return trim(header.substr(space));
}

}  // namespace

// A page in a browser on this machine also connects from loopback. The browser gives it away by
// these headers, or, if the page has pointed its own name at this machine, by the host.
bool is_local_program(const Exchange& exchange) {
  const std::string_view site = exchange.header("Sec-Fetch-Site");
  if (!exchange.peer_is_loopback() || !exchange.header("Origin").empty() ||
      !(site.empty() || site == "none")) {
    return false;
  }
  const auto address = parse_address(exchange.header("Host"), 0);
  return address.ok() && (same_word(address->host, "localhost") || address->host == "127.0.0.1" ||
                          address->host == "::1");
}

std::optional<std::string_view> bearer_token(const Exchange& exchange) {
  return credential_of(exchange, "Bearer");
}

std::optional<access::Directory::Login> secret_in_header(const Exchange& exchange) {
  std::string pair(credential_of(exchange, "Token").value_or(""));
  if (const auto basic = credential_of(exchange, "Basic"))
    pair = decode_base64(*basic).value_or("");
  const std::size_t colon = pair.find(':');
  if (colon == pair.npos) return std::nullopt;
  return access::Directory::Login{pair.substr(0, colon), pair.substr(colon + 1),
                                  std::string(exchange.peer_address())};
}

Result<Principal> authenticate(access::Directory& directory, const Exchange& exchange,
                               Access access, bool anonymous_loopback) {
  if (const auto token = bearer_token(exchange)) return directory.check_token(*token);
  // A browser can give a WebSocket no other header.
  for (const std::string_view offer : split(exchange.header("Sec-WebSocket-Protocol"), ',')) {
    constexpr std::string_view kPrefix = "bearer.";
    if (trim(offer).starts_with(kPrefix))
      return directory.check_token(trim(offer).substr(kPrefix.size()));
  }
  if (const auto given = secret_in_header(exchange); given && access == Access::kTokenOrSecret) {
    return directory.check_secret(*given);
  }
  if (anonymous_loopback && is_local_program(exchange)) {
    return Principal{std::string(access::kAnonymousClient), std::string(kDefaultTenant),
                     Right::kWrite};
  }
  return Status(Code::kUnauthenticated, "this route needs a bearer token");
}

}  // namespace weir::api
