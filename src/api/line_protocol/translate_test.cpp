#include "api/line_protocol/translate.h"

#include <random>
#include <set>

#include "model/event_writer.h"
#include "store/testing/test_store.h"

namespace weir::api::line_protocol {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

class LineProtocol : public testing::Test {
 protected:
  // Writes the lines, and returns each change as "stream value,value".
  Result<std::vector<std::string>> write(std::string_view text) {
    const Principal& hub = Principal::hub();
    // A copy of the exact size, so that the sanitizer sees any read past the end.
    const std::vector<char> exact(text.begin(), text.end());
    const auto before = must(test.space().commits(hub)).end();
    WEIR_TRY(test.space().write(hub, WEIR_TRY(translate({exact.data(), exact.size()}, 1ns,
                                                        test.clock.now(), test.space(), hub))));

    std::vector<std::string> changes;
    store::CommitReader log = must(test.space().commits(hub));
    if (log.end() == before) return changes;
    const auto commit = must(log.read(log.end().sequence, {0, UINT32_MAX})).commit;
    for (const Change& change : commit->batch.changes) {
      const store::StreamHandle stream =
          must(test.space().catalog(hub)).unchecked().stream(change.stream);
      Buffer out;
      out.append(stream->id());
      for (std::size_t row = change.first; row < change.end(); ++row) {
        out.append(row == change.first ? ' ' : ',');
        EventWriter().write_value(out, *stream->layout().find("Value"),
                                  commit->batch.rows_of(change), row);
      }
      changes.push_back(out.str());
    }
    return changes;
  }

  store::TestStore test;
};

TEST_F(LineProtocol, EveryFieldTypeAndEscapeIsRead) {
  EXPECT_THAT(
      must(write("# note\r\n\r\n  m,z=1,a=2 f=-1.5e3,i=-9i,u=18446744073709551615u,b=T,s=\"a "
                 "\\\"b\\\" \\\\,\nc\" 5\r\n")),
      ElementsAre("m,a=2,z=1.f -1500", "m,a=2,z=1.i -9", "m,a=2,z=1.u 18446744073709551615",
                  "m,a=2,z=1.b true", R"(m,a=2,z=1.s "a \"b\" \\,\u000ac")"));
  EXPECT_THAT(must(write(R"(a\ b/c,k\==v\,% x\ y.z=1)")),
              ElementsAre(R"(a\ b%2Fc,k\==v\,%25.x y%2Ez 1)"));
}

TEST_F(LineProtocol, AStreamsLinesBecomeOneChange) {
  EXPECT_THAT(must(write("b v=1 100\na v=2 100\nb v=3 200\nb v=4 2000")),
              ElementsAre("b.v 1,3,4", "a.v 2"));
}

TEST_F(LineProtocol, DifferentSeriesNeverShareAStream) {
  const std::string long_name(300, 'x');
  const std::vector<std::string> lines{"a.b c",    "a b.c",  "a b%2Ec",         "A.b c",
                                       "a.B c",    "a.b C",  "a,t=1 v",         R"(a\,t=1 v)",
                                       R"(a v\ )", "a v%20", long_name + "1 v", long_name + "2 v"};
  std::map<std::string, std::string> id_of_line;
  std::set<std::string> ids;
  std::mt19937 random(1);
  for (int i = 0; i < 300; ++i) {
    const std::string& first = lines[random() % lines.size()];
    const std::string& second = lines[random() % lines.size()];
    const auto changes = must(write(fmt::format("{}=1\n{}=1", first, second)));
    if (first == second) continue;
    ASSERT_EQ(changes.size(), 2);
    EXPECT_EQ(id_of_line.emplace(first, changes[0]).first->second, changes[0]);
    EXPECT_EQ(id_of_line.emplace(second, changes[1]).first->second, changes[1]);
    ids.insert(changes.begin(), changes.end());
  }
  EXPECT_EQ(ids.size(), lines.size());
}

TEST_F(LineProtocol, MistakesNameTheirLineAndApplyNothing) {
  for (const char* line : {"m",
                           "m v",
                           "m v=",
                           "m v=1,",
                           "m v=1,5",
                           "m v=x",
                           "m v=NaN",
                           "m v=1e999",
                           "m v=1.5i",
                           "m v=-1u",
                           "m v=\"a",
                           "m v=\"a\"b",
                           "m,t v=1",
                           "m,t= v=1",
                           "m,t=1,t=2 v=1",
                           ",t=1 v=1",
                           "m v=1 x",
                           "m v=1 1 2",
                           "m v=1 99999999999999999999",
                           "m v=\"\xFF\"",
                           "ok v=1i",
                           "ok v=2 199"}) {
    EXPECT_TRUE(fails(write(fmt::format("ok v=1 100\n\n{}\n", line)), Code::kInvalid, "line 3: "))
        << line;
  }
  EXPECT_EQ(test.stream("ok.v"), nullptr);
}

TEST_F(LineProtocol, RandomTextIsWrittenOrRefused) {
  const std::vector<std::string_view> pieces{"m", "v", "=",  "=",  ",", " ", " ", "\\",   "\"",
                                             "1", "i", "\n", "\r", ".", "-", "#", "m v=1"};
  std::mt19937 random(1);
  int written = 0;
  for (int i = 0; i < 20'000; ++i) {
    std::string text;
    for (auto count = random() % 9; count > 0; --count) text += pieces[random() % pieces.size()];
    const auto changes = write(text);
    ASSERT_TRUE(changes.ok() || fails(changes, Code::kInvalid, "line "))
        << text << changes.status().message();
    written += changes.ok() && !changes->empty() ? 1 : 0;
  }
  EXPECT_GT(written, 100);
}

}  // namespace
}  // namespace weir::api::line_protocol
