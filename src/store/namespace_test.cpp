#include <atomic>
#include <latch>
#include <thread>

#include "store/commit_group.h"
#include "store/testing/test_store.h"

namespace weir::store {
namespace {

using namespace std::chrono_literals;

Position log_start(TestStore& test) { return must(test.space().commits(Principal::hub())).start(); }

// Gives each commit a file and some minutes of its own.
void write_slowly(TestStore& test, int commits, Ticks interval) {
  for (int i = 0; i < commits; ++i) {
    test.update("a", {{i, i}});
    test.clock.advance(interval);
    must(test.space().flush());
    must(test.space().trim_log());
  }
}

TEST(CommitGroup, EachRequestSeesThoseAcceptedBeforeIt) {
  TestStore test;  // Only lends its requests.
  SharedCatalog catalog;
  History history(1 << 20);
  history.restore({}, {}, 0);
  CommitGroup group(catalog, history, "default", 1, test.clock.now());
  const auto run = [&](const std::string& id, Operation operation, const Values& values) {
    return group
        .run(Principal::hub(),
             [&](CommitGroup& self) { return self.write(test.request(id, operation, values)); })
        .code();
  };

  EXPECT_EQ(run("b", Operation::kReplace, {{1, 1}}), Code::kNotFound);
  EXPECT_EQ(group.definitions().size(), 0);
  EXPECT_EQ(run("a", Operation::kInsert, {{1, 1}, {2, 2}}), Code::kOk);
  EXPECT_EQ(run("a", Operation::kInsert, {{2, 9}, {3, 9}}), Code::kConflict);
  EXPECT_EQ(run("a", Operation::kReplace, {{3, 9}}), Code::kNotFound);
  EXPECT_EQ(run("a", Operation::kReplace, {{1, 5}}), Code::kOk);
  EXPECT_EQ(run("a", Operation::kRemoveWindow, {{0, 0}, {1, 0}}), Code::kOk);
  EXPECT_EQ(run("a", Operation::kRemove, {{1, 0}}), Code::kNotFound);
  EXPECT_EQ(run("a", Operation::kInsert, {{1, 7}}), Code::kOk);
  EXPECT_EQ(run("A", Operation::kUpdate, {{1, 7}}), Code::kStale);
  EXPECT_EQ(group.definitions().streams.size(), 1);
  EXPECT_EQ(group.take_changes().changes.size(), 4);
}

TEST(Namespace, NothingIsVisibleOrAnsweredBeforeItsSync) {
  TestStore test;
  test.update("a", {{1, 1}});
  std::latch syncing(1);
  std::latch may_finish(1);
  test.disk.on_sync([&] {
    syncing.count_down();
    may_finish.wait();
  });
  std::atomic<bool> answered = false;
  std::jthread writer([&] { answered = test.write("a", Operation::kUpdate, {{2, 2}}).ok(); });

  syncing.wait();
  EXPECT_FALSE(answered);
  EXPECT_EQ(test.read("a"), (Values{{1, 1}}));
  EXPECT_EQ(must(test.space().commits(Principal::hub())).end().sequence, 1);
  may_finish.count_down();
  writer.join();
  EXPECT_TRUE(answered);
  EXPECT_EQ(test.read("a"), (Values{{1, 1}, {2, 2}}));
}

TEST(Namespace, RacingWritersShareSyncsAndInsertEachKeyOnce) {
  constexpr int kWriters = 8;
  constexpr int kKeys = 150;
  StoreOptions options;
  options.namespaces.memtable_bytes = 2'000;
  TestStore test(options);
  test.update("a", {});
  test.disk.on_sync([] { std::this_thread::sleep_for(200us); });  // A slow disk.
  test.store().start_upkeep();

  std::atomic<int> accepted = 0;
  std::vector<std::jthread> threads;
  threads.reserve(kWriters);
  for (int writer = 0; writer < kWriters; ++writer) {
    threads.emplace_back([&, writer] {
      const std::string own = "own" + std::to_string(writer);
      for (int key = 0; key < kKeys; ++key) {
        accepted += test.write("a", Operation::kInsert, {{key, writer}}).ok() ? 1 : 0;
        test.update(own, {{key, key}});
        EXPECT_EQ(test.read(own).size(), key + 1);
      }
    });
  }
  threads.clear();

  EXPECT_EQ(accepted, kKeys);
  EXPECT_LT(must(test.space().commits(Principal::hub())).end().sequence, kKeys + kWriters * kKeys);
  const Values before = test.read("a");
  test.restart();
  EXPECT_EQ(test.read("a"), before);
}

TEST(Namespace, MergingKeepsSegmentsFewAndDropsWhatWasRemoved) {
  TestStore test;
  for (int i = 0; i < 100; ++i) {
    test.update("a", {{i, i}});
    must(test.space().flush());
    must(test.space().merge());
    ASSERT_LT(test.disk.paths_ending(".seg").size(), 4);
  }
  EXPECT_EQ(test.read("a").size(), 100);
  for (int i = 0; i < 3; ++i) {
    must(test.write("a", Operation::kRemoveWindow, {{0, 0}, {100, 0}}));
    must(test.space().flush());
  }
  must(test.space().merge());
  EXPECT_EQ(test.disk.paths_ending(".seg").size(), 0);
}

TEST(Namespace, TheLogKeepsADayAndWhateverIsHeld) {
  TestStore test;
  auto hold = test.space().hold_log(2);
  write_slowly(test, 20, 2h);
  EXPECT_EQ(log_start(test).sequence, 2);

  hold.reset();
  must(test.space().trim_log());
  // Commit 9 was made 24 hours ago.
  EXPECT_EQ(log_start(test).sequence, 8);
}

TEST(Namespace, TheSizeCapNeverRemovesTheNewestHour) {
  StoreOptions options;
  options.namespaces.retention.bytes = 1;
  options.namespaces.log_file_bytes = 1;
  TestStore test(options);
  write_slowly(test, 20, 10min);
  // Commit 15 was made an hour ago.
  EXPECT_EQ(log_start(test).sequence, 14);
}

TEST(Namespace, TheLogKeepsWhatNoCheckpointHolds) {
  TestStore test;
  test.update("a", {{1, 1}});
  for (int day = 0; day < 3; ++day) {
    test.clock.advance(25h);
    must(test.space().trim_log());
  }
  test.restart();
  EXPECT_EQ(test.read("a"), (Values{{1, 1}}));
}

TEST(Namespace, ACommitKeepsItsOrigin) {
  TestStore test;
  WriteRequest request = test.request("a", Operation::kUpdate, {{1, 1}});
  request.origin = {"north", 77, "5"};
  must(test.space().write(Principal::hub(), std::move(request)));
  test.restart();
  EXPECT_EQ(must(must(test.space().commits(Principal::hub())).read(1, {0, 0})).commit->origin,
            (Origin{"north", 77, "5"}));
}

TEST(Namespace, EveryPathChecksItsPrincipal) {
  TestStore test;
  test.update("a", {{1, 1}});
  Namespace& space = test.space();
  const Principal reader{"r", "default", Right::kRead};
  const Principal stranger{"s", "other", Right::kAdminister};
  const Stream stream{.id = "b", .type_id = "Reading"};

  for (const Principal& who : {reader, stranger}) {
    EXPECT_TRUE(
        fails(space.write(who, test.request("a", Operation::kUpdate, {{2, 2}})), Code::kForbidden));
    EXPECT_TRUE(fails(space.create_type(who, make_time_series_type("T", {})), Code::kForbidden));
    EXPECT_TRUE(fails(space.delete_type(who, "Reading"), Code::kForbidden));
    EXPECT_TRUE(
        fails(space.create_stream(who, stream, Namespace::IfExists::kMustMatch), Code::kForbidden));
    EXPECT_TRUE(fails(space.edit_stream(who, "a", [](Stream& /*stream*/) { return Status(); }),
                      Code::kForbidden));
    EXPECT_TRUE(fails(space.delete_stream(who, "a"), Code::kForbidden));
    EXPECT_TRUE(fails(test.store().create_namespace(who, {"default", "n"}), Code::kForbidden));
    EXPECT_TRUE(fails(test.store().create_tenant(who, "t"), Code::kForbidden));
  }
  EXPECT_TRUE(fails(space.catalog(stranger), Code::kForbidden));
  EXPECT_TRUE(fails(space.history(stranger), Code::kForbidden));
  EXPECT_TRUE(fails(space.commits(stranger), Code::kForbidden));
  EXPECT_TRUE(
      fails(test.store().find_namespace(stranger, {"default", "default"}), Code::kForbidden));
  EXPECT_TRUE(space.history(reader).ok());
}

TEST(Store, ANearlyFullDiskRefusesEventsUntilThereIsRoom) {
  TestStore test({.min_free_bytes = 1'000'000});
  test.update("a", {{1, 1}});
  test.store().start_upkeep();
  const auto wait_for = [&](State state) {
    while (test.store().status().condition.state != state) std::this_thread::sleep_for(10ms);
  };

  test.disk.set_free_bytes(999'999);
  wait_for(State::kDown);
  EXPECT_TRUE(fails(test.write("a", Operation::kUpdate, {{2, 2}}), Code::kUnavailable, "free"));
  test.disk.set_free_bytes(2'000'000);
  wait_for(State::kDegraded);
  test.update("a", {{3, 3}});
  EXPECT_EQ(test.read("a"), (Values{{1, 1}, {3, 3}}));
}

}  // namespace
}  // namespace weir::store
