#include "api/weir/job_routes.h"
#include "base/text.h"
#include "model/tag.h"
#include "push/roles.h"

namespace weir::api {
namespace {

// One stage on a tag's way from its device to a destination.
struct Stage {
  std::string_view kind;
  std::string name;
  std::string_view state;  // ok, stopped, or skipped for a job that does not select it.
  std::string message;
};

struct LastEvent {
  Rows rows;
  push::Stamp stamp;

  push::RecordView record(const store::StreamHandle& stream) const {
    return {stream, stamp, rows, 0, 0, Operation::kUpdate};
  }
};

Stage source_stage(const hub::TagOrigin& origin) {
  const Condition& condition = origin.source.condition;
  Stage stage{"source", origin.source.name, "stopped"};
  if (condition.state != State::kOk && condition.state != State::kDegraded) {
    stage.message = fmt::format("it is {}{}{}", state_name(condition.state),
                                condition.message.empty() ? "" : ": ", condition.message);
  } else if (!origin.tag.fault.empty()) {
    stage.message = "the tag cannot be read: " + origin.tag.fault;
  } else {
    stage.state = "ok";
    stage.message = "it reads the tag";
  }
  return stage;
}

Stage store_stage(const store::StreamHandle& stream, const LastEvent& last) {
  if (last.rows.empty())
    return {"store", stream->id(), "stopped",
            "it has no value yet, and a tag that is Not Initialized is never pushed"};
  const push::RecordView record = last.record(stream);
  push::RoleCache roles;
  const push::Roles& role = roles.of(*stream);
  const std::string value =
      role.value != nullptr ? push::text_of(*role.value, record) : push::event_json(record);
  return {
      "store", stream->id(), "ok",
      fmt::format(
          "the last value is {} at {}{}", quote(value), stream->layout().key().format(record.key()),
          role.quality != nullptr ? ", with quality " + push::text_of(*role.quality, record) : "")};
}

std::string describe_trigger(const push::JobPlan& plan) {
  const push::TriggerPlan& trigger = plan.trigger;
  if (trigger.sample_interval)
    return "; it is sampled every " + format_duration(*trigger.sample_interval);
  if (!trigger.has_deadband()) return "";
  return trigger.min_change > 0
             ? fmt::format("; changes of less than {} are held back", trigger.min_change)
             : "; a value that repeats is held back";
}

Result<Stage> job_stage(push::Job& job, const store::StreamHandle& stream, const LastEvent& last) {
  const push::JobPlan& plan = job.plan();
  const auto stage = [&](std::string_view state, std::string message) {
    return Stage{"job", plan.name, state, std::move(message)};
  };
  if (!plan.members.includes(stream->definition)) {
    return stage("skipped",
                 "its `select` and `streams` leave the tag out, and the tag does not name it");
  }
  const push::JobStatus status = job.status();
  const push::StreamTally tally = WEIR_TRY(job.tally_of(stream->id()));
  const std::string waiting = fmt::format("{} of the tag's records wait", tally.waiting);
  if (!plan.active || status.paused)
    return stage("stopped",
                 fmt::format("it is {}; {}", plan.active ? "paused" : "not active", waiting));
  if (status.condition.state == State::kDown)
    return stage("stopped", fmt::format("{}; {}", status.condition.message, waiting));
  if (tally.parked > 0)
    return stage("stopped", fmt::format("{} of the tag's records are parked: {}", tally.parked,
                                        tally.parked_for));
  if (last.rows.empty()) return stage("ok", "it will send the tag once that has a value");
  if (!plan.carries(last.record(stream)))
    return stage("stopped",
                 fmt::format("the format {} cannot express the last value", plan.format->name));
  return stage(
      "ok",
      fmt::format("{}{}{}",
                  tally.waiting > 0 ? waiting : "nothing of the tag waits for the destination",
                  describe_trigger(plan),
                  status.tally.lost > 0
                      ? fmt::format("; the job has lost {} record(s), which may include the tag's",
                                    status.tally.lost)
                      : ""));
}

Status explain_tag(Call& call) {
  const store::Namespace& space = *WEIR_TRY(call.namespace_in_query());
  WEIR_TRY(call.principal.authorize(Right::kAdminister, space.name().tenant));
  const std::string& name = call.arguments.at(0);
  const std::optional<hub::TagOrigin> origin =
      WEIR_TRY(call.hub.sources().find_tag(call.principal, space, name));
  const store::StreamHandle stream = WEIR_TRY(space.catalog(call.principal))->find_stream(name);
  if (!origin && !stream)
    return error(Code::kNotFound, "there is no tag or stream {}", quote(name));

  std::vector<Stage> stages;
  if (origin) stages.push_back(source_stage(*origin));
  if (stream) {
    LastEvent last;
    store::HistoryReader history = WEIR_TRY(space.history(call.principal));
    last.rows.reset(stream->layout().shape());
    if (const store::Slice slice = WEIR_TRY(history.last(*stream)); !slice.empty())
      last.rows.append(*slice.rows, slice.begin, slice.end);
    stages.push_back(store_stage(stream, last));
    WEIR_TRY(call.hub.jobs().each_job(call.principal, [&](push::Job& job) -> Status {
      if (&job.space() == &space) stages.push_back(WEIR_TRY(job_stage(job, stream, last)));
      return {};
    }));
    if (std::ranges::none_of(stages, [](const Stage& stage) {
          return stage.kind == "job" && stage.state != "skipped";
        })) {
      stages.push_back({"job", "", "stopped", "no job selects the tag"});
    }
  } else {
    stages.push_back({"store", name, "stopped", "it has no stream yet"});
  }

  JsonWriter json = call.reply();
  json.begin_array();
  for (const Stage& stage : stages) {
    json.begin_object()
        .member("stage", stage.kind)
        .member("name", stage.name)
        .member("state", stage.state);
    json.member("message", as_utf8(stage.message)).end_object();
  }
  json.end_array();
  return {};
}

}  // namespace

Routes why_routes() {
  return {{"GET", "/weir/v1/why/{tag}?tenant&namespace", explain_tag,
           "Follows a tag from its device to each destination", "-> 200 object[]"}};
}

}  // namespace weir::api
