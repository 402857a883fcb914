#include "base/csv.h"

#include <gmock/gmock.h>

#include "base/testing/expect.h"

namespace weir {
namespace {

using Table = std::vector<std::vector<std::string>>;
constexpr std::array<std::string_view, 2> kColumns{"name", "value"};

Result<Table> read_table(std::string_view text) {
  CsvReader reader = WEIR_TRY(CsvReader::open(text, kColumns));
  Table table;
  while (WEIR_TRY(reader.next())) table.push_back(reader.cells());
  return table;
}

TEST(Csv, ReadsATableHoweverItWasSaved) {
  for (const std::string_view text :
       {"name,value\na,1\nb,\n", "Name;VALUE\r\na;1\r\nb", "\xEF\xBB\xBFname\tvalue\ra\t1\rb\t\r",
        "sep=;\nName\n\nname;value;;\n;;\n\"a\"; 1\n\nb;;;\n"}) {
    EXPECT_EQ(must(read_table(text)), (Table{{"a", "1"}, {"b", ""}})) << text;
  }
}

TEST(Csv, ErrorsNameTheRow) {
  EXPECT_TRUE(fails(read_table("name,value\n\na,1,5"), Code::kInvalid, "row 3 has 3 cells"));
  EXPECT_TRUE(fails(read_table("name,value\na,\"1\n"), Code::kInvalid, "row 2: a quote"));
  EXPECT_TRUE(fails(read_table("name,value\n\xB0,1"), Code::kInvalid, "row 2 is not UTF-8"));
  EXPECT_TRUE(fails(read_table("name,Name"), Code::kInvalid, "two columns"));
  EXPECT_TRUE(fails(read_table("a,1"), Code::kInvalid, "no row names the columns"));
}

TEST(Csv, AnyTextComesBackAndNeverAsAFormula) {
  for (const std::string text : {"=1+1", "'=a", "'a", "-x", "a\"b", "a,b;c", " a ", "a\r\nb\nc"}) {
    Buffer out;
    write_csv_text(out, text);
    EXPECT_THAT(out.str(), testing::Not(testing::ContainsRegex("^\"?[=+@-]")));
    EXPECT_EQ(must(read_table("name,value\n" + out.str() + ",1")), (Table{{text, "1"}}));
  }
}

TEST(Csv, NumbersAreReadWithEitherDecimalMarkUnlessThatIsAGuess) {
  const CsvReader commas = must(CsvReader::open("name,value", kColumns));
  const CsvReader semicolons = must(CsvReader::open("name;value", kColumns));
  EXPECT_EQ(must(commas.plain_number("1.234")), "1.234");
  EXPECT_EQ(must(commas.plain_number("1,5")), "1.5");
  EXPECT_EQ(must(commas.plain_number("-1,234.5")), "-1234.5");
  EXPECT_EQ(must(commas.plain_number("1,234,567")), "1234567");
  EXPECT_EQ(must(semicolons.plain_number("1,234")), "1.234");
  EXPECT_EQ(must(semicolons.plain_number("1.234,5")), "1234.5");
  EXPECT_EQ(must(semicolons.plain_number("0.125")), "0.125");
  EXPECT_TRUE(fails(commas.plain_number("1,234"), Code::kInvalid, "thousands"));
  EXPECT_TRUE(fails(semicolons.plain_number("1.234"), Code::kInvalid, "thousands"));
}

TEST(Csv, ANamedEncodingIsConverted) {
  EXPECT_EQ(must(to_utf8("\xB0"
                         "C",
                         "windows-1252")),
            "°C");
  EXPECT_TRUE(fails(to_utf8("a", "runes"), Code::kInvalid, "not a known encoding"));
}

}  // namespace
}  // namespace weir
