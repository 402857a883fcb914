#include "base/bytes.h"

#include <gtest/gtest.h>

namespace weir {
namespace {

TEST(Varint, HasTheDocumentedBytes) {
  Buffer out;
  for (const std::uint64_t value : {0, 127, 128, 300, 1 << 21, 1 << 28}) put_varint(out, value);
  EXPECT_EQ(out.view(), std::string_view("\0\x7F\x80\1\xAC\2\x80\x80\x80\1\x80\x80\x80\x80\1", 15));
}

TEST(Varint, ReadsBackAroundEveryPowerOfTwo) {
  for (int bit = 0; bit < 64; ++bit) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    for (const std::uint64_t value : {power - 1, power, ~power}) {
      Buffer out;
      put_varint(out, value);
      put_signed(out, static_cast<std::int64_t>(value));
      ByteReader reader(out.view());
      EXPECT_EQ(reader.varint(), value);
      EXPECT_EQ(reader.signed_varint(), static_cast<std::int64_t>(value));
      EXPECT_TRUE(reader.ok() && reader.rest().empty());
    }
  }
}

TEST(ByteReader, StaysFailedAfterRunningOut) {
  ByteReader reader("\5xy");
  EXPECT_EQ(reader.text(), "");
  EXPECT_EQ(reader.varint(), 0);
  EXPECT_FALSE(reader.ok());
}

}  // namespace
}  // namespace weir
