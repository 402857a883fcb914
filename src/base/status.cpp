#include "base/status.h"

#include <cstdio>
#include <cstdlib>

namespace weir {

Status::Status(Code code, std::string message) : Status(Failure{code, std::move(message), {}}) {
  WEIR_CHECK(code != Code::kOk);
}

Status::Status(Failure failure) : failure_(std::make_shared<Failure>(std::move(failure))) {}

Status Status::with_context(std::string_view context) const {
  if (ok()) return *this;
  Failure failure = *failure_;
  failure.message = fmt::format("{}: {}", context, failure.message);
  return Status(std::move(failure));
}

Status Status::with_parameter(std::string name, std::string value) const {
  if (ok()) return *this;
  Failure failure = *failure_;
  failure.parameters.emplace_back(std::move(name), std::move(value));
  return Status(std::move(failure));
}

void fail_check(const char* condition, const char* file, int line) {
  fmt::print(stderr, "{}:{}: internal check failed: {}\n", file, line, condition);
  std::abort();
}

}  // namespace weir
