#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <functional>

#include "load/audit.h"
#include "load/http_client.h"
#include "load/redis.h"
#include "load/victoria_metrics.h"
#include "load/weir.h"
#include "load/workload.h"
#include "load/writers.h"

namespace weir::load {
namespace {

struct Options {
  Shape shape;
  Batching batching;
  Endpoint endpoint;
  RedisAddress redis;
  FeedPosition feed;
  std::size_t passes = 1;
};

const CLI::Range kCount(std::int64_t{1}, std::int64_t{1'000'000'000});

// `work` returns the number of events it handled.
void print_timed(const std::function<std::size_t()>& work) {
  const auto start = std::chrono::steady_clock::now();
  const std::size_t events = work();
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  fmt::print("{{\"events\":{},\"wall_seconds\":{:.6f}}}\n", events, elapsed.count());
}

void write_timed(const Options& options, const std::function<void(const Workload&)>& write) {
  const Workload workload(options.shape);
  print_timed([&] {
    write(workload);
    return workload.events();
  });
}

void read_timed(const Options& options, Audit (&make_audit)(const Workload&),
                const std::function<void(const Workload&, Audit&)>& read) {
  const Workload workload(options.shape);
  print_timed([&] {
    std::size_t events = 0;
    for (std::size_t pass = 0; pass < options.passes; ++pass) {
      Audit audit = make_audit(workload);
      read(workload, audit);
      events += audit.finish();
    }
    return events;
  });
}

void add_shared_options(CLI::App& app, Options& options) {
  app.option_defaults()->always_capture_default();
  app.add_option("--streams", options.shape.streams, "Streams, each with a value per second")
      ->check(kCount);
  app.add_option("--events", options.shape.events, "Events in all; a multiple of --streams")
      ->check(kCount);
  app.add_option("--seed", options.shape.seed, "Decides the values");
  app.add_option("--start", options.shape.start_unix_seconds, "Unix time of the first events")
      ->check(CLI::Range(std::int64_t{0}, std::int64_t{8'000'000'000}));
  app.add_option("--passes", options.passes, "Times to repeat a read")->check(kCount);
  app.add_option("--token", options.endpoint.token, "Bearer token")->envname("WEIR_LOAD_TOKEN");
}

CLI::App* add_http_command(CLI::App& app, Options& options, const char* name, const char* purpose,
                           const char* url_help = "The server's root, without a final slash") {
  CLI::App* command = app.add_subcommand(name, purpose);
  command->add_option("url", options.endpoint.url, url_help)->required();
  return command;
}

void add_write_command(CLI::App& app, Options& options, const char* name, const char* purpose,
                       decltype(write_omf)& write_all) {
  CLI::App* write = add_http_command(app, options, name, purpose,
                                     "The whole URL, such as http://127.0.0.1:5590/write");
  write->add_option("--events-per-request", options.batching.events_per_request)->check(kCount);
  write->add_option("--connections", options.batching.connections)->check(CLI::Range(1, 1000));
  write->callback([&options, &write_all] {
    write_timed(options, [&](const Workload& workload) {
      write_all(workload, options.endpoint, options.batching);
    });
  });
}

using HttpRead = std::function<void(HttpClient&, const Workload&, Audit&)>;

CLI::App* add_http_read(CLI::App& app, Options& options, const char* name, const char* purpose,
                        Audit (&make_audit)(const Workload&), const HttpRead& read) {
  return add_http_command(app, options, name, purpose)->callback([&options, &make_audit, read] {
    HttpClient http(options.endpoint);
    read_timed(options, make_audit,
               [&](const Workload& workload, Audit& audit) { read(http, workload, audit); });
  });
}

void add_weir_commands(CLI::App& app, Options& options) {
  add_http_command(app, options, "weir-signup", "Sign up to the workload's streams, before writing")
      ->callback([&] {
        HttpClient http(options.endpoint);
        const FeedPosition position = create_weir_signup(http, Workload(options.shape));
        fmt::print("{{\"signup\":\"{}\",\"bookmark\":\"{}\"}}\n", position.signup_id,
                   position.bookmark);
      });
  CLI::App* feed =
      add_http_read(app, options, "weir-feed", "Check a signup's updates", Audit::of_all_events,
                    [&](HttpClient& http, const Workload&, Audit& audit) {
                      read_weir_feed(http, options.feed, audit);
                    });
  feed->add_option("--signup", options.feed.signup_id, "From weir-signup")->required();
  feed->add_option("--bookmark", options.feed.bookmark, "From weir-signup")->required();
  add_http_read(
      app, options, "weir-history", "Check Weir's history", Audit::of_all_events,
      [](HttpClient& http, const Workload&, Audit& audit) { read_weir_history(http, audit); });
  add_http_read(
      app, options, "weir-last", "Check Weir's last values", Audit::of_last_values,
      [](HttpClient& http, const Workload&, Audit& audit) { read_weir_last_values(http, audit); });
}

void add_victoria_metrics_commands(CLI::App& app, Options& options) {
  add_http_read(app, options, "victoria-history", "Check VictoriaMetrics' export",
                Audit::of_all_events, [](HttpClient& http, const Workload&, Audit& audit) {
                  read_victoria_metrics_export(http, audit);
                });
  add_http_read(app, options, "victoria-last", "Check VictoriaMetrics' instant query",
                Audit::of_last_values,
                [](HttpClient& http, const Workload& workload, Audit& audit) {
                  read_victoria_metrics_instant(http, workload.time(workload.events() - 1), audit);
                });
}

CLI::App* add_redis_command(CLI::App& app, Options& options, const char* name,
                            const char* purpose) {
  CLI::App* command = app.add_subcommand(name, purpose);
  command->add_option("host", options.redis.host)->required();
  command->add_option("port", options.redis.port)->required()->check(CLI::Range(1, 65'535));
  return command;
}

void add_redis_commands(CLI::App& app, Options& options) {
  add_redis_command(app, options, "redis-write", "Add the workload to a Redis stream")
      ->callback([&] {
        write_timed(options,
                    [&](const Workload& workload) { write_redis_stream(options.redis, workload); });
      });
  add_redis_command(app, options, "redis-feed", "Check that stream with XRANGE")->callback([&] {
    read_timed(options, Audit::of_all_events,
               [&](const Workload&, Audit& audit) { read_redis_stream(options.redis, audit); });
  });
}

int run(int argc, char** argv) {
  Options options;
  CLI::App app("Writes a seeded plant workload, or reads it back and checks every event.");
  app.require_subcommand(1)->fallthrough();
  add_shared_options(app, options);
  add_write_command(app, options, "write", "Send the workload as line protocol",
                    write_line_protocol);
  add_write_command(app, options, "write-omf", "Send the workload as OMF", write_omf);
  add_weir_commands(app, options);
  add_victoria_metrics_commands(app, options);
  add_redis_commands(app, options);
  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace
}  // namespace weir::load

int main(int argc, char** argv) {
  try {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    return weir::load::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "weir-load: %s\n", error.what());
    return 1;
  }
}
