// Atomics on doubles, 64-bit integers and vectors, and the least and greatest of reals.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

using Results = const std::vector<Data>&;

std::vector<int> randomInts(std::size_t count, int bound) {
  std::mt19937 random(count);
  std::vector<int> values(count);
  for (int& value : values) value = static_cast<int>(random() % bound);
  return values;
}

TEST(WideAtomics, MakeAWeightedHistogramThatFloatsCannotHold) {
  const std::vector<int> values = randomInts(6000, 1000);
  std::vector<double> sums(9, 0x1p40);
  std::vector<std::int64_t> counts(9, -5);
  const std::vector<Data> arguments{Data::of(values), Data::of(sums), Data::of(counts)};
  for (const int v : values) {
    if (v % 10 == 9) continue;
    sums[v % 10] += v / 1024.0;
    counts[v % 10] -= v * 0x12345678LL;
  }
  runEachForm(R"(kernel void k(int v<>, out double sums[], out long long counts[]) {
      atomicAdd(sums[v % 10], v / (double)1024);
      atomicSub(counts[v % 10], v * 0x12345678LL);
    })",
              arguments, [&](Results results) {
                EXPECT_EQ(results[1].as<double>(), sums);
                EXPECT_EQ(results[2].as<std::int64_t>(), counts);
              });
}

TEST(WideAtomics, OfEveryKindInAStruct) {
  struct Tally {
    double least, most;
    std::int64_t lowest;
    std::uint64_t highest, all, any, odd;
    float smallest, largest;
  };
  const std::vector<int> values = randomInts(700, 1000);
  const Tally start{NAN, -1e9, 0, 0, ~0ULL, 0, 0, 0, NAN};
  Tally expected = start;
  for (const int v : values) {
    const std::int64_t wide = (v - 500) * 0x100000001LL;
    expected = {std::fmin(expected.least, v + 0.1),
                std::fmax(expected.most, -v - 0.1),
                std::min(expected.lowest, wide),
                std::max<std::uint64_t>(expected.highest, wide),
                expected.all & (wide | 1LL << 50),
                expected.any | v * 0x100000001LL,
                expected.odd ^ wide,
                std::fmin(expected.smallest, v - 500.0F),
                std::fmax(expected.largest, v - 500.0F)};
  }
  runEachForm(
      R"(typedef struct { double least, most; long long lowest; uint64_t highest, all, any, odd; float2 ends; } Tally;
    kernel void k(int v<>, out Tally t[]) {
      long long wide = (v - 500) * 0x100000001LL;
      atomicMin(t[0].least, (double)v + 0.1), atomicMax(t[0].most, -(double)v - 0.1);
      atomicMin(t[0].lowest, wide), atomicMax(t[0].highest, wide);
      atomicAnd(t[0].all, wide | 1LL << 50), atomicOr(t[0].any, v * 0x100000001LL), atomicXor(t[0].odd, wide);
      atomicMin(t[0].ends.x, v - 500), atomicMax(t[0].ends.y, v - 500), atomicMax(t[0].ends.y, asfloat(0x7FC00000));
    })",
      {Data::of(values), Data::of(std::vector{start})},
      [&](Results results) { EXPECT_EQ(results[1].bytes, Data::of(std::vector{expected}).bytes); });
}

TEST(WideAtomics, GiveEachOldValueOnce) {
  constexpr std::size_t count = 300;
  const std::vector<std::int64_t> zeros(count);
  std::vector<std::int64_t> expected(count);
  std::iota(expected.begin(), expected.end(), 0xFFFFFF80LL);
  for (const char* take :
       {"ticket = atomicAdd(next[1], 1);",
        "long long seen = 0; do ticket = seen; while ((seen = atomicCAS(next[1], ticket, ticket + 1)) != ticket);"}) {
    runEachForm(fmt::format("kernel void k(out long long ticket<>, out long long next[]) {{ {} }}", take),
                {Data::of(zeros), Data::of(std::vector<std::int64_t>{7, expected[0]})}, [&](Results results) {
                  EXPECT_THAT(results[0].as<std::int64_t>(), testing::WhenSorted(expected));
                  EXPECT_THAT(results[1].as<std::int64_t>(), testing::ElementsAre(7, expected.back() + 1));
                });
  }
}

TEST(WideAtomics, AddVectorsByComponents) {
  const std::vector<int> values = randomInts(3000, 4);
  std::vector<std::array<float, 4>> floats(4);
  std::vector<std::array<double, 3>> doubles(4);
  const std::vector<Data> arguments{Data::of(values), Data::of(floats), Data::of(doubles)};
  for (const int v : values) {
    floats[v] = {floats[v][0] + 1 + 8, floats[v][1] + 2, floats[v][2] + v, floats[v][3] + 0.5F + 16};
    doubles[v] = {doubles[v][0] + v, doubles[v][1] - 1, doubles[v][2] + 0x1p40};
  }
  runEachForm(R"(kernel void k(int v<>, out float4 f[], out double3 d[]) {
      atomicAdd(f[v], float4(1, 2, v, 0.5));
      atomicAdd(f[v].wx, float2(16, 8));
      atomicAdd(d[v], double3(v, -1, 0x1p40));
    })",
              arguments, [&](Results results) {
                EXPECT_EQ(results[1].bytes, Data::of(floats).bytes);
                EXPECT_EQ(results[2].bytes, Data::of(doubles).bytes);
              });
}

TEST(WideAtomics, ReachSharedMemoryAndAThreadsOwnArray) {
  runEachForm(R"(void add(double to[], int i, double x) { atomicAdd(to[i], x); atomicMax(to[i + 1], x); }
    Attribute[GroupSize(64)] kernel void k(out double2 o[]) {
      shared int odd[3];
      shared double both[2];
      int me = instanceInGroup().x;
      double own[2] = {1, 0};
      if (me < 3) odd[me] = 1;
      if (me < 2) both[me] = 0;
      syncGroup();
      add(own, 0, me * (double)0x1p35);
      add(both, 0, own[0] + own[1]);
      syncGroup();
      o[instance().x] = double2(both[0], both[1] + odd[2]);
    })",
              {Data::of(std::vector<std::array<double, 2>>(128))}, [](Results results) {
                EXPECT_THAT((results[0].as<std::array<double, 2>>()),
                            testing::Each(std::array{64 + 2016 * 0x1p36, 2 + 63 * 0x1p36}));
              });
}

}  // namespace
}  // namespace brcc::execution
