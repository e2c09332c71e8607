// The older language's features through Brook+'s API, in a process that also uses Stanford's.
#include "brook_plus.h"

#include <cmath>

#include "runtime/streams.h"

namespace brcc::test {
namespace {

TEST(BrookPlus, VoutReplacesTheStream) {
  Stream<int> evens = streamOf({1});
  plusEvens(streamOf<int>({6}, {1, 2, 4, 5, 7, 8}), evens);
  EXPECT_THAT(contents(evens, 3), ElementsAre(2, 4, 8));
}

TEST(BrookPlus, DiscardLeavesTheOldValue) {
  const Stream<int> result = streamOf<int>({3}, {9, 9, 9});
  plusKeepOdd(streamOf<int>({3}, {1, 2, 3}), result);
  EXPECT_THAT(contents(result, 3), ElementsAre(1, 9, 3));
}

TEST(BrookPlus, FixedPoint) {
  const Stream<fixed2> bytes = streamOf<fixed2>({1}, {fixed2(5, 255)});
  plusInvert(bytes, bytes);
  const fixed2 inverse = contents(bytes, 1)[0];
  EXPECT_THAT((Ints{inverse.x, inverse.y}), ElementsAre(250, 0));
}

TEST(BrookPlus, MultipliesAsIeeeDoes) {
  const Stream<float> product = streamOf<float>({1});
  plusMultiply(streamOf<float>({1}, {0}), streamOf<float>({1}, {INFINITY}), product);
  EXPECT_TRUE(std::isnan(contents(product, 1)[0]));
}

TEST(BrookPlus, IndexedOps) {
  const Stream<int> index = streamOf<int>({3}, {2, 0, 2}), bins = streamOf({3}), tickets = streamOf({3});
  streamScatterOp(bins, index, streamOf<int>({3}, {1, 10, 100}), plusAdd);
  EXPECT_THAT(contents(bins, 3), ElementsAre(10, 0, 101));
  streamGatherOp(tickets, index, bins, plusIncrement);
  EXPECT_THAT(contents(tickets, 3), ElementsAre(101, 10, 102));
  EXPECT_THAT(contents(bins, 3), ElementsAre(11, 0, 103));
}

}  // namespace
}  // namespace brcc::test
