#pragma once

#include <optional>
#include <string>
#include <vector>

#include "feed/selection.h"

namespace weir::feed {

// The numbers are part of the file formats.
enum class SignupState : std::uint8_t { kActivating = 0, kActive = 1, kExpired = 2 };

struct Signup {
  std::string id;
  std::string name;
  std::string namespace_key;
  std::string owner_client;
  std::string owner_tenant;
  SignupState state = SignupState::kActivating;
  Time created;
  Time modified;  // For an expired signup, when it expired.
  // Not before the last use. It is kept a little ahead, so that few uses need a write.
  Time used_until;
  std::string community;             // If it follows streams that are shared with one.
  std::optional<std::string> query;  // Streams that match are followed beside those listed.
};

// The stored forms. Resources are apart, since they can be many and change seldom.
std::string encode_signup(const Signup& signup);
Signup decode_signup(std::string id, std::string_view encoded);
std::string encode_resources(const std::vector<Resource>& resources);
std::vector<Resource> decode_resources(std::string_view encoded);

}  // namespace weir::feed
