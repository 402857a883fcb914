#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>

#include "base/status.h"

namespace weir {

// Ends the test with the failure's message, from any depth of helper.
inline void must(const Status& status) {
  if (!status.ok()) throw std::runtime_error(std::string(status.message()));
}
template <typename T>
T must(Result<T> result) {
  must(result.status());
  return *std::move(result);
}

template <typename Outcome>
testing::AssertionResult fails(const Outcome& outcome, Code code, std::string_view words = "") {
  const Status status = status_of(outcome);
  if (status.code() == code && status.message().find(words) != std::string_view::npos) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << "got code " << static_cast<int>(status.code()) << ": " << status.message();
}

}  // namespace weir
