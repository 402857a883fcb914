#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "api/http/exchange.h"
#include "api/http/url.h"
#include "hub/hub.h"
#include "model/json_reader.h"
#include "model/json_writer.h"

namespace weir::api {

struct ServerFacts {
  bool anonymous_loopback = false;
  std::string data_folder;  // Absolute.
};

// A request that has found its route and shown its credentials.
struct Call {
  hub::Hub& hub;
  const ServerFacts& server;
  Exchange& exchange;
  Query query;
  Principal principal;  // Has no rights on a public route.
  // Set on routes under a namespace.
  store::Namespace* space = nullptr;
  // The route's own placeholders, in order.
  std::vector<std::string> arguments;
  Buffer inflated;

  // Inflated, and without a byte-order mark. `limit` is for the inflated size.
  Result<std::string_view> body(std::size_t limit);
  // With the encoding given, rather than taken from Content-Encoding.
  Result<std::string_view> body(std::size_t limit, std::string_view encoding);
  Result<Json> json_body();

  // Writes what `prepare` gives, and prepares it again if a stream was created or deleted
  // meanwhile.
  Status write_afresh(const std::function<Result<store::WriteRequest>()>& prepare);

  feed::Caller caller() const { return {*space, principal}; }

  JsonWriter reply(int status = 200);
  Status no_content();

  // The namespace that ?tenant= and ?namespace= name, for routes outside the SDS API.
  Result<store::Namespace*> namespace_in_query();
  // Also makes the principal a visitor, if there is a Community-Id header.
  Result<store::Namespace*> enter(const store::NamespaceName& name);
  // For a handler that runs long: the credentials and memberships may have been revoked meanwhile.
  Status renew_principal();
  // Fails if any is given: ignoring it would change the result.
  Status refuse_parameters(std::initializer_list<std::string_view> names) const;

  // Applies ?skip= and ?count=, and sets the Total-Count header.
  template <typename Item>
  Result<std::span<const Item>> page(const std::vector<Item>& items, std::size_t most = INT32_MAX) {
    const std::size_t skip = std::min(WEIR_TRY(query.number("skip", 0, INT32_MAX)), items.size());
    const std::size_t count = WEIR_TRY(query.number("count", 100, most));
    exchange.set_header("Total-Count", std::to_string(items.size()));
    return std::span(items).subspan(skip, std::min(count, items.size() - skip));
  }

  // Replies with an array of that page, by `write(json, item)`.
  template <typename Item, typename Write>
  Status reply_with_page(const std::vector<Item>& items, Write write) {
    JsonWriter json = reply();
    json.begin_array();
    for (const Item& item : WEIR_TRY(page(items))) write(json, item);
    json.end_array();
    return {};
  }

  // The first placeholder, as the tenant spells it.
  Result<std::string> tenant_in_path() const {
    return hub.store().find_tenant(principal, arguments[0]);
  }
};

enum class Access {
  kPublic,
  kToken,
  kTokenOrSecret,  // For clients that cannot renew a token.
};

struct Route {
  std::string_view method;
  // Words match in any letter case, and {name} is a placeholder. A leading ~ stands for
  // /api/v1/Tenants/{tenant}/Namespaces/{namespace}. Parameters follow, as in ?skip&count; they are
  // for the OpenAPI document only, as are `summary` and `bodies`.
  std::string_view pattern;
  // A failure becomes the reply.
  Status (*handle)(Call&);
  std::string_view summary;
  // "REQUEST -> STATUS REPLY", such as "Stream -> 201 Stream", "-> 200 Event[]" or "Event[] ->
  // 204". A body is a schema of api/weir/schemas.cpp, `object`, `string` or a media type; [] is an
  // array.
  std::string_view bodies = "-> 200 object";
  Access access = Access::kToken;
};

using Routes = std::vector<Route>;

}  // namespace weir::api
