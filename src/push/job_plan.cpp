#include "push/job_plan.h"

#include <filesystem>

#include "base/limits.h"
#include "base/text.h"
#include "model/id.h"
#include "model/tag.h"
#include "push/payload/formats.h"

namespace weir::push {
namespace {

constexpr std::int64_t kSmallestBacklog = 256'000;

Result<Membership> read_members(const Settings& job) {
  Membership members{job.text("name"), job.find<std::vector<std::string>>("streams").value_or(
                                           std::vector<std::string>())};
  if (job.has("select") && !trim(job.text("select")).empty()) {
    if (const Status parsed = members.select(job.text("select")); !parsed.ok())
      return job.blame("select", parsed.message());
  } else if (!job.has("select") && !job.has("streams")) {
    WEIR_TRY(members.select("*"));
    members.is_default = true;
  }
  return members;
}

Result<TriggerPlan> read_trigger(const Settings& job) {
  const double min_change = job.get<double>("min_change");
  if (min_change < 0) return job.blame("min_change", "cannot be negative");
  TriggerPlan trigger{job.find<Ticks>("sample_interval"), min_change,
                      job.get<bool>("on_status_change"),
                      job.find<bool>("on_timestamp_change").value_or(min_change == 0)};
  if (job.text("trigger") == "periodic") {
    if (min_change > 0) return job.blame("min_change", "does not apply to a periodic job");
    trigger.sample_interval = trigger.sample_interval.value_or(job.get<Ticks>("push_interval"));
  } else {
    trigger.sample_interval.reset();
  }
  return trigger;
}

Result<DeliveryPlan> read_delivery(const DestinationSettings& settings,
                                   const DestinationPlan& destination) {
  const Settings& job = settings.job;
  DeliveryPlan plan{.push_interval = job.get<Ticks>("push_interval"),
                    .most_records = static_cast<std::size_t>(job.get<std::int64_t>("max_batch")),
                    .most_bytes = static_cast<std::size_t>(
                        job.find<std::int64_t>("max_bytes").value_or(destination.usual_bytes)),
                    .parks_larger = job.has("max_bytes") || destination.refuses_more,
                    .most_retries = job.get<std::int64_t>("max_retries"),
                    .retry_delay = job.get<Ticks>("retry_delay"),
                    .old_data_interval = job.get<Ticks>("old_data_interval"),
                    .records_per_second = job.find<std::int64_t>("max_rate").value_or(0)};
  if (plan.most_bytes < 256 || plan.most_bytes > limits::kBodyBytes) {
    return job.blame("max_bytes", fmt::format("must be from 256 bytes to {} MiB",
                                              limits::kBodyBytes / limits::kMiB));
  }
  if (job.has("payload_log")) {
    plan.payload_log =
        std::filesystem::absolute(std::filesystem::path(settings.folder) / job.text("payload_log"));
  }
  return plan;
}

Result<BacklogPlan> read_backlog(const Settings& job) {
  const std::optional<std::int64_t> most_bytes = job.find<std::int64_t>("max_backlog");
  if (most_bytes && *most_bytes < kSmallestBacklog)
    return job.blame("max_backlog", "must be at least 256KB");
  return BacklogPlan{job.get<bool>("store_and_forward"), job.text("order") == "live-first",
                     static_cast<std::uint64_t>(job.get<std::int64_t>("chunk_size")), most_bytes,
                     job.text("when_full") == "drop-oldest"};
}

Result<StatusTagIds> read_status_tags(const Settings& job) {
  std::string name(utf8_prefix(job.text("name"), 200));
  std::ranges::replace(name, '/', '.');
  std::vector<std::string> ids;
  for (const std::string_view part : {"ok", "last_success", "message"}) {
    const std::string key = fmt::format("{}_tag", part);
    std::string id =
        job.find<std::string>(key).value_or(fmt::format("{}{}.{}", kStatusTagPrefix, name, part));
    if (const Status valid = check_id(id); !valid.ok())
      return job.blame(job.has(key) ? key : "name", valid.message());
    if (std::ranges::any_of(ids, [&](const std::string& other) { return same_name(other, id); })) {
      return job.blame(key, "each status tag needs a name of its own");
    }
    ids.push_back(std::move(id));
  }
  return StatusTagIds{ids[0], ids[1], ids[2]};
}

std::vector<std::string_view> format_names() {
  std::vector<std::string_view> names;
  for (const Format& format : formats()) names.push_back(format.name);
  return names;
}

}  // namespace

const SettingList& job_settings() {
  using Kind = Setting::Kind;
  static const SettingList settings{
      {.name = "description", .help = "Shown in lists of jobs."},
      {"active", Kind::kBoolean, "true",
       "An inactive job sends nothing. If it has run before, its backlog grows meanwhile."},
      {.name = "select",
       .help =
           "A [search](search.md) whose bare terms match ids only. Later matches join by "
           "themselves. "
           "Without this or `streams`: the tags that name the job, or every stream if none does "
           "when it first runs."},
      {"streams", Kind::kTextList, {}, "Stream ids, as well as or instead of `select`."},
      {.name = "trigger",
       .preset = "change",
       .help = "Whether to send changes, or the last value of each stream at intervals.",
       .choices = {"change", "periodic"}},
      {.name = "sample_interval",
       .kind = Kind::kDuration,
       .help = "For `periodic`. Without it, `push_interval`.",
       .least = 10},
      {"min_change", Kind::kNumber, "0",
       "A value is sent once it is this far from the last one sent. Corrections, removals and "
       "changes of quality always are."},
      {"on_status_change", Kind::kBoolean, "true",
       "A change of alarm status is sent, however small the change of value."},
      {"on_timestamp_change",
       Kind::kBoolean,
       {},
       "Every new event is sent, even with the same value. The default is true unless `min_change` "
       "is set."},
      {.name = "push_interval",
       .kind = Kind::kDuration,
       .preset = "1s",
       .help = "Time between sends. A backlog is sent without pauses.",
       .least = 1,
       .most = 86'400'000},
      {.name = "format",
       .preset = "typed",
       .help = "The [payload](payloads.md).",
       .choices = format_names()},
      {"user_fields", Kind::kBoolean, "false",
       "Adds each stream's metadata to `typed` and `scada` records."},
      {"quote_integers", Kind::kBoolean, "false",
       "Writes 64-bit integers in `typed` records as strings, for readers that would round them."},
      {.name = "time_zone",
       .preset = "UTC",
       .help = "Of `TimeStamp` in `scada` records, such as `Europe/Berlin`."},
      {.name = "message_source",
       .help = "`MsgSource` in `scada` records. Without it, the name of the tag's source."},
      {"max_batch", Kind::kInteger, "5000", "Records in one message.", false, {}, 1, 1'000'000},
      {"max_bytes",
       Kind::kSize,
       {},
       "Bytes in one message; a record that is larger is parked. The default depends on the "
       "[destination](destinations.md)."},
      {"max_rate",
       Kind::kInteger,
       {},
       "Records sent in a second, backlog included. Without it, no limit.",
       false,
       {},
       1,
       1'000'000'000},
      {"max_retries",
       Kind::kInteger,
       "3",
       "Further attempts before a message is stored for later.",
       false,
       {},
       0,
       1000},
      {.name = "retry_delay",
       .kind = Kind::kDuration,
       .preset = "1s",
       .help = "The pause before each of those attempts.",
       .least = 1,
       .most = 86'400'000},
      {"store_and_forward", Kind::kBoolean, "true",
       "Without it, what cannot be delivered is dropped, and counted as lost."},
      {"chunk_size",
       Kind::kInteger,
       "100000",
       "Records in one file of the backlog.",
       false,
       {},
       1,
       100'000'000},
      {.name = "old_data_interval",
       .kind = Kind::kDuration,
       .preset = "5s",
       .help = "The pauses between attempts to send the backlog double up to this.",
       .least = 1,
       .most = 86'400'000},
      {.name = "order",
       .preset = "strict",
       .help =
           "`live-first` lets fresh records pass a backlog, unless they correct something in it.",
       .choices = {"strict", "live-first"}},
      {"max_backlog", Kind::kSize, {}, "The backlog's size on disk. Without it, no limit."},
      {.name = "when_full",
       .preset = "drop-oldest",
       .help = "What is lost, and counted, at `max_backlog`.",
       .choices = {"drop-oldest", "drop-newest"}},
      {"status_tags", Kind::kBoolean, "true", "Whether the job keeps the next three streams."},
      {.name = "ok_tag",
       .help = "Whether the last push succeeded. Without it, `weir.job.NAME.ok`."},
      {.name = "last_success_tag",
       .help = "When one last did. Without it, `weir.job.NAME.last_success`."},
      {.name = "message_tag", .help = "`OK`, or the error. Without it, `weir.job.NAME.message`."},
      {.name = "payload_log",
       .help = "A file that is replaced with each message before it is sent."},
  };
  return settings;
}

Result<JobPlan> plan_job(const DestinationKind& kind, const DestinationSettings& settings) {
  const Settings& job = settings.job;
  const std::string& format = job.text("format");
  if (std::ranges::find(kind.formats, format) == kind.formats.end()) {
    return job.blame("format", fmt::format("a destination of type {} takes: {}", kind.name,
                                           join(kind.formats, ", ")));
  }
  JobPlan plan;
  plan.name = job.text("name");
  plan.description = job.find<std::string>("description").value_or("");
  plan.active = job.get<bool>("active");
  plan.members = WEIR_TRY(read_members(job));
  plan.trigger = WEIR_TRY(read_trigger(job));
  plan.format = &*std::ranges::find(formats(), format, &Format::name);
  const auto* zone = WEIR_TRY(job.check("time_zone", find_time_zone(job.text("time_zone"))));
  plan.payload = {job.get<bool>("user_fields"), job.get<bool>("quote_integers"), zone,
                  job.find<std::string>("message_source").value_or("")};
  plan.backlog = WEIR_TRY(read_backlog(job));
  plan.destination_type = kind.name;
  plan.destination = WEIR_TRY(kind.plan(settings));
  plan.delivery = WEIR_TRY(read_delivery(settings, plan.destination));
  if (job.get<bool>("status_tags")) plan.status_tags = WEIR_TRY(read_status_tags(job));
  return plan;
}

}  // namespace weir::push
