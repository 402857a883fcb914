#include "push/job.h"

#include <random>

#include "model/json_reader.h"
#include "store/testing/test_store.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct Receiver {
  std::vector<std::string> messages;
  bool confirms = true;
};

class FakeDestination final : public Destination {
 public:
  explicit FakeDestination(Receiver& receiver) : receiver_(receiver) {}
  Status prepare(const std::stop_token& /*stop*/) override { return {}; }
  Status send(std::string_view message, const std::stop_token& /*stop*/) override {
    receiver_.messages.emplace_back(message);
    return receiver_.confirms ? Status() : Status(Code::kUnavailable, "no answer");
  }

 private:
  Receiver& receiver_;
};

class JobTest : public testing::Test {
 protected:
  void SetUp() override { open_job(); }

  void open_job(std::size_t most_records = 3, std::size_t most_bytes = 10'000) {
    const auto selection =
        std::make_shared<feed::Selection>(std::vector<feed::Resource>(), must(Search::parse("a*")));
    job.emplace(JobPlan{"job", true, selection, 1s, 1s, most_records, most_bytes,
                        std::make_unique<FakeDestination>(receiver)},
                test.store().system(), test.space());
    must(job->open());
  }
  void restart() {
    job.reset();
    test.restart();
    open_job();
  }
  void pass_days() {
    for (int day = 0; day < 3; ++day) {
      test.clock.advance(25h);
      must(test.space().flush());
      must(test.space().trim_log());
    }
  }

  std::vector<Json> records() const {
    std::vector<Json> all;
    for (const std::string& message : receiver.messages) {
      for (const Json& record : Json::parse(message).items()) all.push_back(record);
    }
    return all;
  }
  std::vector<std::string> values() const {
    std::vector<std::string> all;
    for (const Json& record : records()) all.push_back(record["value"].scalar_text());
    return all;
  }

  store::TestStore test;
  Receiver receiver;
  std::optional<Job> job;
};

TEST_F(JobTest, AReceiverThatDropsRepeatsEndsWithTheStoresHistory) {
  std::mt19937_64 random(1);
  std::uint64_t selected = 0;
  for (int step = 0; step < 400; ++step) {
    const auto key = static_cast<std::int64_t>(random() % 20);
    const auto roll = random() % 10;
    if (roll < 4) {
      test.update("a", {{key, step}, {key + 1, step}, {key + 2, step}, {key + 3, step}});
      selected += 4;
    } else if (roll < 5) {
      must(test.write("a", Operation::kRemoveWindow, {{key, 0}, {key + 2, 0}}));
      ++selected;
    } else if (roll < 6) {
      test.update("other", {{key, step}});
    } else if (roll < 9) {
      receiver.confirms = random() % 3 > 0;
      if (random() % 4 == 0) test.disk.cut_power_after(static_cast<int>(random() % 4));
      static_cast<void>(job->deliver({}));
      test.disk.cut_power_after(-1);
    }
    if (roll == 9 || !test.disk.has_power()) restart();
    const Tally tally = job->status().tally;
    ASSERT_EQ(tally.delivered + tally.waiting, selected) << "step " << step;
  }
  receiver.confirms = true;
  must(job->deliver({}));

  store::Values applied;
  std::string newest;
  std::uint64_t distinct = 0;
  const auto second = [](const Json& time) {
    return parse_time(time.text())->utc.time_since_epoch() / 1s;
  };
  for (const Json& record : records()) {
    if (record["id"].text() <= newest) continue;
    newest = record["id"].text();
    ++distinct;
    if (record["op"].text() == "RemoveWindow") {
      applied.erase(applied.lower_bound(second(record["time"])),
                    applied.upper_bound(second(record["end"])));
    } else {
      applied[second(record["time"])] = static_cast<double>(record["value"].integer());
    }
  }
  EXPECT_EQ(applied, test.read("a"));
  EXPECT_EQ(distinct, selected);
}

TEST_F(JobTest, MessagesAreCutByBytesButNeverStall) {
  for (const std::size_t most_bytes : {1, 400}) {
    open_job(100, most_bytes);
    receiver.messages.clear();
    test.update("a", {{1, 1}, {2, 2}, {3, 3}, {4, 4}});
    must(job->deliver({}));
    EXPECT_THAT(values(), ElementsAre("1", "2", "3", "4"));
    EXPECT_EQ(receiver.messages.size(), most_bytes == 1 ? 4 : 2);
    EXPECT_LE(receiver.messages[0].size(), 400);
  }
}

TEST_F(JobTest, ABacklogOutlivesTheFeedsRetention) {
  test.update("a", {{1, 1}});
  pass_days();
  restart();
  pass_days();
  must(job->deliver({}));
  EXPECT_THAT(values(), ElementsAre("1"));
  pass_days();
  EXPECT_EQ(must(test.space().commits(Principal::hub())).start().sequence, 1);
}

TEST_F(JobTest, WhatLeftTheLogWithoutTheJobIsCountedAsLost) {
  test.update("a", {{1, 1}});
  job.reset();
  pass_days();
  test.update("a", {{2, 2}});
  restart();
  must(job->deliver({}));
  EXPECT_THAT(values(), ElementsAre("2"));
  EXPECT_EQ(job->status().tally.lost, 1);
  EXPECT_THAT(job->status().condition.message, testing::HasSubstr("never sent"));
}

TEST_F(JobTest, ADamagedCommitIsCountedAndPassed) {
  test.update("a", {{1, 1}});
  const std::string path = test.newest_log_file();
  test.disk.tamper(path, [](std::string& bytes) { bytes.back() ^= 1; });
  test.update("a", {{2, 2}});
  restart();
  must(job->deliver({}));
  EXPECT_THAT(values(), ElementsAre("2"));
  EXPECT_EQ(job->status().tally.lost, 1);
}

TEST_F(JobTest, ChangesAfterALostEndAreSentUnderNewIds) {
  test.update("a", {{1, 1}});
  test.update("a", {{2, 2}});
  must(job->deliver({}));
  test.disk.tamper(test.newest_log_file(), [](std::string& bytes) { bytes.pop_back(); });
  restart();
  test.update("a", {{3, 3}});
  must(job->deliver({}));
  ASSERT_THAT(values(), ElementsAre("1", "2", "3"));
  EXPECT_GT(records()[2]["id"].text(), records()[1]["id"].text());
}

}  // namespace
}  // namespace weir::push
