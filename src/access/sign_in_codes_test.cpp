#include "access/sign_in_codes.h"

#include <gtest/gtest.h>

#include "base/testing/manual_clock.h"

namespace weir::access {
namespace {

TEST(SignInCodes, ACodeWorksOnceAndNotAfterItsLifetime) {
  ManualClock clock;
  SignInCodes codes(clock);
  const std::string used = codes.issue("a", "first");
  const std::string late = codes.issue("a", "second");
  clock.advance(SignInCodes::kLifetime - std::chrono::seconds(1));
  EXPECT_EQ(*codes.redeem(used), "first");
  EXPECT_FALSE(codes.redeem(used).ok());
  clock.advance(std::chrono::seconds(1));
  EXPECT_FALSE(codes.redeem(late).ok());
}

TEST(SignInCodes, AClientCrowdsOutOnlyItsOwnCodes) {
  const ManualClock clock;
  SignInCodes codes(clock);
  const std::string other = codes.issue("b", "other");
  const std::string oldest = codes.issue("a", "oldest");
  for (std::ptrdiff_t i = 0; i < SignInCodes::kMostPerClient; ++i) codes.issue("a", "newer");
  EXPECT_FALSE(codes.redeem(oldest).ok());
  EXPECT_EQ(*codes.redeem(other), "other");
}

}  // namespace
}  // namespace weir::access
