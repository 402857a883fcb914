#pragma once

#include <fmt/core.h>

#include <string_view>

// The program's messages to its operator, on standard error. Never pass a secret.
namespace weir {

enum class Severity { kInfo, kWarning };

void write_message(Severity severity, std::string_view message);

template <typename... Args>
void inform(fmt::format_string<Args...> format, const Args&... args) {
  write_message(Severity::kInfo, fmt::vformat(format, fmt::make_format_args(args...)));
}

template <typename... Args>
void warn(fmt::format_string<Args...> format, const Args&... args) {
  write_message(Severity::kWarning, fmt::vformat(format, fmt::make_format_args(args...)));
}

}  // namespace weir
