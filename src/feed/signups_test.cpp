#include "feed/signups.h"

#include "base/limits.h"
#include "store/testing/test_store.h"

namespace weir::feed {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

class SignupsTest : public testing::Test {
 protected:
  void restart() {
    test.restart();
    signups.emplace(test.store().system(), test.clock, 24h);
  }
  Caller caller() { return {test.space(), owner}; }
  void sign_up(const std::vector<std::string>& streams) {
    id = must(signups->create(caller(), "", streams)).id;
    bookmark = must(signups->open(caller(), id)).bookmark;
  }

  // One page of at most `most` entries, each as "stream operation rows". Moves the bookmark.
  Result<std::vector<std::string>> poll(std::size_t most = SIZE_MAX) {
    std::vector<std::string> entries;
    bookmark = WEIR_TRY(signups->read(caller(), id, bookmark, [&](const Update& update) {
                 if (entries.size() == most) return 0U;
                 entries.push_back(fmt::format("{} {} {}", update.stream.id(),
                                               operation_name(update.operation),
                                               update.end - update.begin));
                 return update.end - update.begin;
               })).bookmark;
    return entries;
  }

  void pass_time(Ticks distance) {
    test.clock.advance(distance);
    must(test.space().flush());
    must(test.space().trim_log());
  }

  store::TestStore test;
  Principal owner{"owner", "default", Right::kRead};
  std::optional<Signups> signups{std::in_place, test.store().system(), test.clock, 24h};
  std::string id;
  std::string bookmark;
};

TEST_F(SignupsTest, AnIdIsFollowedThroughDeletionAndRecreation) {
  sign_up({"A"});
  test.update("a", {{1, 1}, {2, 2}});
  test.update("other", {{1, 1}});
  must(test.space().delete_stream(Principal::hub(), "a"));
  must(test.write("A", Operation::kInsert, {{1, 5}}));
  must(test.space().flush());
  restart();
  EXPECT_THAT(must(poll()), ElementsAre("a Update 2", "a RemoveWindow 2", "A Insert 1"));
  EXPECT_THAT(must(poll()), IsEmpty());
}

TEST_F(SignupsTest, ANamespaceHasALimitThatExpiredSignupsDoNotCountTowards) {
  for (std::size_t made = 0; made < limits::kSignups; ++made)
    must(signups->create(caller(), "", {}));
  EXPECT_EQ(signups->create(caller(), "", {}).status().code(), Code::kConflict);
  pass_time(25h);
  EXPECT_TRUE(signups->create(caller(), "", {}).ok());
}

TEST_F(SignupsTest, PagesResumeInsideACommit) {
  test.update("a", {});
  test.update("b", {});
  sign_up({"a", "b"});
  store::WriteRequest request = test.request("a", Operation::kUpdate, {{1, 1}, {2, 2}});
  request.batch.append(test.request("b", Operation::kInsert, {{1, 1}}).batch);
  request.batch.append(test.request("a", Operation::kRemove, {{1, 0}}).batch);
  must(test.space().write(Principal::hub(), std::move(request)));

  EXPECT_THAT(must(poll(1)), ElementsAre("a Update 2"));
  restart();
  EXPECT_THAT(must(poll(1)), ElementsAre("b Insert 1"));
  EXPECT_THAT(must(poll(1)), ElementsAre("a Remove 1"));
  EXPECT_THAT(must(poll(1)), IsEmpty());
}

TEST_F(SignupsTest, AnAddedStreamReportsOnlyLaterChanges) {
  sign_up({"a"});
  test.update("b", {{1, 1}});
  EXPECT_THAT(must(signups->edit_resources(caller(), id, {"b"}, {"A", "x"})), ElementsAre("x"));
  test.update("a", {{1, 1}});
  test.update("b", {{2, 2}, {3, 3}});
  restart();
  EXPECT_THAT(must(poll()), ElementsAre("b Update 2"));
}

TEST_F(SignupsTest, AReaderThatKeepsPollingOutlivesTheLogsFiles) {
  sign_up({"a"});
  test.update("a", {{1, 1}});
  EXPECT_THAT(must(poll()), ElementsAre("a Update 1"));
  for (int i = 0; i < 6; ++i) {
    pass_time(23h);
    restart();
    EXPECT_THAT(must(poll()), IsEmpty());
  }
  EXPECT_EQ(must(test.space().commits(owner)).start().sequence, 1);
  test.update("a", {{2, 2}});
  EXPECT_THAT(must(poll()), ElementsAre("a Update 1"));
}

TEST_F(SignupsTest, ABookmarkOlderThanTheRetentionIsRefused) {
  sign_up({"a"});
  for (int i = 0; i < 2; ++i) {
    test.clock.advance(12h + 1s);
    must(signups->open(caller(), id));
  }
  EXPECT_TRUE(fails(poll(), Code::kGone, "kept for 1d"));
}

TEST_F(SignupsTest, AFreshBookmarkOnTrimmedChangesIsRefused) {
  sign_up({"a"});
  test.update("a", {{1, 1}});
  for (int i = 0; i < 3; ++i) {
    EXPECT_THAT(must(poll(0)), IsEmpty());
    pass_time(13h);
  }
  restart();
  EXPECT_TRUE(fails(poll(), Code::kGone, "no longer kept"));
}

TEST_F(SignupsTest, DamageIsAnErrorWithAWayOn) {
  sign_up({"a"});
  test.update("a", {{1, 1}});
  const std::string path = test.newest_log_file();
  const std::size_t second_record = must(read_file(test.disk, path)).size();
  test.update("a", {{2, 2}});
  test.update("a", {{3, 3}, {4, 4}});
  test.disk.tamper(path, [&](std::string& bytes) { bytes[second_record + 30] ^= 1; });
  restart();

  EXPECT_THAT(must(poll()), ElementsAre("a Update 1"));
  const Status gap = poll().status();
  ASSERT_TRUE(fails(gap, Code::kGone, "damage"));
  bookmark = gap.parameters().at(0).second;
  EXPECT_THAT(must(poll()), ElementsAre("a Update 2"));
}

TEST_F(SignupsTest, ABookmarkPastALostEndNeverReadsOtherData) {
  sign_up({"a"});
  test.update("a", {{1, 1}});
  must(poll());
  test.disk.tamper(test.newest_log_file(), [](std::string& bytes) { bytes.pop_back(); });
  restart();
  test.update("a", {{2, 2}});
  test.update("a", {{3, 3}});
  EXPECT_TRUE(fails(poll(), Code::kGone, "restored or damaged"));
}

TEST_F(SignupsTest, ADayWithoutUseExpiresASignupForGood) {
  sign_up({"a"});
  test.clock.advance(24h - 1s);
  must(poll());
  restart();
  test.clock.advance(24h - 1s);
  EXPECT_EQ(must(signups->list(caller())).at(0).state, SignupState::kActive);
  test.clock.advance(2min);
  EXPECT_TRUE(fails(poll(), Code::kInvalid, "expired"));

  test.clock.advance(-48h);
  restart();
  const Signups::Opened opened = must(signups->open(caller(), id));
  EXPECT_EQ(opened.signup.state, SignupState::kExpired);
  EXPECT_EQ(opened.bookmark, "");
}

TEST_F(SignupsTest, OnlyTheOwnerReads) {
  sign_up({"a"});
  owner.client_id = "another";
  EXPECT_TRUE(fails(poll(), Code::kForbidden));
  EXPECT_TRUE(fails(signups->remove(caller(), id), Code::kForbidden));
  EXPECT_THAT(must(signups->list(caller())), IsEmpty());

  owner.greatest_right = Right::kAdminister;
  EXPECT_TRUE(fails(poll(), Code::kForbidden));
  EXPECT_EQ(must(signups->open(caller(), id)).bookmark, "");
  must(signups->remove(caller(), id));
  restart();
  EXPECT_TRUE(fails(poll(), Code::kNotFound));
}

}  // namespace
}  // namespace weir::feed
