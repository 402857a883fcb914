#include "cli/scratch_hub.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/file_system.h"
#include "base/input.h"
#include "base/text.h"

namespace weir::cli {

Result<std::unique_ptr<ScratchHub>> ScratchHub::create(std::string_view config) {
  std::error_code ignored;
  std::string folder = std::filesystem::temp_directory_path(ignored) / "weir-drill-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr)
    return error(Code::kUnavailable, "cannot make the folder {}", folder);
  std::unique_ptr<ScratchHub> hub(new ScratchHub(folder));
  WEIR_TRY(replace_file(real_file_system(), folder, "weir.toml", config));
  return hub;
}

ScratchHub::~ScratchHub() {
  kill();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

Status ScratchHub::spawn() {
  const std::string config = "--config=" + folder_ + "/weir.toml";
  const std::string data = "--data=" + folder_;
  const std::string messages = folder_ + "/messages";
  const std::string listen =
      "--listen=" +
      (account_.url.empty() ? "127.0.0.1:0" : account_.url.substr(account_.url.rfind('/') + 1));
  const pid_t child = fork();
  if (child < 0) return {Code::kUnavailable, "cannot start a process"};
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(open(messages.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600), STDERR_FILENO);
    execl("/proc/self/exe", "weir", "serve", config.c_str(), data.c_str(), listen.c_str(), nullptr);
    _exit(EXIT_FAILURE);
  }
  process_ = child;
  return {};
}

Status ScratchHub::start() {
  const std::string address_file = folder_ + "/address";
  static_cast<void>(real_file_system().remove(address_file));
  WEIR_TRY(spawn());
  while (!read_input(address_file).ok()) {
    if (waitpid(process_, nullptr, WNOHANG) != 0) {
      process_ = 0;
      return error(Code::kUnavailable, "the scratch hub did not start: {}",
                   trim(WEIR_TRY(read_input(folder_ + "/messages"))));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  if (!account_.url.empty()) return {};
  const Json administrator = Json::parse(WEIR_TRY(read_input(folder_ + "/admin.json")));
  account_ = {.url = std::string(trim(WEIR_TRY(read_input(address_file)))),
              .client_id = administrator["client_id"].text(),
              .client_secret = administrator["client_secret"].text()};
  return administrator.status();
}

void ScratchHub::kill() {
  if (process_ == 0) return;
  ::kill(process_, SIGKILL);
  waitpid(std::exchange(process_, 0), nullptr, 0);
}

}  // namespace weir::cli
