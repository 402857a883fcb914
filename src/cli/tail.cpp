#include <csignal>
#include <thread>

#include "cli/commands.h"
#include "cli/stream_choice.h"

namespace weir::cli {
namespace {

struct TailOptions {
  bool last = false;
  std::int64_t count = 0;
};

// Turns Ctrl-C and SIGTERM into a request to stop, so that the signup can be deleted.
class Interruption {
 public:
  Interruption() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    watcher_ = std::jthread([this] {
      int signal = 0;
      sigwait(&signals_, &signal);
      stop_.request_stop();
    });
  }
  Interruption(const Interruption&) = delete;
  ~Interruption() {
    if (!stop_.stop_requested()) pthread_kill(watcher_.native_handle(), SIGINT);
  }

  std::stop_token token() const { return stop_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source stop_;
  std::jthread watcher_;
};

class Tail {
 public:
  Tail(client::Client& hub, bool as_json, const TailOptions& options)
      : hub_(hub), as_json_(as_json), options_(options) {}

  Status follow(const std::string& signup, std::string bookmark, const std::stop_token& stop) {
    if (options_.last) {
      const Json snapshot = WEIR_TRY(hub_.call_for_json("GET", signup + "/snapshot"));
      for (const auto& [id, event] : snapshot["last"].members()) print(id, "Last", event);
      bookmark = snapshot["bookmark"].text();
    }
    fmt::print(stderr, "Following changes; Ctrl-C stops.\n");
    for (bool was_down = false;
         std::fflush(stdout) == 0 && !has_enough() && !stop.stop_requested();) {
      const auto reply =
          hub_.call({.url = fmt::format("{}/updates?wait=30&bookmark={}", signup, bookmark)}, stop);
      const bool is_down = reply.status().code() == Code::kUnavailable;
      if (is_down && !was_down && !stop.stop_requested())
        fmt::print(stderr, "Trying again: {}\n", reply.status().message());
      was_down = is_down;
      if (is_down) {
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
        continue;
      }
      WEIR_TRY(reply.status());
      const Json page = Json::parse(reply->body);
      for (const Json& entry : page["data"].items()) {
        const std::string operation = entry["operation"].text();
        const Json events = entry["events"];
        for (const Json& event : operation == "RemoveWindow" ? std::vector{events} : events.items())
          print(entry["resourceId"].text(), operation, event);
      }
      bookmark = page["bookmark"].text();
      WEIR_TRY(page.status());
    }
    return {};
  }

 private:
  bool has_enough() const { return options_.count > 0 && printed_ >= options_.count; }

  // For a RemoveWindow, `event` is the array of its two ends.
  void print(std::string_view stream, std::string_view operation, const Json& event) {
    if (has_enough()) return;
    ++printed_;
    std::string line;
    if (as_json_) {
      line = json_object([&](JsonWriter& json) {
        json.member("stream", stream)
            .member("operation", operation)
            .key(event.is_array() ? "window" : "event")
            .raw_value()
            .append(event.json_text());
      });
    } else {
      line = fmt::format("{}  {}", stream, operation);
      for (const Json& part : event.is_array() ? event.items() : std::vector{event}) {
        for (const auto& [name, value] : part.members()) {
          if (value.present())
            line +=
                fmt::format("  {}={}", name, value.is_text() ? value.text() : value.json_text());
        }
      }
      line = printable(line);
    }
    std::puts(line.c_str());
  }

  client::Client& hub_;
  const bool as_json_;
  const TailOptions& options_;
  std::int64_t printed_ = 0;
};

}  // namespace

void add_tail_command(const Command& weir) {
  const HubCommand command(weir, "tail", "Print changes as they happen, a line each",
                           "weir tail 'pump*' --last");
  const StreamChoice& choice = StreamChoice::declare(command);
  auto& options = command->keep<TailOptions>();
  command->option("--last", options.last, "Begin with each stream's last value")
      .option("--count N", options.count, "Stop after this many lines");
  command.run([&](client::Client& hub, bool as_json) -> Status {
    const Interruption interruption;
    const Json signup = WEIR_TRY(choice.sign_up(hub, "weir tail"));
    const std::string path = "~/signups/" + signup["id"].text();
    Status followed =
        Tail(hub, as_json, options).follow(path, signup["bookmark"].text(), interruption.token());
    // If the hub is down, the signup expires by itself.
    static_cast<void>(hub.send({"DELETE", path}));
    return followed;
  });
}

}  // namespace weir::cli
