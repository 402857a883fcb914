#include "api/weir/job_routes.h"

#include "api/routes.h"
#include "api/weir/status_parts.h"
#include "base/crypto.h"
#include "base/text.h"

namespace weir::api {
namespace {

using push::Job;

constexpr std::size_t kMostPreviewed = 10'000;
constexpr std::size_t kMostParkedShown = 10'000;

void write_seconds(JsonWriter& json, std::string_view name, std::optional<Ticks> span) {
  json.key(name);
  span ? json.value(*span / std::chrono::seconds(1)) : json.null();
}

// Makes a handler of something that is done to the job in the path.
template <Status (*Act)(Call&, Job&)>
Status on_job(Call& call) {
  return call.hub.jobs().with_job(call.principal, call.arguments.at(0),
                                  [&](Job& job) { return Act(call, job); });
}

// The same for the job that the body defines, which is neither saved nor started.
template <Status (*Act)(Call&, Job&)>
Status on_draft(Call& call) {
  const hub::JobDefinition draft = WEIR_TRY(job_in_body(call));
  const auto sources = WEIR_TRY(call.hub.sources().view(call.principal)).current;
  return call.hub.jobs().with_draft(call.principal, draft, sources,
                                    [&](Job& job) { return Act(call, job); });
}

Status reply_with_count(Call& call, Result<std::uint64_t> records) {
  const std::uint64_t count = WEIR_TRY(records);
  call.reply().begin_object().member("records", count).end_object();
  return {};
}

Status list_jobs(Call& call) {
  JsonWriter json = call.reply();
  json.begin_array();
  WEIR_TRY(call.hub.jobs().each_job(call.principal, [&](Job& job) {
    write_job_status(json, job.status());
    return Status();
  }));
  json.end_array();
  return {};
}

Status get_job(Call& call, Job& job) {
  JsonWriter json = call.reply();
  write_job_status(json, job.status());
  return {};
}

template <bool Paused>
Status set_job_paused(Call& call, Job& job) {
  WEIR_TRY(job.set_paused(Paused));
  return get_job(call, job);
}

Status preview_job(Call& call, Job& job) {
  const std::size_t count = WEIR_TRY(call.query.number("count", 10, kMostPreviewed));
  const push::Message message = WEIR_TRY(job.preview(std::max<std::size_t>(count, 1)));
  JsonWriter json = call.reply();
  json.begin_object().member("records", message.end).member_or_null("topic", message.topic);
  const std::string_view body = message.body.view();
  const bool is_text =
      is_utf8(body) && std::ranges::none_of(body, [](unsigned char byte) { return byte < '\t'; });
  is_text ? json.member("payload", body) : json.member("payload_base64", encode_base64(body));
  json.end_object();
  return {};
}

Status test_job(Call& call, Job& job) {
  const Status outcome = job.test();
  call.reply()
      .begin_object()
      .member("ok", outcome.ok())
      .member("message", outcome.ok() ? "OK" : as_utf8(outcome.message()))
      .end_object();
  return {};
}

Status list_parked(Call& call, Job& job) {
  const auto records =
      WEIR_TRY(job.parked(WEIR_TRY(call.query.number("count", 100, kMostParkedShown))));
  JsonWriter json = call.reply();
  json.begin_array();
  for (const push::ParkedRecord& parked : records) {
    json.begin_object()
        .member("reason", as_utf8(parked.reason))
        .key("record")
        .raw_value()
        .append(parked.record);
    json.end_object();
  }
  json.end_array();
  return {};
}

Status resend_parked(Call& call, Job& job) { return reply_with_count(call, job.resend_parked()); }
Status discard_parked(Call& call, Job& job) { return reply_with_count(call, job.discard_parked()); }

Status resend_window(Call& call) {
  // Before the job is taken, so that a slow client holds up no reload.
  WEIR_TRY(call.principal.authorize(Right::kAdminister, call.principal.tenant));
  const Json body = WEIR_TRY(call.json_body());
  const auto time = [&](std::string_view name) {
    const std::optional<OffsetTime> parsed = parse_time(body[name].text());
    if (!parsed)
      body.fail(fmt::format(R"("{}" must be a time such as "2026-03-01T08:00:00Z")", name));
    return parsed ? parsed->utc : Time();
  };
  const push::TimeRange window{time("start"), time("end")};
  WEIR_TRY(body.status());
  if (window.empty()) return invalid("start is after end");
  return call.hub.jobs().with_job(call.principal, call.arguments.at(0), [&](Job& job) {
    return reply_with_count(call, job.resend_window(window));
  });
}

}  // namespace

void write_job_status(JsonWriter& json, const push::JobStatus& job) {
  const push::Tally& tally = job.tally;
  write_condition(json.begin_object().member("name", job.name), job.condition);
  json.member("selected", tally.selected())
      .member("delivered", tally.delivered)
      .member("waiting", tally.waiting);
  json.member("parked", tally.parked).member("lost", tally.lost).member("omitted", tally.omitted);
  write_seconds(json, "oldest_waiting_seconds", tally.oldest_waiting);
  json.member("backlog_bytes", tally.backlog_bytes);
  write_seconds(json, "full_in_seconds", tally.full_in);
  json.key("losses").begin_array();
  for (const push::Loss& loss : tally.losses) {
    json.begin_object().member("records", loss.records).member("cause", loss.cause);
    json.member_or_null("start", loss.times.empty() ? "" : format_time(loss.times.first));
    json.member_or_null("end", loss.times.empty() ? "" : format_time(loss.times.last)).end_object();
  }
  json.end_array().member("paused", job.paused).member("description", job.description);
  json.member("destination", job.destination).member("format", job.format);
  json.member_or_null("caveat", job.caveat).end_object();
}

void add_job_metrics(Metrics& metrics, const push::JobStatus& job) {
  const push::Tally& tally = job.tally;
  const auto add = [&](std::string_view name, std::string_view help, auto value) {
    metrics.add(name, help, {{"name", job.name}}, static_cast<double>(value));
  };
  add("job_ok", "1 while the job is healthy", job.condition.state == State::kOk);
  add("job_selected_total", "Records that the job has selected", tally.selected());
  add("job_delivered_total", "Records that the destination has confirmed", tally.delivered);
  add("job_waiting", "Records that wait to be sent", tally.waiting);
  add("job_parked", "Records that were refused and set aside", tally.parked);
  add("job_lost_total", "Records that will never be sent", tally.lost);
  add("job_omitted_total", "Records that the payload format cannot express", tally.omitted);
  add("job_oldest_waiting_seconds", "The age of the oldest waiting record",
      std::chrono::duration<double>(tally.oldest_waiting.value_or(Ticks())).count());
  add("job_backlog_bytes", "The size of the backlog on disk", tally.backlog_bytes);
}

Routes job_routes() {
  Routes routes{
      {"GET", "/weir/v1/jobs", list_jobs, "Lists the jobs with their ledgers", "-> 200 object[]"},
      {"GET", "/weir/v1/jobs/{name}", on_job<get_job>, "Gives a job's state and ledger"},
      {"GET", "/weir/v1/jobs/{name}/preview?count", on_job<preview_job>,
       "Gives the message that the last values would make"},
      {"POST", "/weir/v1/jobs/{name}/test", on_job<test_job>,
       "Tries the destination without sending a record"},
      {"POST", "/weir/v1/jobs/{name}/draft/preview?count", on_draft<preview_job>,
       "Gives the message that the settings in the body would make", "object -> 200 object"},
      {"POST", "/weir/v1/jobs/{name}/draft/test", on_draft<test_job>,
       "Tries the destination in the body", "object -> 200 object"},
      {"POST", "/weir/v1/jobs/{name}/pause", on_job<set_job_paused<true>>,
       "Stops sending; the backlog grows meanwhile"},
      {"POST", "/weir/v1/jobs/{name}/resume", on_job<set_job_paused<false>>,
       "Goes on sending, at once"},
      {"GET", "/weir/v1/jobs/{name}/parked?count", on_job<list_parked>,
       "Lists parked records with their reasons", "-> 200 object[]"},
      {"POST", "/weir/v1/jobs/{name}/parked/resend", on_job<resend_parked>,
       "Queues the parked records again"},
      {"DELETE", "/weir/v1/jobs/{name}/parked", on_job<discard_parked>,
       "Counts the parked records as lost"},
      {"POST", "/weir/v1/jobs/{name}/resend", resend_window, "Queues the history from start to end",
       "object -> 200 object"},
  };
  for (const Routes& more :
       {job_edit_routes(), forward_routes(), history_size_routes(), why_routes()})
    routes.insert(routes.end(), more.begin(), more.end());
  return routes;
}

}  // namespace weir::api
