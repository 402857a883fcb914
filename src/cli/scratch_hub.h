#pragma once

#include <sys/types.h>

#include "client/client.h"

namespace weir::cli {

// `weir serve` as a child process, on loopback, in a temporary folder that goes with it.
class ScratchHub {
 public:
  static Result<std::unique_ptr<ScratchHub>> create(std::string_view config);
  ~ScratchHub();

  // Returns once it serves, at the same address as before.
  Status start();
  // As with kill -9.
  void kill();
  // Valid once it has been started.
  const client::Account& account() const { return account_; }

 private:
  explicit ScratchHub(std::string folder) : folder_(std::move(folder)) {}
  Status spawn();

  const std::string folder_;
  client::Account account_;
  pid_t process_ = 0;
};

}  // namespace weir::cli
