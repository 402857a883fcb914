#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "base/address.h"
#include "link/link.h"

namespace weir::link {

// The way into a cluster of brokers, of which any one will do to begin with.
struct Servers {
  std::vector<Address> addresses;
  std::optional<TlsOptions> tls;
  std::string username;  // Empty for none.
  std::string password;
  // The longest wait for an answer.
  std::chrono::milliseconds timeout{};

  // Separated by commas, each after `prefix`.
  std::string text(std::string_view prefix = "") const {
    std::string all;
    for (const Address& address : addresses)
      all += fmt::format("{}{}{}", all.empty() ? "" : ",", prefix, address.text());
    return all;
  }
};

// Owns an object of a C library, which `kFree` releases.
template <auto kFree>
struct Freeing {
  void operator()(auto* object) const { kFree(object); }
};
template <typename T, auto kFree>
using Owned = std::unique_ptr<T, Freeing<kFree>>;

}  // namespace weir::link
