#include "base/text.h"

#include <gtest/gtest.h>

#include "base/crypto.h"

namespace weir {
namespace {

TEST(Text, NamesMatchInAnyCaseOfAnyAlphabet) {
  EXPECT_TRUE(same_name("Kiln.TEMP", "kiln.temp"));
  EXPECT_TRUE(same_name("KÜHLER", "kühler"));
  EXPECT_TRUE(same_name("ΟΔΟΣ", "οδος"));
  EXPECT_FALSE(same_name("Kuhler", "Kühler"));
}

TEST(Text, QuotedInputIsShortAndValid) {
  EXPECT_EQ(quote("a\xFFz"), "'a?z'");
  std::string umlauts = "x";
  for (int i = 0; i < 1000; ++i) umlauts += "ü";
  EXPECT_TRUE(is_utf8(quote(umlauts)));
  EXPECT_LT(quote(umlauts).size(), 300);
}

TEST(Base64, ReadsBackAtEveryLength) {
  EXPECT_EQ(encode_base64url("\xFB\xFF"), "-_8");
  EXPECT_EQ(decode_base64("+/8="), "\xFB\xFF");
  EXPECT_FALSE(decode_base64("a b!"));
  std::string bytes;
  for (int size = 0; size < 40; ++size, bytes += static_cast<char>(size * 37)) {
    EXPECT_EQ(decode_base64(encode_base64url(bytes)), bytes);
  }
}

}  // namespace
}  // namespace weir
