#include "base/short_text.h"

#include <gtest/gtest.h>

namespace weir {
namespace {

TEST(ShortText, ADifferenceIsFoundAtEveryPlaceAndSize) {
  for (std::size_t size = 0; size < 40; ++size) {
    const std::string text(size, 'a');
    EXPECT_TRUE(equals_short(text, std::string(size, 'a')));
    EXPECT_FALSE(equals_short(text, text + 'a'));
    for (std::size_t place = 0; place < size; ++place) {
      std::string other = text;
      other[place] = 'b';
      EXPECT_FALSE(equals_short(text, other)) << size << ' ' << place;
    }
  }
}

}  // namespace
}  // namespace weir
