// Stubs that a released compiler wrote, with today's headers and runtime.
#include "kernels.h"
#include "runtime/streams.h"

namespace {

using namespace brcc::test;

TEST(Stubs, PassConstantsAndStructs) {
  const Stream<float> x = streamOf<float>({2}, {1, 2}), y = streamOf<float>({2}, {10, 20});
  saxpy(3, x, y, y);
  EXPECT_THAT(contents(y, 2), ElementsAre(13, 26));

  const Stream<Body> bodies = streamOf<Body>({1}, {{float2(1, 2), 3, 0.5}});
  heavier(bodies, bodies);
  const Body body = contents(bodies, 1)[0];
  EXPECT_EQ(std::tuple(body.position.y, body.tag, body.mass), std::tuple(2, 3, 3.5));
}

TEST(Stubs, TakeAnArrayOrAStreamForATable) {
  const Ints table{10, 20, 30, 40};
  const Stream<int> at = streamOf({3}, Ints{3, 0, 9}), fromArray = streamOf({3}), fromStream = streamOf({3});
  look_up(table.data(), at, fromArray);
  look_up(streamOf({4}, table), at, fromStream);
  EXPECT_THAT(contents(fromArray, 3), ElementsAre(40, 10, 40));
  EXPECT_THAT(contents(fromStream, 3), ElementsAre(40, 10, 40));
}

TEST(Stubs, TranslateAddresses) {
  const Stream<int> result = streamOf({3, 1, 2});
  mirror(streamOf({3, 1, 2}, Ints{1, 2, 3, 4, 5, 6}), result);
  EXPECT_THAT(contents(result, 6), ElementsAre(3, 2, 1, 6, 5, 4));
}

TEST(Stubs, ScatterOverADomainAndShareMemory) {
  const Stream<int> x = streamOf({4}, Ints{1, 2, 3, 4}), result = streamOf({4});
  spread.domainSize(uint4(2));
  spread(x, result);
  EXPECT_THAT(contents(result, 4), ElementsAre(1, 0, 2, 0));
  reverse(x, result);
  EXPECT_THAT(contents(result, 4), ElementsAre(4, 3, 2, 1));
}

TEST(Stubs, Reduce) {
  const Ints values = randomInts(5000);
  int sum = 0;
  total(streamOf({5000}, values), sum);
  EXPECT_EQ(sum, std::accumulate(values.begin(), values.end(), 0));
}

}  // namespace
