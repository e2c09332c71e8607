#include <cmath>
#include <random>

#include "stanford/kernels.h"

namespace brcc::test {
namespace {

using brook::stream;
using Bytes = std::vector<std::uint8_t>;
using Words = std::vector<std::uint32_t>;

TEST(LegacyMultiply, ZeroWins) {
  const stream product = stream::create<float>(5);
  multiply(filled(Floats{0, NAN, -infinity, 2, 3}), filled(Floats{infinity, 0, -0.0F, infinity, 4}), product);
  EXPECT_THAT(componentsOf(product), ElementsAre(0, 0, 0, infinity, 12));
}

TEST(LegacyMultiply, MasksABodysForceOnItself) {
  constexpr std::size_t count = 70;
  std::mt19937 random(2);
  Floats positions(3 * count);
  for (float& coordinate : positions) coordinate = std::uniform_real_distribution<float>(0, 9)(random);
  const stream bodies = filled<float3>(positions), forces = stream::create<float3>(count);
  maskedForces(bodies, bodies, count, forces);

  const Floats actual = componentsOf(forces);
  for (std::size_t i = 0; i < 3 * count; ++i) {
    const float* mine = &positions[i - i % 3];
    double expected = 0;
    for (const float* other = positions.data(); other != positions.data() + 3 * count; other += 3) {
      const double distance = std::hypot(other[0] - mine[0], other[1] - mine[1], other[2] - mine[2]);
      if (other != mine) expected += (other[i % 3] - mine[i % 3]) / std::pow(distance, 3);
    }
    EXPECT_NEAR(actual[i], expected, 1e-3) << i;
  }
}

TEST(LegacyMultiply, OneThreadOfALoopMeetsInfinity) {
  Floats weights(100, 2), expected(100, infinity);
  weights[37] = expected[37] = 0;
  const stream totals = stream::create<float>(100);
  weightedSums(filled(weights), filled(Floats{1, infinity, 3}), 3, totals);
  EXPECT_EQ(componentsOf(totals), expected);
}

TEST(Intrinsics, RoundTakesHalvesAwayFromZero) {
  const stream result = stream::create<float>(4);
  nearest(filled(Floats{-2.5, -0.49999997F, 0.49999997F, 1.5}), result);
  EXPECT_THAT(componentsOf(result), ElementsAre(-3, 0, 0, 2));
}

TEST(Reductions, KeepTheOrderOfTheirElements) {
  struct Blocks {
    unsigned height, width, rows, columns;
  };
  std::mt19937 random(3);
  for (const auto [height, width, rows, columns] : std::vector<Blocks>{{1, 5, 1, 1},
                                                                       {1, 1000, 1, 1},
                                                                       {1, 8191, 1, 1},
                                                                       {211, 199, 1, 1},
                                                                       {130, 131, 1, 1},
                                                                       {600, 6, 2, 3},
                                                                       {4, 900, 2, 3}}) {
    Words maps(std::size_t{2} * height * width), expected;
    for (std::uint32_t& word : maps) word = random() | 1U;
    for (unsigned i = 0; i < rows * columns; ++i) expected.insert(expected.end(), {1, 0});
    for (std::size_t i = 0; i < maps.size() / 2; ++i) {
      const std::size_t block = i / width / (height / rows) * columns + i % width / (width / columns);
      expected[2 * block] *= maps[2 * i];
      expected[2 * block + 1] = expected[2 * block + 1] * maps[2 * i] + maps[2 * i + 1];
    }

    const stream result = stream::create<uint2>(static_cast<int>(rows), static_cast<int>(columns));
    compose(result, filled<uint2>(maps, {height, width}));
    EXPECT_EQ(componentsOf<std::uint32_t>(result), expected) << height << " by " << width;
  }
}

TEST(FixedPoint, SumsOfBytesAreExactAndSaturate) {
  Bytes a, b, expected;
  for (int i = 0; i < 256; ++i) {
    for (const int other : {0, 1, 55, 200}) {
      a.push_back(i);
      b.push_back(other);
      expected.push_back(std::min(i + other, 255));
    }
  }
  const stream totals = stream::create<fixed4>(256);
  addBytes(filled<fixed4>(a), filled<fixed4>(b), totals);
  EXPECT_EQ(componentsOf<std::uint8_t>(totals), expected);
}

TEST(FixedPoint, StandsForZeroToOne) {
  const stream bytes = stream::create<fixed>(5), wide = stream::create<shortfixed>(5), reals = stream::create<float>(5);
  narrow(filled(Floats{-1, NAN, 0.2F, 1, 7}), bytes);
  EXPECT_THAT(componentsOf<std::uint8_t>(bytes), ElementsAre(0, 0, 51, 255, 255));
  widen(bytes, wide, reals);
  EXPECT_THAT(componentsOf<std::uint16_t>(wide), ElementsAre(0, 0, 51 * 257, 65535, 65535));
  EXPECT_THAT(componentsOf(reals), ElementsAre(0, 0, 0.2F, 1, 1));
  EXPECT_EQ(fixed2(0.2F, 51).x, fixed2(0.2F, 51).y);
}

}  // namespace
}  // namespace brcc::test
