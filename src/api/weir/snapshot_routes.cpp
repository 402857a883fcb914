#include "api/routes.h"
#include "store/backup/snapshot.h"

namespace weir::api {
namespace {

// Only its name goes into the reply, since the files hold secrets.
Status post_snapshot(Call& call) {
  WEIR_TRY(call.principal.authorize(Right::kAdminister, std::nullopt));
  store::remove_snapshots(call.server.data_folder, std::chrono::days(1));
  const std::string name = WEIR_TRY(store::take_snapshot(call.server.data_folder));
  call.reply(201).begin_object().member("folder", name).end_object();
  return {};
}

}  // namespace

Routes snapshot_routes() {
  return {{"POST", "/weir/v1/snapshots", post_snapshot,
           "Keeps the data folder's present state in a folder inside it, for a backup",
           "-> 201 object"}};
}

}  // namespace weir::api
