#include "api/http/error_reply.h"
#include "api/routes.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "base/text.h"
#include "model/event_writer.h"

namespace weir::api {
namespace {

using namespace std::chrono_literals;
using Steady = std::chrono::steady_clock;

// A page takes no further entry past this size.
constexpr std::size_t kPageBytes = limits::kMiB;
constexpr auto kLongestWait = 300s;
// How soon a waiting reader notices a closed connection, or that the hub is stopping.
constexpr auto kWaitSlice = 250ms;
// Keeps proxies from closing a quiet event stream, and the reader's bookmark fresh.
constexpr auto kHeartbeat = 15s;

// Reads a signup's pages one after another.
class PageReader {
 public:
  PageReader(Call& call, std::string_view bookmark, bool marks_deleted = false)
      : call_(call), progress_{std::string(bookmark)}, marks_deleted_(marks_deleted) {}

  const std::string& bookmark() const { return progress_.bookmark; }

  // Appends the next page, which is empty only if nothing changed before the deadline.
  Result<bool> write_page(Buffer& out, Steady::time_point deadline) {
    out.append(R"({"data":[)");
    const std::size_t start = out.size();
    for (;;) {
      progress_ = WEIR_TRY(call_.hub.signups().read(
          call_.caller(), call_.arguments[0], progress_.bookmark, [&](const feed::Update& update) {
            return out.size() < kPageBytes ? write_entry(out, update) : 0;
          }));
      if (out.size() > start || Steady::now() >= deadline || !call_.exchange.is_open()) break;
      const auto left = std::min<Steady::duration>(kWaitSlice, deadline - Steady::now());
      call_.space->wait_for_commit(progress_.sequence, std::chrono::ceil<Ticks>(left));
      WEIR_TRY(call_.renew_principal());
    }
    const bool has_entries = out.size() > start;
    if (has_entries) out.truncate(out.size() - 1);
    out.append(R"(],"bookmark":)");
    write_json_string(out, progress_.bookmark);
    out.append('}');
    return has_entries;
  }

 private:
  // With a comma after it.
  std::uint32_t write_entry(Buffer& out, const feed::Update& update) {
    out.append(R"({"resourceId":)");
    write_json_string(out, update.stream.id());
    if (marks_deleted_ && update.stream.is_deleted()) {
      out.append(R"(,"deletedTypeId":)");
      write_json_string(out, update.stream.type->id());
      if (update.stream.deleted_at == update.commit.position.sequence &&
          update.operation == Operation::kRemoveWindow) {
        out.append(R"(,"endsStream":true)");
      }
    }
    if (update.operation != operation_ || middle_.empty()) {
      operation_ = update.operation;
      middle_ = fmt::format(R"(,"operation":"{}","events":[)", operation_name(operation_));
    }
    out.append(middle_);
    events_.write_events(out, update.stream.layout(), update.rows, update.begin, update.end);
    out.append("]},");
    return update.end - update.begin;
  }

  Call& call_;
  feed::Signups::Progress progress_;
  const bool marks_deleted_;
  EventWriter events_;
  Operation operation_{};
  std::string middle_;  // The part of an entry that depends only on `operation_`.
};

Result<Ticks> wait_in_query(const Call& call) {
  const std::string text(call.query.get("wait").value_or("0"));
  const auto wait = parse_duration(parse_float<double>(text) ? text + "s" : text);
  if (wait && *wait <= kLongestWait) return *wait;
  return invalid("wait: {} is not a number of seconds up to {}", quote(text), kLongestWait.count());
}

Status read_updates(Call& call) {
  const Ticks wait = WEIR_TRY(wait_in_query(call));
  const bool marks_deleted = WEIR_TRY(call.query.boolean("markDeleted", false));
  return PageReader(call, call.query.get("bookmark").value_or(""), marks_deleted)
      .write_page(call.exchange.reply(), Steady::now() + wait)
      .status();
}

Status send_events(Call& call, PageReader& pages) {
  Buffer& out = call.exchange.reply();
  while (call.exchange.is_open()) {
    WEIR_TRY(call.renew_principal());
    out.append("data: ");
    if (!WEIR_TRY(pages.write_page(out, Steady::now() + kHeartbeat))) out.clear();
    out.append(fmt::format("{}id: {}\n\n", out.empty() ? "" : "\n", pages.bookmark()));
    WEIR_TRY(call.exchange.flush());
  }
  return {};
}

Status stream_updates(Call& call) {
  std::string bookmark(trim(call.exchange.header("Last-Event-ID")));
  if (bookmark.empty()) bookmark = call.query.get("bookmark").value_or("");
  if (bookmark.empty())
    bookmark = WEIR_TRY(call.hub.signups().open(call.caller(), call.arguments[0])).bookmark;
  // Takes nothing, but refuses a bad bookmark while the status can still say so.
  WEIR_TRY(call.hub.signups().read(call.caller(), call.arguments[0], bookmark,
                                   [](const feed::Update&) { return 0U; }));

  Buffer& out = call.exchange.reply();
  call.exchange.set_header("Content-Type", "text/event-stream");
  call.exchange.set_header("Cache-Control", "no-store");
  call.exchange.set_header("X-Accel-Buffering", "no");
  out.append(fmt::format("id: {}\n\n", bookmark));
  WEIR_TRY(call.exchange.flush());
  PageReader pages(call, bookmark);
  const Status failure = send_events(call, pages);
  if (failure.ok()) return {};
  out.clear();
  out.append("event: error\ndata: ");
  JsonWriter json(out);
  write_error_members(json.begin_object().member("StatusCode", http_status_of(failure)),
                      call.exchange, failure);
  json.end_object();
  out.append("\n\n");
  return {};
}

Status read_snapshot(Call& call) {
  const auto snapshot = WEIR_TRY(call.hub.signups().snapshot(call.caller(), call.arguments[0]));
  EventWriter events;
  JsonWriter json = call.reply();
  json.begin_object().key("last").begin_object();
  for (std::size_t i = 0; i < snapshot.streams.size(); ++i) {
    const Change& last = snapshot.events.changes[i];
    const store::StoredStream& stream = *snapshot.streams[i];
    events.write_event(json.key(stream.id()).raw_value(), stream.layout(),
                       snapshot.events.rows_of(last), last.first);
    WEIR_TRY(call.exchange.flush_if_large());
  }
  json.end_object().member("bookmark", snapshot.bookmark).end_object();
  return {};
}

}  // namespace

Routes update_routes() {
  return {
      {"GET", "~/signups/{signupId}/updates?bookmark&wait&markDeleted", read_updates,
       "Reads a page of changes, waiting up to `wait` seconds for one", "-> 200 Updates"},
      {"GET", "~/signups/{signupId}/events?bookmark", stream_updates,
       "Sends each page of changes as a server-sent event", "-> 200 text/event-stream"},
      {"GET", "~/signups/{signupId}/snapshot", read_snapshot,
       "Gives the last values, and the bookmark of that very moment"},
  };
}

}  // namespace weir::api
