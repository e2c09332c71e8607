// What kernels take from C++ and HLSL: operators, compound literals, `constexpr`, `extent`, and the library.
#include <gmock/gmock.h>

#include <cmath>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

using Results = const std::vector<Data>&;
using testing::ElementsAre;
using Int4 = std::array<int, 4>;

TEST(Operators, AreChosenByTheirOperands) {
  runEachForm(R"(struct Dual { int value, slope; };
    constexpr int Three = 3;
    static constexpr Dual One = {1, 0};
    constexpr int twice(int n) { return 2 * n; }
    inline Dual operator+(const Dual& a, const Dual& b) { return (Dual){a.value + b.value, a.slope + b.slope}; }
    kernel Dual operator*(Dual a, Dual b) { return Dual(a.value * b.value, a.value * b.slope + a.slope * b.value); }
    Dual operator*(int n, Dual a) { return (Dual){n} * a; }
    Dual operator-(Dual a) { return -1 * a; }
    bool operator<(Dual a, Dual b) { return a.value < b.value; }
    kernel void k(int n<>, out int4 o<>) {
      Dual x = (Dual){n, 1}, sums[Three] = {One, One, One};
      int i = 0;
      sums[i++] += Three * x * x + -x;
      o = int4(sums[0].value, sums[0].slope, twice(i), x < One);
    })",
              {Data::of(std::vector{0, 5}), Data::of(std::vector<Int4>(2))}, [](Results results) {
                EXPECT_THAT(results[1].as<Int4>(), ElementsAre(Int4{1, -1, 2, 1}, Int4{71, 29, 2, 0}));
              });
}

TEST(Operators, FoldAStruct) {
  runEachForm(R"(typedef struct { int low, high; } Range;
    Range operator|(Range a, Range b) { return (Range){min(a.low, b.low), max(a.high, b.high)}; }
    reduce void k(Range x<>, reduce Range all<>) { all |= x; })",
              {Data::of(std::vector<std::array<int, 2>>{{3, 4}, {-2, 1}, {5, 9}, {0, 0}, {2, 2}}),
               Data::of(std::vector<std::array<int, 2>>(1))},
              [](Results results) { EXPECT_THAT(results[1].as<int>(), ElementsAre(-2, 9)); });
}

TEST(Extent, GivesTheSizesOfEachKindOfArgument) {
  const auto ints = [](std::vector<unsigned> shape) {
    return Data::of(std::vector<int>(signature::countOf(shape)), shape);
  };
  runEachForm(R"(int4 sizeOf(const int row[]) { return extent(row); }
    kernel int4 ofStream(int x<>) { return extent(x); }
    kernel void k(int a<>, int g[][][], out int o<>, out int4 sizes[]) {
      int local[2][7];
      o = 0;
      if (any(instance() != 0)) return;
      sizes[0] = ofStream(a), sizes[1] = extent(g), sizes[2] = extent(o), sizes[3] = extent(sizes);
      sizes[4] = extent(g[1]), sizes[5] = sizeOf(g[0][0]), sizes[6] = extent(local), sizes[7] = sizeOf(local[1]);
    })",
              {ints({3, 2}), ints({5, 4, 3}), ints({6, 2}), Data::of(std::vector<Int4>(8))}, [](Results results) {
                EXPECT_THAT(results[3].as<Int4>(),
                            ElementsAre(Int4{3, 2, 1, 1}, Int4{5, 4, 3, 1}, Int4{6, 2, 1, 1}, Int4{8, 1, 1, 1},
                                        Int4{5, 4, 1, 1}, Int4{5, 1, 1, 1}, Int4{7, 2, 1, 1}, Int4{7, 1, 1, 1}));
              });
}

TEST(Extent, ServesAKernelThatOnlyMaps) {
  runEachForm("kernel void k(int a<>, out int o<>) { o = 100 * a + extent(a).x; }",
              {Data::of(std::vector{1, 2}), Data::of(std::vector(4, 0))},
              [](Results results) { EXPECT_THAT(results[1].as<int>(), ElementsAre(102, 102, 202, 202)); });
}

TEST(Gathers, OfLowerRankThanTheirStreamSeeItsFirstRowOrPlane) {
  const Data cube = Data::of(std::vector{1, 2, 3, 4, 5, 6, 7, 8}, {2, 2, 2});
  runEachForm(R"(kernel void k(int row[], int plane[][], out int4 o<>) {
                   o = int4(row[instance().x], plane[instance().x][1], extent(row).x, extent(plane).y); })",
              {cube, cube, Data::of(std::vector<Int4>(3))}, [](Results results) {
                EXPECT_THAT(results[2].as<Int4>(), ElementsAre(Int4{1, 2, 2, 2}, Int4{2, 4, 2, 2}, Int4{2, 4, 2, 2}));
              });
}

TEST(Extent, ServesKernelsThatRunInTiles) {
  runEachForm("kernel void k(int v<>, out int bins[]) { atomicAdd(bins[v % extent(bins).x], extent(v).y); }",
              {Data::of(std::vector(6000, 7), {2000, 3}), Data::of(std::vector(3, 0))},
              [](Results results) { EXPECT_THAT(results[1].as<int>(), ElementsAre(0, 18000, 0)); });
}

TEST(Constants, MayBeDivisorsOfZeroBehindATest) {
  runEachForm("kernel void k(uint m, uint n, uint a<>, out uint o<>) { o = a; if (n != 0) o += m / n; }",
              {Data::of(std::vector{7U}), Data::of(std::vector{0U}), Data::of(std::vector(100, 5U)),
               Data::of(std::vector(100, 0U))},
              [](Results results) { EXPECT_THAT(results[3].as<unsigned>(), testing::Each(5U)); });
}

TEST(Constants, MayBeBools) {
  for (const char flag : {0, 1}) {
    runEachForm("kernel void k(bool negates, int x<>, out int o<>) { o = negates ? -x : x + negates; }",
                {Data::of(std::vector{flag}), Data::of(std::vector{4}), Data::of(std::vector{0})},
                [&](Results results) { EXPECT_THAT(results[2].as<int>(), ElementsAre(flag != 0 ? -4 : 4)); });
  }
}

TEST(Library, GivesWayToTheProgramsOwnNames) {
  runEachForm(R"(#include <brook/lib/matrix.br>
    #include <brook/lib/sample.br>
    #include <brook/lib/matrix.br>
    kernel float dot(float2 a, float2 b) { return 1000; }
    float determinant(float2x2 m) { return 100; }
    int mul(int a, int b) { return a * b; }
    int extent(int n) { return n + 1; }
    const float trace = 7;
    kernel void k(float g[], out float4 o<>) {
      float2x2 m = float2x2(4, 2, 1, 1);
      o = float4(mul(m, float2(1, 10)).x + mul(2, extent(2)), inverse(m)[0][1] + determinant(m), trace, sample_wrapped(g, -1));
    })",
              {Data::of(std::vector{1.F, 2.F, 3.F}), Data::of(std::vector<std::array<float, 4>>(1))},
              [](Results results) { EXPECT_THAT(results[1].as<float>(), ElementsAre(30, 99, 7, 3)); });
}

/// The vectors are those of Random123's kat_vectors, by D. E. Shaw Research.
TEST(Library, HasThePublishedPhilox) {
  using Words = std::vector<std::array<unsigned, 4>>;
  const Words counters{{}, {~0U, ~0U, ~0U, ~0U}, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}};
  const Words keys{{}, {~0U, ~0U}, {0xa4093822, 0x299f31d0}};
  const Words expected{{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8},
                       {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd},
                       {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}};
  runEachForm(
      "#include <brook/lib/random.br>\nkernel void k(uint4 c<>, uint4 key<>, out uint4 o<>) { o = philox4x32(c, "
      "key.xy); }",
      {Data::of(counters), Data::of(keys), Data::of(keys)},
      [&](Results results) { EXPECT_EQ(results[2].bytes, Data::of(expected).bytes); });
}

/// NVIDIA's assembler gets these wrong on recent GPUs, unless the printer prevents it.
TEST(Intrinsics, KeepNegationsInChainsOfMinimaAndMaxima) {
  const std::vector<Int4> values{{-7, 3, 2, 0}, {1, -9, 4, 0}, {5, 8, 6, 0}, {-2, -3, -20, 0}};
  runEachForm(R"(kernel void k(int4 v<>, out int4 o<>) {
      o = int4(max(abs(v.x), v.z), min(min(v.x, -v.y), v.z), v.z, v.z);
      for (int i = 0; i < 2; i++) o.z = max(o.z, i - v.x), o.w = max(o.w, (2 * i - 1) * v.y);
    })",
              {Data::of(values), Data::of(values)}, [](Results results) {
                EXPECT_THAT(results[1].as<Int4>(),
                            ElementsAre(Int4{7, -7, 8, 3}, Int4{4, 1, 4, 9}, Int4{6, -8, 6, 8}, Int4{2, -20, 3, 3}));
              });
}

TEST(Intrinsics, RoundAndTakeSignsAsCDoes) {
  const std::vector<double> numbers{-0.0, 0.5, 1.5, 2.5, -2.5, -0.25, 0.49999997, 8388609, -1e9, 7.75};
  for (const char* type : {"float", "double"}) {
    runEachForm(fmt::format(R"(kernel void k(double d<>, out double4 o<>) {{
        {0} x = d, s, c;
        sincos(x, s, c);
        o = double4(rint(x), lround(x), signbit(x) + 2 * signbit(rint(x)), (s == sin(x)) + (c == cos(x)));
      }})",
                            type),
                {Data::of(numbers), Data::of(std::vector<std::array<double, 4>>(numbers.size()))},
                [&](Results results) {
                  for (std::size_t i = 0; const auto& found : results[1].as<std::array<double, 4>>()) {
                    const double x = numbers[i++];
                    EXPECT_THAT(found, ElementsAre(std::rint(x), std::lround(x), 3 * std::signbit(x), 2)) << x;
                  }
                });
  }
}

}  // namespace
}  // namespace brcc::execution
