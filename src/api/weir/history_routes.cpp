#include "api/weir/job_routes.h"

namespace weir::api {
namespace {

Status get_history_size(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  WEIR_TRY(call.principal.authorize(Right::kRead, space.name().tenant));
  const store::HistoryUse use = space.history_use();
  JsonWriter json = call.reply();
  json.begin_object().member("bytes", use.bytes).member("dropped_events", use.expired.events);
  json.member_or_null("newest_dropped",
                      use.expired.events == 0 ? "" : format_time(use.expired.newest))
      .end_object();
  return {};
}

}  // namespace

Routes history_size_routes() {
  return {{"GET", "/weir/v1/history/size?tenant&namespace", get_history_size,
           "Gives the size of history, and what its limits have dropped"}};
}

}  // namespace weir::api
