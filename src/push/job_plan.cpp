#include "push/job_plan.h"

#include "base/limits.h"
#include "base/text.h"

namespace weir::push {
namespace {

Result<std::shared_ptr<const feed::Selection>> read_selection(const Settings& job) {
  std::vector<feed::Resource> listed;
  if (job.has("streams")) {
    for (const std::string& id : job.get<std::vector<std::string>>("streams"))
      listed.push_back({id});
  }
  std::optional<Search> query;
  if (job.has("select") && !trim(job.text("select")).empty()) {
    query = WEIR_TRY(
        job.check("select", Search::parse(job.text("select"), Search::BareTerms::kIdOnly)));
  } else if (!job.has("select") && !job.has("streams")) {
    query = Search();
  } else if (listed.empty()) {
    return job.blame(job.has("select") ? "select" : "streams",
                     R"(the job selects nothing; select = "*" takes every stream)");
  }
  return std::make_shared<const feed::Selection>(std::move(listed), std::move(query));
}

}  // namespace

const SettingList& job_settings() {
  using Kind = Setting::Kind;
  static const SettingList settings{
      {"active", Kind::kBoolean, "true",
       "An inactive job sends nothing. If it has run before, its backlog grows meanwhile."},
      {.name = "select",
       .help = "A [search](search.md) whose bare terms match ids only. Later matches join by "
               "themselves. Without this or `streams`, every stream."},
      {"streams", Kind::kTextList, {}, "Stream ids, as well as or instead of `select`."},
      {.name = "trigger",
       .preset = "change",
       .help = "Every change is sent.",
       .choices = {"change"}},
      {.name = "format",
       .preset = "typed",
       .help = "The [payload](push.md).",
       .choices = {"typed"}},
      {.name = "order",
       .preset = "strict",
       .help = "Records go out in commit order.",
       .choices = {"strict"}},
      {"push_interval",
       Kind::kDuration,
       "1s",
       "Time between sends. A backlog is sent without pauses.",
       false,
       {},
       1},
      {"max_batch", Kind::kInteger, "5000", "Records in one message.", false, {}, 1, 1'000'000},
      {"max_bytes", Kind::kSize, "128KB",
       "Bytes in one message, unless a single record is larger."},
      {"retry_delay",
       Kind::kDuration,
       "1s",
       "The first pause after a failure. Pauses double, up to 5 s or this if it is longer.",
       false,
       {},
       1},
  };
  return settings;
}

Result<JobPlan> plan_job(const Settings& job, const DestinationKind& kind,
                         const Settings& destination) {
  JobPlan plan{job.text("name"),
               job.get<bool>("active"),
               WEIR_TRY(read_selection(job)),
               job.get<Ticks>("push_interval"),
               job.get<Ticks>("retry_delay"),
               static_cast<std::size_t>(job.get<std::int64_t>("max_batch")),
               static_cast<std::size_t>(job.get<std::int64_t>("max_bytes"))};
  if (plan.most_bytes > limits::kBodyBytes) {
    return job.blame("max_bytes",
                     fmt::format("must be at most {} MiB", limits::kBodyBytes / limits::kMiB));
  }
  plan.destination = WEIR_TRY(kind.make(destination));
  return plan;
}

}  // namespace weir::push
