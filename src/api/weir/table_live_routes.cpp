#include "api/http/web_socket.h"
#include "api/weir/table_routes.h"
#include "base/text.h"

namespace weir::api {
namespace {

using namespace std::chrono_literals;

// Sends one viewer a snapshot and then differences. It keeps only a version between them, so
// nothing queues up for one that is slow.
class TableViewer {
 public:
  TableViewer(Call& call, WebSocket& socket, bool quotes_integers)
      : call_(call), socket_(socket), quotes_integers_(quotes_integers) {}

  Status run() {
    for (;;) {
      WEIR_TRY(call_.renew_principal());
      WEIR_TRY(with_table(call_, [this](const auto& table) { return look_at(table); }));
      // Often enough to keep a subscription that is not persistent.
      const auto& plan = table_->plan();
      const Ticks step = std::min<Ticks>(
          500ms, plan.subscription ? plan.subscription->idle_timeout / 2 : Ticks::max());
      for (Ticks left = plan.realtime_limit; left > Ticks::zero(); left -= step) {
        WEIR_TRY(socket_.wait(std::chrono::ceil<std::chrono::milliseconds>(std::min(left, step))));
        table_->note_look();
      }
    }
  }

 private:
  static constexpr std::size_t kFrameRows = 5000;
  static constexpr auto kLongestSilence = 5s;

  Status look_at(const std::shared_ptr<table::Table>& table) {
    if (std::exchange(table_, table) != table) version_ = 0;
    table::RowChanges changes = WEIR_TRY(table->read(call_.principal, version_));
    WEIR_TRY(WEIR_TRY(row_filter_of(call_, *table)).apply(changes));
    version_ = changes.version;
    const auto now = std::chrono::steady_clock::now();
    if (!changes.is_whole && changes.rows.empty() && changes.removed.empty() &&
        now < last_sent_ + kLongestSilence) {
      return {};
    }
    last_sent_ = now;
    return send(changes);
  }

  Status send(table::RowChanges& changes) {
    const Time now = table_->clock().now();
    const table::Grid grid = grid_of(table_->plan(), table_->row_type(), changes.rows, now);
    table::GridWriter writer(grid, quotes_integers_);
    std::size_t row = 0;
    do {
      Buffer frame;
      JsonWriter json(frame);
      const bool is_snapshot = changes.is_whole && row == 0;
      json.begin_object().member("type", is_snapshot ? "snapshot" : "changes").member("now", now);
      if (is_snapshot) write_headings(json, grid.headings);
      json.key("removed").begin_array();
      for (const std::uint64_t serial : std::exchange(changes.removed, {})) json.value(serial);
      json.end_array().key("rows").begin_array();
      for (const std::size_t end = std::min(row + kFrameRows, grid.size);
           row < end && frame.size() < 4 * limits::kMiB; ++row) {
        json.begin_array().value(changes.rows[row].serial);
        writer.write_values(frame, row);
        json.end_array();
      }
      json.end_array().member("more", row < grid.size).end_object();
      WEIR_TRY(socket_.send_text(frame.view()));
    } while (row < grid.size);
    return {};
  }

  Call& call_;
  WebSocket& socket_;
  const bool quotes_integers_;
  std::shared_ptr<table::Table> table_;
  std::uint64_t version_ = 0;
  std::chrono::steady_clock::time_point last_sent_;
};

Status watch_table(Call& call) {
  const auto table = WEIR_TRY(call.hub.tables().find(call.principal, call.arguments[0]));
  WEIR_TRY(table->authorize(call.principal, Permission::kRead));
  WEIR_TRY(row_filter_of(call, *table));
  const bool quotes_integers = WEIR_TRY(call.query.boolean("quote_integers", false));
  WebSocket socket = WEIR_TRY(WebSocket::accept(call.exchange, "weir.v1"));

  const Status ending = TableViewer(call, socket, quotes_integers).run();
  Buffer frame;
  JsonWriter json(frame);
  json.begin_object().member("type", "error").member("message", as_utf8(ending.message()));
  json.end_object();
  if (socket.send_text(frame.view()).ok()) socket.close();
  return {};
}

}  // namespace

Routes table_live_routes() {
  return {{"GET", "/weir/v1/tables/{table}/live?filter&quote_integers", watch_table,
           "A WebSocket with a snapshot and then changes; also takes param.NAME"}};
}

}  // namespace weir::api
