#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/file_system.h"
#include "base/input.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/read_output.h"
#include "cli/remote.h"
#include "client/retry.h"
#include "client/stream_reader.h"

namespace weir::cli {
namespace {

struct ReadOptions {
  std::vector<std::string> searches;
  std::vector<std::string> ids;
  std::vector<std::string> resource_files;
  bool from_stdin = false;
  std::optional<std::string> interval;
  bool no_change_broker = false;
  std::string target = "data";
  std::string format = "json";
  std::string state_file;
  bool lists = false;
};

// Turns SIGINT, SIGTERM and SIGHUP into a request to stop. Make it before any other thread.
class StopOnSignal {
 public:
  StopOnSignal() {
    sigemptyset(&signals_);
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) sigaddset(&signals_, signal);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
    std::signal(SIGPIPE, SIG_IGN);
    waiter_ = std::jthread([this](const std::stop_token& is_done) {
      // A second signal ends a program that is stuck writing to a full pipe.
      for (int signal = 0; sigwait(&signals_, &signal) == 0 && !is_done.stop_requested();) {
        if (!source_.request_stop()) std::_Exit(EXIT_FAILURE);
      }
    });
  }
  ~StopOnSignal() {
    waiter_.request_stop();
    pthread_kill(waiter_.native_handle(), SIGHUP);
  }

  std::stop_token token() const { return source_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source source_;
  std::jthread waiter_;
};

// Calls `take` with each line of standard input that is not blank, until its end or `stop`.
Status for_each_input_line(const std::stop_token& stop,
                           const std::function<Status(std::string)>& take) {
  constexpr int kLookAtStopMilliseconds = 100;
  constexpr std::size_t kLongestLine = 64 * limits::kMiB;
  std::string line;
  std::vector<char> piece(64 * limits::kKiB);
  const auto end_line = [&] {
    std::string whole = std::exchange(line, "");
    return trim(whole).empty() || stop.stop_requested() ? Status() : take(std::move(whole));
  };
  while (!stop.stop_requested()) {
    pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
    if (poll(&input, 1, kLookAtStopMilliseconds) <= 0) continue;
    const ssize_t size = read(STDIN_FILENO, piece.data(), piece.size());
    if (size <= 0) break;
    const auto parts = split({piece.data(), static_cast<std::size_t>(size)}, '\n');
    for (const std::string_view& part : parts) {
      line += part;
      if (line.size() > kLongestLine) return invalid("a line of input is longer than 64 MiB");
      if (&part != &parts.back()) WEIR_TRY(end_line());
    }
  }
  return end_line();
}

// The polls of one run of the command.
class ReadSession {
 public:
  ReadSession(client::ReaderOptions reading, ReadOutput output, const std::string& state_file)
      : reader_(std::move(reading), clock_),
        output_(std::move(output)),
        state_file_(state_file.empty() ? "" : std::filesystem::absolute(state_file)) {}

  Status load_state() {
    if (state_file_.empty()) return {};
    lock_ = WEIR_TRY(real_file_system().lock(state_file_.string() + ".lock"));
    const Result<Buffer> saved = read_file(real_file_system(), state_file_);
    if (saved.status().code() == Code::kNotFound) return {};
    WEIR_TRY(saved.status());
    return saved->empty() ? Status() : reader_.restore(saved->view());
  }

  Status list_streams() {
    WEIR_TRY(reader_.select(signals_.token()));
    return output_.print_streams(reader_.streams());
  }

  Status read_once() {
    do {
      WEIR_TRY(poll_and_print({}));
    } while (has_more_);
    return failure_;
  }

  Status read_on_timer(Ticks interval) {
    for (auto due = std::chrono::steady_clock::now();;) {
      WEIR_TRY(poll_and_print({}));
      // Waiting will not mend a mistake in the selection or the credentials.
      if (!has_succeeded_ && failure_.code() != Code::kUnavailable) return failure_;
      report_failure();
      const auto now = std::chrono::steady_clock::now();
      due = has_more_ ? now : std::max(due + interval, now);
      if (!client::pause(std::chrono::ceil<Ticks>(due - now), signals_.token()).ok()) return {};
    }
  }

  Status read_on_messages() {
    WEIR_TRY(for_each_input_line(signals_.token(), [&](std::string line) -> Status {
      const auto members = client::split_object(line);
      if (members.ok() && Json::parse(line).status().ok()) {
        WEIR_TRY(poll_and_print(*members));
      } else {
        failure_ = invalid("the message {} is not a JSON object", quote(line));
        WEIR_TRY(output_.print_failure(failure_, {}));
      }
      report_failure();
      return {};
    }));
    return has_succeeded_ || failure_.ok() ? Status() : invalid("no poll succeeded");
  }

  Status finish() { return state_file_.empty() ? reader_.close() : save_state(); }

 private:
  // Fails only if the output or the state cannot be written.
  Status poll_and_print(std::span<const client::RawMember> message) {
    const Result<client::Changes> changes = reader_.poll(signals_.token());
    has_more_ = changes.ok() && changes->has_more;
    if (!changes.ok() && signals_.token().stop_requested()) return {};
    failure_ = changes.status();
    if (!changes.ok()) return output_.print_failure(failure_, message);
    WEIR_TRY(output_.print(*changes, message));
    reader_.confirm();
    has_succeeded_ = true;
    return save_state();
  }

  void report_failure() const {
    if (!failure_.ok()) fmt::print(stderr, "weir: {}\n", failure_.message());
  }

  Status save_state() const {
    if (state_file_.empty()) return {};
    return replace_file(real_file_system(), state_file_.parent_path(), state_file_.filename(),
                        reader_.state());
  }

  StopOnSignal signals_;
  SystemClock clock_;
  client::StreamReader reader_;
  ReadOutput output_;
  std::filesystem::path state_file_;
  std::shared_ptr<File> lock_;
  Status failure_;  // Of the last poll.
  bool has_succeeded_ = false;
  bool has_more_ = false;
};

Result<client::Selection> selection_to_read(const ReadOptions& options) {
  client::Selection selection{options.searches};
  if (std::ranges::any_of(options.searches, [](auto& text) { return trim(text).empty(); })) {
    return invalid("--search is empty; for every stream, give '*'");
  }
  for (const std::string& id : options.ids) selection.resources.push_back({id});
  for (const std::string& path : options.resource_files) {
    auto listed = WEIR_TRY(client::parse_resources(WEIR_TRY(read_input(path))).with_context(path));
    std::ranges::move(listed, std::back_inserter(selection.resources));
  }
  if (!selection.empty()) return selection;
  return invalid("select at least one stream, with --search, --stream or --resource-file");
}

Result<ReadOutput> output_of_read(const ReadOptions& options,
                                  const client::ReaderOptions& reading) {
  constexpr auto kFormats = std::to_array<std::string_view>({"json", "jsonl", "csv"});
  const auto* format =
      std::ranges::find_if(kFormats, [&](auto name) { return same_word(name, options.format); });
  if (format == kFormats.end()) {
    return invalid("--format: {} is not one of {}", quote(options.format), join(kFormats, ", "));
  }
  if (options.target.empty() || options.target == "crosser" || !is_utf8(options.target)) {
    return invalid("--target-property cannot be {}", quote(options.target));
  }
  const auto has_place = [](auto& resource) { return !(resource.tenant + resource.space).empty(); };
  const bool names_places = !reading.account.community.empty() ||
                            reading.account.space.find(',') != std::string::npos ||
                            std::ranges::any_of(reading.selection.resources, has_place);
  return ReadOutput(static_cast<ReadOutput::Format>(format - kFormats.begin()), options.target,
                    names_places);
}

Status read_streams(const ReadOptions& options, const Remote& remote) {
  std::optional<Ticks> interval;
  if (options.interval) {
    const bool is_bare = parse_float<double>(*options.interval).has_value();
    interval = parse_duration(*options.interval + (is_bare ? "s" : ""));
    if (interval <= Ticks()) return invalid("--interval: give a duration such as 5s or 250ms");
    if (options.from_stdin) return invalid("give either --stdin or --interval, not both");
  }
  const bool keeps_state = !options.state_file.empty();
  if (keeps_state && options.no_change_broker) {
    return invalid("--state keeps a signup, and with --no-change-broker there is none");
  }
  client::ReaderOptions reading;
  reading.selection = WEIR_TRY(selection_to_read(options));
  reading.account = WEIR_TRY(remote.account());
  reading.follow.change_broker =
      !options.no_change_broker && (keeps_state || options.from_stdin || interval);

  ReadOutput output = WEIR_TRY(output_of_read(options, reading));
  ReadSession session(std::move(reading), std::move(output), options.state_file);
  if (options.lists) return session.list_streams();
  WEIR_TRY(session.load_state().with_context("--state " + options.state_file));
  const Status outcome = options.from_stdin ? session.read_on_messages()
                         : interval         ? session.read_on_timer(*interval)
                                            : session.read_once();
  const Status finished = session.finish();
  return outcome.ok() ? finished : outcome;
}

}  // namespace

void add_read_command(const Command& weir) {
  auto& options = weir.keep<ReadOptions>();
  const Command read =
      weir.add("read", "Read last values and then changes, from Weir, CONNECT or Edge Data Store",
               "weir read --search 'pump*' --interval 5s");
  const Remote& remote = Remote::declare(read);
  read.option("--search QUERY", options.searches,
              "An exact match of any field, unless it has wildcards, field names or operators")
      .option("--stream ID", options.ids, "A stream by its id; may be repeated")
      .option("--resource-file FILE", options.resource_files, R"(JSON such as [{"id":"a"}])")
      .option("--stdin", options.from_stdin, "Poll for each line of input, a JSON object")
      .option("--interval DURATION", options.interval, "Poll on a timer, such as 5s")
      .option("--no-change-broker", options.no_change_broker, "Give last values at every poll")
      .option("--target-property NAME", options.target, "The array of entries; default data")
      .option("--format FORMAT", options.format, "json (default), jsonl or csv")
      .option("--state FILE", options.state_file, "Keep the signup and bookmark across restarts")
      .option("--list", options.lists, "Only print the selected streams, as a resource file")
      .run([&options, &remote] { return read_streams(options, remote); });
}

}  // namespace weir::cli
