#include "base/address.h"

#include "base/numbers.h"
#include "base/text.h"

namespace weir {

std::string Address::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

Result<Address> parse_address(std::string_view text, std::uint16_t default_port) {
  std::uint16_t port = default_port;
  if (const std::size_t colon = text.rfind(':'); colon != text.npos && !text.ends_with(']')) {
    const auto number = parse_integer<std::uint16_t>(text.substr(colon + 1));
    if (!number) return invalid("the port must be a number up to 65535");
    port = *number;
    text = text.substr(0, colon);
  }
  const bool bracketed = text.starts_with('[') && text.ends_with(']');
  if (bracketed) text = text.substr(1, text.size() - 2);
  if (text.empty() || text.find_first_of(bracketed ? "/@[] " : "/@[] :") != text.npos) {
    return invalid("expected HOST:PORT, such as 127.0.0.1:{}", default_port);
  }
  return Address{std::string(text), port};
}

Result<Address> parse_url(std::string_view text, std::string_view scheme,
                          std::uint16_t default_port) {
  const std::string prefix = fmt::format("{}://", scheme);
  text = trim(text);
  if (!same_word(text.substr(0, prefix.size()), prefix)) {
    return invalid("expected an address such as {}127.0.0.1:{}", prefix, default_port);
  }
  if (text.find('@') != text.npos) return invalid("the address cannot hold a user or password");
  text.remove_prefix(prefix.size());
  if (text.ends_with('/')) text.remove_suffix(1);
  return parse_address(text, default_port);
}

}  // namespace weir
