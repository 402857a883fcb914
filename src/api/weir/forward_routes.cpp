#include "api/weir/job_routes.h"
#include "push/weir/protocol.h"

namespace weir::api {
namespace {

// The bodies are read as they were sent, since they are binary and bring their own compression.

Status accept_streams(Call& call) {
  store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const std::string_view body = WEIR_TRY(call.exchange.read_body(limits::kDefinitionBodyBytes));
  WEIR_TRY(push::forwarding::accept_definitions(space, call.principal, body));
  return call.no_content();
}

Status accept_changes(Call& call) {
  store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  const std::string_view body = WEIR_TRY(call.exchange.read_body(limits::kBodyBytes));
  WEIR_TRY(push::forwarding::accept_changes(space, call.principal,
                                            call.query.get("sender").value_or(""), body));
  return call.no_content();
}

}  // namespace

Routes forward_routes() {
  return {
      {"POST", "/weir/v1/forward/streams?tenant&namespace", accept_streams,
       "Takes definitions from another Weir's job", "application/octet-stream -> 204"},
      {"POST", "/weir/v1/forward/changes?tenant&namespace&sender", accept_changes,
       "Takes changes from another Weir's job, each once", "application/octet-stream -> 204"},
  };
}

}  // namespace weir::api
