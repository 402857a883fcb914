#include "model/search.h"

#include "base/testing/expect.h"

namespace weir {
namespace {

// The first letters of the ids that match.
std::string found(std::string_view query, Search::BareTerms bare = Search::BareTerms::kEveryField) {
  static const std::vector<Stream> streams{
      {.id = "a.temp",
       .type_id = "Reading",
       .name = "Main kiln",
       .description = "Shell, outside.",
       .tags = {"hot"},
       .metadata = {{"Site", "Gent"}, {"Serial No", "7"}}},
      {.id = "b.fan",
       .type_id = "Reading",
       .name = "Kilns",
       .metadata = {{"Site", "Genk"}, {"Idea", "x"}}},
      {.id = "c ratio:1",
       .type_id = "Other",
       .name = "Dryer Kiln.2",
       .description = "a*b (Kühler)"},
  };
  const Search search = must(Search::parse(query, bare));
  std::string letters;
  for (const Stream& stream : streams) {
    if (search.matches(stream)) letters += stream.id[0];
  }
  return letters;
}

TEST(Search, TermsMatchWholeWordsInAnyField) {
  EXPECT_EQ(found(""), "abc");
  EXPECT_EQ(found("*"), "abc");
  EXPECT_EQ(found("KILN"), "a");
  EXPECT_EQ(found("kiln."), "a");
  EXPECT_EQ(found("kiln.2"), "c");
  EXPECT_EQ(found("shell"), "a");
  EXPECT_EQ(found("outside"), "a");
  EXPECT_EQ(found("hot"), "a");
  EXPECT_EQ(found("gent"), "a");
  EXPECT_EQ(found("reading"), "ab");
  EXPECT_EQ(found("site"), "");
}

TEST(Search, WildcardsStayWithinAWord) {
  EXPECT_EQ(found("kil*"), "abc");
  EXPECT_EQ(found("*iln"), "a");
  EXPECT_EQ(found("*ÜHL*"), "c");
  EXPECT_EQ(found("k*s"), "b");
  EXPECT_EQ(found("main*kiln"), "");
  EXPECT_EQ(found("kiln*n"), "");
  EXPECT_EQ(found("a.*"), "a");
  EXPECT_EQ(found("kiln.*"), "c");
}

TEST(Search, PhrasesMatchWholeValues) {
  EXPECT_EQ(found(R"("main kiln")"), "a");
  EXPECT_EQ(found(R"("main")"), "");
  EXPECT_EQ(found(R"("main k"*)"), "a");
  EXPECT_EQ(found(R"(*"r kiln.2")"), "c");
  EXPECT_EQ(found(R"(*"n k"*)"), "a");
  EXPECT_EQ(found(R"("a*b"*)"), "c");
  EXPECT_EQ(found(R"("m*")"), "");
}

TEST(Search, FieldNamesNarrowATerm) {
  EXPECT_EQ(found("NAME:kil*"), "abc");
  EXPECT_EQ(found("id:kil*"), "");
  EXPECT_EQ(found("tags:hot"), "a");
  EXPECT_EQ(found("typeid: other"), "c");
  EXPECT_EQ(found("site:gen*"), "ab");
  EXPECT_EQ(found("site:*"), "ab");
  EXPECT_EQ(found("si*:g*t"), "a");
  EXPECT_EQ(found(R"("serial no":7)"), "a");
  EXPECT_EQ(found("id*:*"), "b");
  EXPECT_EQ(found("name:(main OR dryer)"), "ac");
  EXPECT_EQ(found(R"(ratio\:1)"), "c");
  EXPECT_EQ(found(R"(a\*b)"), "c");
}

TEST(Search, NotBindsTightestThenAndThenOr) {
  EXPECT_EQ(found("main dryer"), "ac");
  EXPECT_EQ(found("main and dryer"), "ac");
  EXPECT_EQ(found("reading AND kilns"), "b");
  EXPECT_EQ(found("main NOT reading"), "ac");
  EXPECT_EQ(found("reading AND (NOT main)"), "b");
  EXPECT_EQ(found("dryer OR main AND kilns"), "c");
  EXPECT_EQ(found("(dryer OR main) AND NOT hot"), "c");
  EXPECT_EQ(found("NOT main AND reading"), "b");
}

TEST(Search, BareTermsCanBeHeldToIds) {
  EXPECT_EQ(found("kil*", Search::BareTerms::kIdOnly), "");
  EXPECT_EQ(found("b.* OR site:gent", Search::BareTerms::kIdOnly), "ab");
}

TEST(Search, TypesAreFoundByNestedProperties) {
  const TypePtr inner = make_time_series_type("Inner", {{"Pressure", TypeCode::kDouble}});
  const Type outer{.id = "Outer", .properties = {{.id = "Part", .type = inner}}};
  EXPECT_TRUE(must(Search::parse("press*")).matches(outer));
  EXPECT_FALSE(must(Search::parse("id:inner")).matches(outer));
}

TEST(Search, MistakesNameTheirPlace) {
  EXPECT_TRUE(fails(Search::parse("a AND"), Code::kInvalid, "character 6"));
  for (const char* query :
       {"*k*n", "k*n*", "*k*n*", R"("a"*"b")", "(a", "a)", "()", "\"a", "OR a", "name:", ":a"}) {
    EXPECT_TRUE(fails(Search::parse(query), Code::kInvalid, "character")) << query;
  }
  EXPECT_TRUE(fails(Search::parse(std::string(10'000, '(')), Code::kInvalid, "nested"));
}

}  // namespace
}  // namespace weir
