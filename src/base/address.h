#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/status.h"

namespace weir {

struct Address {
  std::string host;  // Without the brackets of an IPv6 address.
  std::uint16_t port = 0;

  std::string text() const;
};

// HOST[:PORT] or [IPV6][:PORT].
Result<Address> parse_address(std::string_view text, std::uint16_t default_port);

// SCHEME://HOST[:PORT]. Its errors never repeat the text, which may hold a password by mistake.
Result<Address> parse_url(std::string_view text, std::string_view scheme,
                          std::uint16_t default_port);

}  // namespace weir
