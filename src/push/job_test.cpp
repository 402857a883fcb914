#include "push/job.h"

#include <filesystem>
#include <random>

#include "base/crypto.h"
#include "model/json_reader.h"
#include "push/azure/sas_token.h"
#include "store/testing/test_store.h"

namespace weir::push {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct Receiver {
  std::vector<std::string> messages;
  // Whether a message is confirmed. It arrives either way.
  std::function<bool()> confirms = [] { return true; };
};

class FakeDestination final : public Destination {
 public:
  FakeDestination(Receiver& receiver, const Surroundings& job)
      : receiver_(receiver), payload_(job.format.make(job.payload)) {}
  Payload& payload() override { return *payload_; }
  Status prepare(const std::stop_token& /*stop*/) override { return {}; }
  Receipt send(const Shipment& shipment, const std::stop_token& /*stop*/) override {
    receiver_.messages.push_back(shipment.messages[0].body.str());
    return receiver_.confirms() ? Receipt{1} : Receipt{0, {Code::kUnavailable, "no answer"}};
  }

 private:
  Receiver& receiver_;
  std::unique_ptr<Payload> payload_;
};

// The store is on a simulated disk, and the chunk files, being SQLite's, on the real one.
class JobTest : public testing::Test {
 protected:
  void SetUp() override { open_job(); }
  void TearDown() override {
    job.reset();
    std::filesystem::remove_all(folder);
  }

  void open_job() {
    job.reset();
    job.emplace(plan, Workplace{test.store().system(), test.space(), real_file_system(), test.clock,
                                folder});
    must(job->open());
    job->begin();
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

  // Without repeats, which must be the same apart from the mark of a catch-up.
  std::vector<Json> records() const {
    std::vector<Json> all;
    std::map<std::string, std::string> seen;
    for (const std::string& message : receiver.messages) {
      for (const Json& record : Json::parse(message).items()) {
        const std::string content =
            record["op"].text() + record["time"].text() + record["value"].scalar_text();
        const auto [first, is_new] = seen.try_emplace(record["id"].text(), content);
        EXPECT_EQ(first->second, content);
        if (is_new) all.push_back(record);
      }
    }
    return all;
  }
  std::vector<std::string> values() const {
    std::vector<std::string> all;
    for (const Json& record : records()) all.push_back(record["value"].scalar_text());
    return all;
  }
  store::Values applied() const {
    const auto second = [](const Json& time) {
      return parse_time(time.text())->utc.time_since_epoch() / 1s;
    };
    store::Values events;
    for (const Json& record : records()) {
      if (record["op"].text() == "RemoveWindow") {
        events.erase(events.lower_bound(second(record["time"])),
                     events.upper_bound(second(record["end"])));
      } else {
        events[second(record["time"])] = static_cast<double>(record["value"].integer());
      }
    }
    return events;
  }

  // Sends, spools, fails and loses power at random. `write` returns how many records it selected.
  void run_with_faults(std::uint64_t seed, const std::function<std::uint64_t(int step)>& write) {
    random.seed(seed);
    receiver.confirms = [&] { return random() % 4 > 0; };
    std::uint64_t selected = 0;
    for (int step = 0; step < 250; ++step) {
      const auto roll = random() % 20;
      if (roll < 10) selected += write(step);
      if (roll == 10) test.clock.advance(3s);
      if (roll > 10 && random() % 5 == 0) test.disk.cut_power_after(static_cast<int>(random() % 4));
      if (roll > 10 && roll < 14) {
        job->intake().set_link(Intake::Link::kAway);
        static_cast<void>(job->intake().spool({}));
      }
      if (roll >= 14 && roll < 19) static_cast<void>(job->deliver({}));
      test.disk.cut_power_after(-1);
      if (roll == 19 || !test.disk.has_power()) restart();
      const Tally tally = job->status().tally;
      ASSERT_EQ(tally.delivered + tally.waiting, selected) << "seed " << seed << ", step " << step;
    }
    receiver.confirms = [] { return true; };
    must(job->deliver({}));
    EXPECT_EQ(records().size(), selected);
    EXPECT_EQ(job->status().tally.delivered, selected);
  }

  std::uint64_t write_or_correct(int step) {
    const auto key = static_cast<std::int64_t>(step / 4 + random() % 12);
    test.update("other", {{key, step}});
    if (random() % 4 == 0) {
      must(test.write("a", Operation::kRemoveWindow, {{key, 0}, {key + 2, 0}}));
      return 1;
    }
    test.update("a", {{key, step}, {key + 1, step}, {key + 2, step}, {key + 3, step}});
    return 4;
  }

  const std::string folder = testing::TempDir() + "weir-job-" + random_guid();
  std::mt19937_64 random;
  store::TestStore test;
  Receiver receiver;
  JobPlan plan{.name = "job",
               .members = {.query = must(Search::parse("a*"))},
               .format = &formats().front(),
               .delivery = {.push_interval = 1s, .most_records = 3, .most_bytes = 10'000},
               .backlog = {.chunk_records = 50},
               .destination = {.make = [this](const Surroundings& surroundings) {
                 return std::make_unique<FakeDestination>(receiver, surroundings);
               }}};
  std::optional<Job> job;
};

TEST_F(JobTest, InStrictOrderIdsRiseAndTheReceiverEndsWithTheStoresHistory) {
  run_with_faults(1, [&](int step) { return write_or_correct(step); });
  EXPECT_EQ(applied(), test.read("a"));
  EXPECT_TRUE(std::ranges::is_sorted(records(), {},
                                     [](const Json& record) { return record["id"].text(); }));
}

TEST_F(JobTest, LiveFirstReordersAndTheReceiverStillEndsWithTheStoresHistory) {
  plan.backlog.live_first = true;
  open_job();
  run_with_faults(2, [&](int step) { return write_or_correct(step); });
  EXPECT_EQ(applied(), test.read("a"));
  EXPECT_FALSE(std::ranges::is_sorted(records(), {},
                                      [](const Json& record) { return record["id"].text(); }));
}

TEST_F(JobTest, ADeadbandPassesTheSameValuesWhateverFails) {
  plan.trigger = {.min_change = 3, .on_timestamp_change = false};
  open_job();
  store::Values passed;
  std::int64_t value = 0;
  run_with_faults(3, [&](int step) {
    value += static_cast<std::int64_t>(random() % 5) - 2;
    test.update("a", {{step, value}});
    const bool passes =
        passed.empty() || std::abs(static_cast<double>(value) - passed.rbegin()->second) >= 3;
    if (passes) passed[step] = static_cast<double>(value);
    return passes ? 1 : 0;
  });
  EXPECT_EQ(applied(), passed);
}

TEST_F(JobTest, ABacklogOutlivesTheFeedsRetention) {
  test.update("a", {{1, 1}});
  pass_days();
  restart();
  pass_days();
  must(job->deliver({}));
  EXPECT_THAT(values(), ElementsAre("1"));
}

TEST_F(JobTest, ASpooledBacklogNeedsNeitherTheLogNorItsStream) {
  test.update("a", {{1, 1}});
  must(test.space().delete_stream(Principal::hub(), "a"));
  must(job->intake().spool({}));
  pass_days();
  EXPECT_EQ(must(test.space().commits(Principal::hub())).start(),
            must(test.space().commits(Principal::hub())).end());
  test.update("other", {{1, 1}});
  must(job->intake().spool({}));
  pass_days();
  ASSERT_EQ(must(test.space().catalog(Principal::hub())).unchecked().stream(StreamNumber{0}),
            nullptr);
  must(job->deliver({}));
  EXPECT_THAT(values(), ElementsAre("1", ""));
  EXPECT_EQ(records()[0]["stream"].text(), "a");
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

// The answers were computed with Microsoft's own library, from made-up keys.
TEST(SasToken, MatchesKnownAnswers) {
  const SasSigner device{"plant-hub.azure-devices.net/devices/press-07",
                         *decode_base64("AAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8=")};
  EXPECT_EQ(device.token(kUnixEpoch + 1'800'000'000s),
            "SharedAccessSignature "
            "sr=plant-hub.azure-devices.net%2Fdevices%2Fpress-07&sig="
            "WNp62ihqit8bzAumqRf1yMrrz9T6mC2cXgShLKwya6Y%3D&se=1800000000");
  const SasSigner policy{"plant-hub.azure-devices.net/devices/Line:2@Oven.A",
                         "made-up key for hub test vector!", "device"};
  EXPECT_EQ(policy.token(kUnixEpoch + 2'200'000'000s),
            "SharedAccessSignature "
            "sr=plant-hub.azure-devices.net%2Fdevices%2FLine%3A2%40Oven.A&sig=yltArV%2F%"
            "2FtLnHmx0goBT9TXkYIynu8g9%2Bhps7lmB80q8%3D&skn=device&se=2200000000");
}

}  // namespace
}  // namespace weir::push
