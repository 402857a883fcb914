#pragma once

#include <deque>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "base/status.h"

namespace weir::access {

// Codes that each stand for a token once, so that a link can sign a browser in without leaving a
// usable credential in its history. They end with the process. Safe to call from any thread.
class SignInCodes {
 public:
  static constexpr std::chrono::seconds kLifetime = std::chrono::minutes(15);
  // Past this many, a client's oldest code goes.
  static constexpr std::ptrdiff_t kMostPerClient = 10;

  explicit SignInCodes(const Clock& clock) : clock_(clock) {}

  std::string issue(const std::string& client_id, std::string token);
  // Gives the token, or kForbidden.
  Result<std::string> redeem(std::string_view code);

 private:
  struct Pending {
    std::string code;
    std::string client_id;
    std::string token;
    Time expires;
  };
  void drop_expired();

  const Clock& clock_;
  std::mutex mutex_;
  std::deque<Pending> pending_;
};

}  // namespace weir::access
