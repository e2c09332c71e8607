#include <numeric>
#include <random>

#include "stanford/kernels.h"

namespace brcc::test {
namespace {

using brook::stream;

TEST(Vout, ReplacesTheStreamAndPadsItsLastRow) {
  stream copies = stream::create<float>(9, 9);
  repeat(filled(Floats{2, 0, 0, 1, 0, 1}, {2, 3}), copies);
  EXPECT_THAT(sizesOf(copies), ElementsAre(2, 3));
  EXPECT_THAT(componentsOf(copies), ElementsAre(20, 21, 10, 10, infinity, infinity));
  EXPECT_EQ(getSentinel(), infinity);
}

TEST(Vout, MayBeEmptyAndMayReplaceItsOwnInput) {
  stream numbers = filled(Floats{0, 0}, {1, 2});
  repeat(numbers, numbers);
  EXPECT_THAT(sizesOf(numbers), ElementsAre(0, 2));
  repeat(numbers, numbers);
  EXPECT_EQ(numbers->getTotalSize(), 0);
}

TEST(Vout, SeveralArePackedApart) {
  stream low, high;
  split(filled(Floats{1, 9, 2, 3}, {2, 2}), 5, low, high);
  EXPECT_THAT(componentsOf(low), ElementsAre(1, 2, 3, infinity));
  EXPECT_THAT(componentsOf(high), ElementsAre(1, 0, infinity, infinity));
}

TEST(Vout, KeepsTheOrderOfThreadsAtAnyShape) {
  std::mt19937 random(1);
  const std::vector<std::vector<unsigned>> shapes{{1}, {63}, {4097}, {20011}, {1, 1}, {300, 7}, {3, 2500}, {5, 6, 7}};
  for (const std::vector<unsigned>& sizes : shapes) {
    Floats counts(std::reduce(sizes.begin(), sizes.end(), 1U, std::multiplies())), expected;
    for (float& count : counts) {
      const unsigned pushes = random() % 5;
      count = static_cast<float>(pushes);
      for (unsigned i = 0; i < pushes; ++i) expected.push_back(static_cast<float>(pushes * 10 + i));
    }
    while (expected.size() % (counts.size() / sizes[0]) != 0) expected.push_back(infinity);

    stream copies;
    repeat(filled(counts, sizes), copies);
    EXPECT_EQ(componentsOf(copies), expected) << testing::PrintToString(sizes);
  }
}

}  // namespace
}  // namespace brcc::test
