#include "hub/config.h"

#include <cstdlib>

#include "base/testing/expect.h"

namespace weir::hub {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kSource = R"([[source]]
name = "s"
type = "Modbus"
url = "tcp://127.0.0.1"
[[source.tag]]
name = "t"
register = "holding:1"
)";

constexpr std::string_view kJob = R"([[job]]
name = "j"
[job.destination]
type = "mqtt"
topic = "t"
)";

Status problem_in(std::string_view start, std::string_view more) {
  return parse_config(fmt::format("{}{}", start, more), "a.toml").status();
}

TEST(Config, TheDefaultsAreLocalAndKeepADay) {
  const Config config = must(parse_config("", ""));
  EXPECT_EQ(config.server.listen.text(), "127.0.0.1:5590");
  EXPECT_FALSE(config.server.anonymous_loopback);
  EXPECT_EQ(config.store.namespaces.retention.age, 24h);
  EXPECT_EQ(config.signup_idle, 24h);
}

TEST(Config, ValuesComeFromTheEnvironment) {
  setenv("WEIR_TEST_HOURS", "36", 1);
  const Config config = must(
      parse_config("feed.retention = '${WEIR_TEST_HOURS}h'\nserver.data = '$${x}'", "etc/a.toml"));
  EXPECT_EQ(config.store.namespaces.retention.age, 36h);
  EXPECT_EQ(config.data_folder, "etc/${x}");
}

TEST(Config, MistakesNameFileLineAndKey) {
  const std::pair<Status, std::string_view> cases[] = {
      {problem_in(kSource, "typ = 'int16'"),
       "a.toml:8: source.tag.typ: unknown key; did you mean type?"},
      {problem_in(kSource, "type = 'float'"), "a.toml:8: source.tag.type: 'float' is not one of"},
      {problem_in(kSource, "type = 'string'"), "a.toml:5: source.tag.length"},
      {problem_in(kSource, "[[source.tag]]\nname = 'T'\nregister = 'coil:1'"),
       "a.toml:9: source.tag.name: another tag"},
      {problem_in(kSource, "[[source.tag]]\nname = 'u'\nregister = 4001"),
       "a.toml:10: source.tag.register"},
      {problem_in(kSource, "type = int16"), "a.toml:8: type: "},
      {problem_in(kJob, ""), "a.toml:3: job.destination.url: this key is required"},
      {problem_in(kJob, "url = '${WEIR_TEST_UNSET}'"),
       "a.toml:6: job.destination.url: the environment"},
      {problem_in("[feed]\n", "retention = 24"),
       "a.toml:2: feed.retention: '24' is not a duration"},
      {problem_in("[source]\n", ""), "a.toml:1: source: write each one as [[source]]"},
  };
  for (const auto& [status, words] : cases) EXPECT_TRUE(fails(status, Code::kInvalid, words));
}

TEST(Config, ErrorsDoNotRepeatSecrets) {
  for (const char* line : {"url = 'mqtt://user:hunter2@host'", "url = 'mqtts://user:hunter2@host'",
                           "password = hunter2", "password = trunter2", "password = 'hunter2",
                           "pasword = 'hunter2'", "password = 12345hunter2"}) {
    const Status status = problem_in(kJob, line);
    EXPECT_TRUE(fails(status, Code::kInvalid, "a.toml:6"));
    EXPECT_THAT(std::string(status.message()),
                testing::Not(testing::ContainsRegex("unter2|12345")));
  }
}

}  // namespace
}  // namespace weir::hub
