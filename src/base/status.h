#pragma once

#include <fmt/core.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace weir {

enum class Code {
  kOk,
  kInvalid,          // The input is wrong; sending it again cannot help.
  kUnauthenticated,  // The caller is unknown.
  kForbidden,        // The caller is known and lacks the right.
  kNotFound,
  kConflict,
  kStale,  // A definition changed after the request was prepared; prepare it again.
  kUnmet,  // A condition that the request set does not hold.
  kTooLarge,
  kTooOften,
  kGone,         // The data existed, and has expired or been lost.
  kDamaged,      // Stored bytes failed their check.
  kUnavailable,  // A disk or peer failed; a retry may work. A write's outcome is unknown.
};

// Success, or an expected failure with a message for the user.
class [[nodiscard]] Status {
 public:
  using Parameters = std::vector<std::pair<std::string, std::string>>;

  Status() = default;
  Status(Code code, std::string message);

  bool ok() const { return failure_ == nullptr; }
  Code code() const { return ok() ? Code::kOk : failure_->code; }
  std::string_view message() const { return ok() ? std::string_view() : failure_->message; }
  // Facts that a program can act on, such as the stream concerned.
  Parameters parameters() const { return ok() ? Parameters() : failure_->parameters; }

  // These leave a success as it is.
  Status with_context(std::string_view context) const;
  Status with_parameter(std::string name, std::string value) const;

 private:
  struct Failure {
    Code code;
    std::string message;
    Parameters parameters;
  };
  explicit Status(Failure failure);

  std::shared_ptr<const Failure> failure_;
};

template <typename... Args>
Status error(Code code, fmt::format_string<Args...> format, const Args&... args) {
  return {code, fmt::vformat(format, fmt::make_format_args(args...))};
}

template <typename... Args>
Status invalid(fmt::format_string<Args...> format, const Args&... args) {
  return {Code::kInvalid, fmt::vformat(format, fmt::make_format_args(args...))};
}

[[noreturn]] void fail_check(const char* condition, const char* file, int line);

// Stops the program on a bug of our own, in every build. Never use it on input.
#define WEIR_CHECK(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::weir::fail_check(#condition, __FILE__, __LINE__))

// A value, or the failure that prevented it.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(Status failure) : status_(std::move(failure)) { WEIR_CHECK(!status_.ok()); }
  template <typename U = T>
    requires std::is_convertible_v<U, T>
  Result(U&& value) : value_(std::in_place, std::forward<U>(value)) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const& { return status_; }
  Status status() && { return std::move(status_); }

  T& operator*() & {
    WEIR_CHECK(ok());
    return *value_;
  }
  const T& operator*() const& {
    WEIR_CHECK(ok());
    return *value_;
  }
  T&& operator*() && { return std::move(**this); }
  T* operator->() { return &**this; }
  const T* operator->() const { return &**this; }

  Result with_context(std::string_view context) && {
    status_ = status_.with_context(context);
    return std::move(*this);
  }

 private:
  Status status_;
  std::optional<T> value_;
};

inline Status status_of(const Status& status) { return status; }
template <typename T>
Status status_of(const Result<T>& result) {
  return result.status();
}

inline void take_value(const Status& /*success*/) {}
template <typename T>
T take_value(Result<T>& result) {
  return *std::move(result);
}

// Returns a failed Status or Result from the enclosing function; otherwise yields its value.
// In a braced initialiser it must come first, since g++ would not destroy the members before it.
#define WEIR_TRY(...)                                               \
  ({                                                                \
    auto&& weir_outcome = (__VA_ARGS__);                            \
    if (!weir_outcome.ok()) return ::weir::status_of(weir_outcome); \
    ::weir::take_value(weir_outcome);                               \
  })

}  // namespace weir
