#pragma once

#include <string>

#include "base/status.h"

// What the links have in common.
namespace weir::link {

struct TlsOptions {
  std::string ca_file;  // Trusted instead of the system's authorities.
  std::string certificate_file;
  std::string key_file;
  bool verify = true;
};

// Marks a failure in which the peer had been reached, and then closed the connection unanswered.
inline Status as_hang_up(const Status& failure) { return failure.with_parameter("HungUp", "true"); }

inline bool is_hang_up(const Status& failure) {
  const Status::Parameters parameters = failure.parameters();
  return !parameters.empty() && parameters.back().first == "HungUp";
}

}  // namespace weir::link
