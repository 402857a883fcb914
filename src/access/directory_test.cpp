#include "access/directory.h"

#include "model/json_reader.h"
#include "store/testing/test_store.h"

namespace weir::access {
namespace {

using namespace std::chrono_literals;

class DirectoryTest : public testing::Test {
 protected:
  Directory clients() { return {test.store().system(), test.clock}; }
  std::string bootstrap() {
    must(clients().ensure_administrator(test.disk, "data"));
    return Json::parse(must(read_file(test.disk, "data/admin.json")).view())["client_secret"]
        .text();
  }

  store::TestStore test;
};

TEST_F(DirectoryTest, ATokenLastsAnHourAcrossRestarts) {
  const std::string token = must(clients().issue_token({"admin", bootstrap()})).text;
  test.restart();
  test.clock.advance(59min);
  EXPECT_EQ(must(clients().check_token(token)).client_id, "admin");
  test.clock.advance(1min);
  EXPECT_TRUE(fails(clients().check_token(token), Code::kUnauthenticated, "expired"));
}

TEST_F(DirectoryTest, AnyChangeToATokenOrSecretIsRefused) {
  const std::string secret = bootstrap();
  const std::string token = must(clients().issue_token({"admin", secret})).text;
  for (std::size_t at = 0; at < token.size(); ++at) {
    std::string changed = token;
    changed[at] = token[at] == 'A' ? 'B' : 'A';
    EXPECT_TRUE(fails(clients().check_token(changed), Code::kUnauthenticated)) << at;
    EXPECT_TRUE(fails(clients().check_token(token.substr(0, at)), Code::kUnauthenticated)) << at;
  }
  EXPECT_TRUE(fails(clients().check_secret({"admin", secret + "x"}), Code::kUnauthenticated));
  EXPECT_TRUE(fails(clients().check_secret({"other", secret}), Code::kUnauthenticated));
}

TEST_F(DirectoryTest, GuessingSlowsDownOnlyThatPeerAndClient) {
  const std::string secret = bootstrap();
  Directory directory = clients();
  for (int guess = 0; guess < LoginGuard::kFreeFailures; ++guess) {
    EXPECT_TRUE(fails(directory.check_secret({"admin", "guess", "a"}), Code::kUnauthenticated));
  }
  EXPECT_TRUE(fails(directory.check_secret({"admin", secret, "a"}), Code::kTooOften));
  EXPECT_TRUE(directory.check_secret({"admin", secret, "b"}).ok());
  test.clock.advance(LoginGuard::kPause);
  EXPECT_TRUE(directory.check_secret({"admin", secret, "a"}).ok());
  EXPECT_TRUE(fails(directory.check_secret({"admin", "guess", "a"}), Code::kUnauthenticated));
  EXPECT_TRUE(fails(directory.check_secret({"admin", "guess", "a"}), Code::kTooOften));

  test.clock.advance(-24h);
  EXPECT_TRUE(fails(directory.check_secret({"admin", secret, "a"}), Code::kTooOften));
  test.clock.advance(LoginGuard::kPause);
  EXPECT_TRUE(directory.check_secret({"admin", secret, "a"}).ok());
}

TEST_F(DirectoryTest, ASecretAndItsTokensEndAtItsExpiry) {
  Directory directory = clients();
  const auto made = must(directory.clients.create(Principal::hub(), {"c", "default"},
                                                  {.expires = test.clock.now() + 1min}));
  const std::string token = must(directory.issue_token({"c", made.secret})).text;
  test.clock.advance(1min);
  EXPECT_TRUE(fails(directory.check_token(token), Code::kUnauthenticated));
  EXPECT_TRUE(fails(directory.check_secret({"c", made.secret}), Code::kUnauthenticated));
}

TEST_F(DirectoryTest, TheSecretIsNotStored) {
  const std::string secret = bootstrap();
  for (const auto& [key, value] : test.store().system().under("")) {
    EXPECT_EQ(value.find(secret), std::string::npos) << key;
  }
}

TEST(Directory, APowerCutDuringTheFirstStartLeavesWorkingCredentials) {
  for (int operations = 0; operations < 8; ++operations) {
    store::TestStore test({}, operations);
    test.disk.cut_power_after(operations);
    static_cast<void>(
        Directory(test.store().system(), test.clock).ensure_administrator(test.disk, "data"));
    test.restart();

    Directory clients(test.store().system(), test.clock);
    must(clients.ensure_administrator(test.disk, "data"));
    const Json admin = Json::parse(must(read_file(test.disk, "data/admin.json")).view());
    EXPECT_TRUE(clients.check_secret({"admin", admin["client_secret"].text()}).ok()) << operations;
  }
}

}  // namespace
}  // namespace weir::access
