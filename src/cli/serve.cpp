#include <malloc.h>
#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "api/http/server.h"
#include "api/router.h"
#include "base/logging.h"
#include "cli/commands.h"
#include "store/backup/snapshot.h"

namespace weir::cli {
namespace {

struct ServeOptions {
  std::optional<std::string> config_file;
  std::optional<std::string> data_folder;
  std::optional<std::string> listen;
  bool reset_admin = false;
};

// Before any thread starts, so that all inherit it and only `sigwait` sees these.
sigset_t block_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // A peer that hangs up, or a file that outgrows its limit, is an error to handle.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return signals;
}

void tune_process() {
  rlimit descriptors{};
  if (getrlimit(RLIMIT_NOFILE, &descriptors) == 0) {
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
  }
  // Otherwise each request's buffers go back to the kernel and are faulted in anew.
  mallopt(M_MMAP_THRESHOLD, 4 * limits::kMiB);
  mallopt(M_TRIM_THRESHOLD, 8 * limits::kMiB);
  // The usual eight for each core would each keep their own free memory.
  mallopt(M_ARENA_MAX, static_cast<int>(std::max(2U, std::thread::hardware_concurrency())));
}

Result<hub::Config> configure(const ServeOptions& options) {
  hub::Config config = WEIR_TRY(options.config_file ? hub::load_config(*options.config_file)
                                                    : hub::parse_config("", ""));
  if (options.data_folder) config.data_folder = *options.data_folder;
  if (options.listen) {
    config.server.listen =
        WEIR_TRY(parse_address(*options.listen, hub::kDefaultPort).with_context("--listen"));
  }
  return config;
}

Result<std::optional<api::Certificate>> certificate_for(const hub::ServerConfig& config,
                                                        const api::HttpServer& server,
                                                        const std::string& data_folder) {
  using api::Certificate;
  if (!config.certificate_file.empty())
    return WEIR_TRY(Certificate::load(config.certificate_file, config.key_file));
  if (server.is_loopback() || config.plain_http) return std::optional<Certificate>();
  return WEIR_TRY(
      Certificate::load_or_generate(real_file_system(), data_folder + "/tls", config.listen.host));
}

// For the commands: the URL from this machine, and on a second line the certificate to trust.
Status write_address_file(const std::string& folder, Address address,
                          const std::optional<api::Certificate>& certificate) {
  if (address.host == "0.0.0.0") address.host = "127.0.0.1";
  if (address.host == "::") address.host = "::1";
  if (certificate) address.host = certificate->valid_host(address.host);
  return replace_file(real_file_system(), folder, "address",
                      certificate
                          ? fmt::format("https://{}\n{}\n", address.text(), certificate->file())
                          : fmt::format("http://{}\n", address.text()));
}

// Returns after SIGTERM or SIGINT, once the hub has shut down.
Status serve(const ServeOptions& options) {
  const sigset_t signals = block_signals();
  tune_process();
  hub::Config config = WEIR_TRY(configure(options));
  const hub::ServerConfig serving = config.server;
  const std::string folder = config.data_folder;

  const SystemClock clock;
  const auto hub = WEIR_TRY(hub::Hub::open(real_file_system(), clock, std::move(config)));
  store::remove_snapshots(folder, Ticks::zero());
  const api::Router router(*hub, {serving.anonymous_loopback, std::filesystem::absolute(folder)});
  auto server = WEIR_TRY(api::HttpServer::listen(serving.listen));
  const auto certificate = WEIR_TRY(certificate_for(serving, *server, folder));
  if (options.reset_admin)
    WEIR_TRY(hub->directory().clients.reset_administrator(real_file_system(), folder));
  WEIR_TRY(write_address_file(folder, server->address(), certificate));
  hub->start();
  server->start(certificate, [&router](api::Exchange& exchange) { router.handle(exchange); });
  if (certificate)
    inform("the certificate's SHA-256 fingerprint is {}", certificate->fingerprint());
  inform("serving on {}://{} with data in {}", certificate ? "https" : "http",
         server->address().text(), folder);

  for (int signal = 0; sigwait(&signals, &signal) == 0 && signal == SIGHUP;) {
    if (const auto reloaded = hub->reload(); !reloaded.ok()) {
      warn("SIGHUP changed nothing: {}", status_of(reloaded).message());
    }
  }
  inform("shutting down");
  server.reset();
  static_cast<void>(real_file_system().remove(folder + "/address"));
  return hub->stop().with_context("the last checkpoint failed; nothing acknowledged is lost");
}

}  // namespace

void add_serve_command(const Command& weir) {
  auto& options = weir.keep<ServeOptions>();
  weir.add("serve", "Run the hub until SIGTERM or Ctrl-C",
           "weir serve --config plant.toml --data /var/lib/weir")
      .option("--config FILE", options.config_file, "Sources, jobs and settings")
      .option("--data DIR", options.data_folder, "The data folder; default weir-data")
      .option("--listen HOST:PORT", options.listen, "Default 127.0.0.1:5590")
      .option("--reset-admin", options.reset_admin,
              "Write a new admin.json, and end the old secret")
      .run([&options] { return serve(options); });
}

}  // namespace weir::cli
