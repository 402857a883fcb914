#include "base/text.h"
#include "cli/commands.h"
#include "cli/drill.h"
#include "cli/remote.h"
#include "model/json_writer.h"

namespace weir::cli {
namespace {

struct JobOptions {
  const Remote* remote = nullptr;
  std::string name;
  std::int64_t count = 10;
  std::string start;
  std::string end;
  bool resend = false;
  bool discard = false;

  Result<Json> call(std::string method, std::string_view rest, std::string_view body = "") const {
    return WEIR_TRY(remote->connect())
        .call_for_json(std::move(method),
                       fmt::format("/weir/v1/jobs/{}{}", link::percent_encode(name), rest), body);
  }
};

Status list_jobs(const Remote& remote) {
  const Json jobs = WEIR_TRY(WEIR_TRY(remote.connect()).call_for_json("GET", "/weir/v1/jobs"));
  std::size_t width = 3;
  for (const Json& job : jobs.items())
    width = std::max(width, count_characters(job["name"].text()));
  const auto print_row = [&](const auto&... cells) {
    fmt::print("{1:{0}}  {2:8}  {3:10}  {4:>12}  {5:>12}  {6:>10}  {7:>6}  {8:>6}  {9}\n", width,
               cells...);
  };
  print_row("JOB", "STATE", "TO", "SELECTED", "DELIVERED", "WAITING", "PARKED", "LOST", "OLDEST");
  for (const Json& job : jobs.items()) {
    const Json oldest = job["oldest_waiting_seconds"];
    print_row(job["name"].text(), job["state"].text(), job["destination"].text(),
              job["selected"].integer(), job["delivered"].integer(), job["waiting"].integer(),
              job["parked"].integer(), job["lost"].integer(),
              oldest.present() ? format_duration(std::chrono::seconds(oldest.integer())) : "-");
    for (const char* note : {"description", "message", "caveat"}) {
      if (!job[note].text().empty()) fmt::print("  {}\n", job[note].text());
    }
    if (job["omitted"].integer() > 0)
      fmt::print("  {} record(s) omitted, which the format cannot express\n",
                 job["omitted"].integer());
    for (const Json& loss : job["losses"].items()) {
      fmt::print("  lost {}{}, as {}\n", loss["records"].integer(),
                 loss["start"].present()
                     ? fmt::format(" from {} to {}", loss["start"].text(), loss["end"].text())
                     : "",
                 loss["cause"].text());
    }
  }
  return jobs.status();
}

Status preview_job(const JobOptions& job) {
  const Json preview = WEIR_TRY(job.call("GET", fmt::format("/preview?count={}", job.count)));
  if (preview["topic"].present()) fmt::print(stderr, "Topic: {}\n", preview["topic"].text());
  if (!preview["payload"].present()) fmt::print(stderr, "The payload is binary; in base64:\n");
  fmt::print("{}\n",
             trim(preview[preview["payload"].present() ? "payload" : "payload_base64"].text()));
  return preview.status();
}

Status test_job(const JobOptions& job) {
  const Json outcome = WEIR_TRY(job.call("POST", "/test"));
  if (!outcome["ok"].boolean()) return {Code::kUnavailable, outcome["message"].text()};
  fmt::print("The destination of job {} answers.\n", quote(job.name));
  return {};
}

Status set_job_paused(const JobOptions& job, bool paused) {
  const Json status = WEIR_TRY(job.call("POST", paused ? "/pause" : "/resume"));
  fmt::print("Job {} is {}; {} record(s) wait.\n", quote(job.name), paused ? "paused" : "resumed",
             status["waiting"].integer());
  return status.status();
}

Status print_moved(Result<Json> reply, std::string_view fate) {
  fmt::print("{} record(s) {}.\n", WEIR_TRY(reply)["records"].integer(), fate);
  return {};
}

Status handle_parked(const JobOptions& job) {
  if (job.resend && job.discard) return invalid("give either --resend or --discard");
  if (job.resend) return print_moved(job.call("POST", "/parked/resend"), "queued");
  if (job.discard) return print_moved(job.call("DELETE", "/parked"), "counted as lost");
  const link::HttpReply reply =
      WEIR_TRY(WEIR_TRY(job.remote->connect())
                   .call({.url = fmt::format("/weir/v1/jobs/{}/parked?count={}",
                                             link::percent_encode(job.name), job.count)}));
  fmt::print("{}\n", reply.body);
  return {};
}

Status resend_history(const JobOptions& job) {
  Buffer body;
  JsonWriter(body).begin_object().member("start", job.start).member("end", job.end).end_object();
  return print_moved(job.call("POST", "/resend", body.view()), "queued");
}

Status explain_tag(const Remote& remote, const std::string& tag) {
  const Json stages = WEIR_TRY(
      WEIR_TRY(remote.connect()).call_for_json("GET", "/weir/v1/why/" + link::percent_encode(tag)));
  for (const Json& stage : stages.items()) {
    const std::string name = stage["name"].text();
    fmt::print("{:8} {}{}: {}\n", stage["state"].text(), stage["stage"].text(),
               name.empty() ? "" : " " + name, stage["message"].text());
  }
  return stages.status();
}

}  // namespace

void add_job_commands(const Command& weir) {
  const Command jobs = weir.add("jobs", "List the running hub's jobs, or act on one", "weir jobs");
  auto& job = weir.keep<JobOptions>();
  job.remote = &Remote::declare(jobs);
  jobs.run([&job] { return list_jobs(*job.remote); });
  const auto add = [&](const std::string& name, const std::string& help,
                       const std::string& more = "") {
    const Command command = jobs.add(name, help, fmt::format("weir jobs {} cloud{}", name, more));
    command.required("JOB", job.name, "The job's name");
    return command;
  };
  add("preview", "Print the message that the last values would make")
      .option("--count N", job.count, "At most this many records; default 10")
      .run([&job] { return preview_job(job); });
  add("test", "Try the destination without sending a record").run([&job] { return test_job(job); });
  add("pause", "Stop sending; the backlog grows meanwhile").run([&job] {
    return set_job_paused(job, true);
  });
  add("resume", "Go on sending, at once").run([&job] { return set_job_paused(job, false); });
  add("parked", "Print the records that were refused, as JSON", " --resend")
      .option("--count N", job.count, "At most this many records; default 10")
      .option("--resend", job.resend, "Queue them all again instead")
      .option("--discard", job.discard, "Count them all as lost instead")
      .run([&job] { return handle_parked(job); });
  add("resend", "Send a time window of history again",
      " --start 2026-03-01T08:00Z --end 2026-03-01T09:00Z")
      .required("--start TIME", job.start, "The first time; UTC unless it has an offset")
      .required("--end TIME", job.end, "The last time")
      .run([&job] { return resend_history(job); });

  const Command why =
      weir.add("why", "Follow a tag from its device to each destination", "weir why boiler.temp");
  auto& tag = weir.keep<std::string>();
  why.required("TAG", tag, "A tag's name or a stream's id")
      .run([&tag, &remote = Remote::declare(why)] { return explain_tag(remote, tag); });

  add_drill_command(weir);
}

}  // namespace weir::cli
