#include "api/router.h"

#include "api/http/error_reply.h"
#include "api/identity/credentials.h"
#include "api/routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

// The values of the placeholders, if the path fits.
std::optional<std::vector<std::string>> match(const std::vector<std::string>& pattern,
                                              const std::vector<std::string>& path) {
  const auto fits = [](const std::string& wanted, const std::string& given) {
    return wanted.starts_with('{') || same_word(wanted, given) ||
           (wanted == "v1" && same_word(given, "v1-preview"));
  };
  if (!std::ranges::equal(pattern, path, fits)) return std::nullopt;
  std::vector<std::string> arguments;
  for (std::size_t i = 0; i < path.size(); ++i) {
    if (pattern[i].starts_with('{')) arguments.push_back(path[i]);
  }
  return arguments;
}

}  // namespace

Router::Router(hub::Hub& hub, ServerFacts server) : hub_(hub), server_(std::move(server)) {
  for (const Route& route : all_routes()) entries_.push_back({route, *parse_path(path_of(route))});
}

void Router::handle(Exchange& exchange) const {
  const Status status = dispatch(exchange);
  if (!status.ok()) reply_with_error(exchange, status);
}

Status Router::dispatch(Exchange& exchange) const {
  const std::string_view target = exchange.target();
  const std::string_view raw_path = target.substr(0, target.find('?'));
  const std::vector<std::string> path = WEIR_TRY(parse_path(raw_path));
  Query query = WEIR_TRY(Query::parse(target.substr(std::min(raw_path.size() + 1, target.size()))));

  std::vector<std::string_view> other_methods;
  for (const auto& [route, segments] : entries_) {
    auto arguments = match(segments, path);
    if (!arguments) continue;
    if (route.method == exchange.method()) {
      return run(route, {.hub = hub_,
                         .server = server_,
                         .exchange = exchange,
                         .query = std::move(query),
                         .arguments = std::move(*arguments)});
    }
    other_methods.push_back(route.method);
  }

  WEIR_TRY(
      authenticate(hub_.directory(), exchange, Access::kTokenOrSecret, server_.anonymous_loopback));
  if (other_methods.empty()) return error(Code::kNotFound, "there is no route {}", quote(raw_path));
  const std::string allowed = join(other_methods, ", ");
  exchange.set_header("Allow", allowed);
  reply_with_error(exchange, invalid("{} takes only {}", quote(raw_path), allowed), 405);
  return {};
}

Status Router::run(const Route& route, Call call) const {
  if (route.access != Access::kPublic) {
    call.principal = WEIR_TRY(
        authenticate(hub_.directory(), call.exchange, route.access, server_.anonymous_loopback));
  }
  if (route.pattern.starts_with('~')) {
    WEIR_TRY(call.enter({call.arguments[0], call.arguments[1]}));
    call.arguments.erase(call.arguments.begin(), call.arguments.begin() + 2);
  }
  return route.handle(call);
}

}  // namespace weir::api
