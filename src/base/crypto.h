#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Unguessable values, message authentication, and the text forms that carry them.
namespace weir {

std::string random_bytes(std::size_t count);
std::uint64_t random_word();
std::string random_guid();

std::string hmac_sha256(std::string_view key, std::string_view message);
// Takes the same time wherever the two differ.
bool same_secret(std::string_view a, std::string_view b);

std::string encode_base64(std::string_view bytes);
// The URL-safe alphabet, without padding.
std::string encode_base64url(std::string_view bytes);
// Takes either alphabet, with or without padding.
std::optional<std::string> decode_base64(std::string_view text);

}  // namespace weir
