#include "api/call.h"

#include "api/identity/credentials.h"
#include "base/compression.h"
#include "base/text.h"

namespace weir::api {

Result<std::string_view> Call::body(std::size_t limit) {
  return body(limit, trim(exchange.header("Content-Encoding")));
}

Result<std::string_view> Call::body(std::size_t limit, std::string_view encoding) {
  std::string_view bytes = WEIR_TRY(exchange.read_body(std::min(limit, limits::kBodyBytes)));
  if (!bytes.empty() && !encoding.empty() && !same_word(encoding, "identity")) {
    const bool is_gzip = same_word(encoding, "gzip");
    if (!is_gzip && !same_word(encoding, "deflate")) {
      return invalid("Content-Encoding {} is not supported; use gzip or deflate", quote(encoding));
    }
    WEIR_TRY(inflate(is_gzip ? Deflated::kGzip : Deflated::kZlib, bytes, limit, inflated));
    bytes = inflated.view();
  }
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (bytes.starts_with(kByteOrderMark)) bytes.remove_prefix(kByteOrderMark.size());
  return bytes;
}

Result<Json> Call::json_body() {
  Json json = Json::parse(WEIR_TRY(body(limits::kDefinitionBodyBytes)));
  WEIR_TRY(json.status());
  return json;
}

Status Call::write_afresh(const std::function<Result<store::WriteRequest>()>& prepare) {
  constexpr int kAttempts = 16;
  Status status(Code::kStale, "");
  for (int attempt = 0; attempt < kAttempts && status.code() == Code::kStale; ++attempt) {
    status = space->write(principal, WEIR_TRY(prepare()));
  }
  return status;
}

JsonWriter Call::reply(int status) {
  exchange.set_status(status);
  return JsonWriter(exchange.reply());
}

Status Call::no_content() {
  exchange.set_status(204);
  return {};
}

Result<store::Namespace*> Call::enter(const store::NamespaceName& name) {
  if (const std::string_view community = trim(exchange.header("Community-Id"));
      !community.empty()) {
    principal = WEIR_TRY(hub.directory().communities.visit(principal, community, name.tenant));
  }
  return space = WEIR_TRY(hub.store().find_namespace(principal, name));
}

Status Call::renew_principal() {
  principal =
      WEIR_TRY(authenticate(hub.directory(), exchange, Access::kToken, server.anonymous_loopback));
  return space != nullptr ? enter(space->name()).status() : Status();
}

Result<store::Namespace*> Call::namespace_in_query() {
  return enter({std::string(query.get("tenant").value_or(kDefaultTenant)),
                std::string(query.get("namespace").value_or(kDefaultNamespace))});
}

Status Call::refuse_parameters(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (query.get(name)) return invalid("the parameter {} is not supported on this route", name);
  }
  return {};
}

}  // namespace weir::api
