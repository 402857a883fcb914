#pragma once

#include <string>
#include <vector>

#include "base/status.h"
#include "base/time.h"

namespace weir::push {

// Signs JSON Web Tokens with a PEM private key.
struct JwtSigner {
  std::string algorithm;  // RS256 or ES256.
  std::string key;
  std::string key_id;  // Left out if empty.
  std::vector<std::pair<std::string, std::string>> claims;

  // Adds `iat` and `exp`.
  Result<std::string> token(Time now, Ticks lifetime) const;
  // Whether the key suits the algorithm.
  Status check() const;
};

}  // namespace weir::push
