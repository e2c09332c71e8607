// Reductions of the shapes that each take another plan.
#include <algorithm>
#include <numeric>
#include <optional>

#include "kernels.h"
#include "layouts.h"
#include "runtime/streams.h"
#include "scans.h"

namespace {

using namespace brcc::test;

struct Case {
  Point from, to;
  unsigned margin = 0;  ///< The input is a sub-stream, with this many elements more in each row of its parent.
};

const Case cases[] = {
    {{512, 40}, {1, 40}},   {{4, 5000}, {1, 5000}},     {{2003, 30}, {1, 30}},     {{40009}, {1}},
    {{8191, 2}, {1, 2}},    {{48, 700}, {1, 700}},      {{300, 131}, {300, 1}},    {{3, 8009}, {3, 1}},
    {{64, 64}, {32, 32}},   {{5, 262, 20}, {5, 2, 20}}, {{263, 3, 16}, {1, 1, 4}}, {{20, 20, 20, 2}, {10, 10, 10, 1}},
    {{301, 67}, {1, 1}, 5}, {{301, 134}, {301, 2}, 5},  {{7, 2062}, {7, 2}, 1},    {{300, 66}, {3, 2}, 5},
    {{70001}, {1}},         {{3, 30011}, {3, 1}},       {{260, 1061}, {1, 1}}};

/// Runs `reduce` on each case, and compares it with `fold` over each block from left to right. That
/// starts from `identity`, or else from the first element.
template <class T>
void expectFolds(auto& reduce, auto elementOf, auto fold, auto keyOf, std::optional<T> identity = {}) {
  for (const auto& [from, to, margin] : cases) {
    const bool isBeyondRadeon = from.size() == 2 && from[1] > 8192;
    if (isBeyondRadeon && runsOn("check")) continue;
    const Ints numbers = randomInts(countOf(from));
    std::vector<T> values;
    std::vector<std::optional<T>> expected(countOf(to), identity);
    for (unsigned i = 0; i < numbers.size(); ++i) {
      unsigned block = 0;
      for (std::size_t d = to.size(); d-- != 0;) block = block * to[d] + positionOf(i, from)[d] / (from[d] / to[d]);
      values.push_back(elementOf(numbers[i]));
      expected[block] = expected[block] ? fold(*expected[block], values.back()) : values.back();
    }
    Point parent = from;
    parent[0] += margin;
    const Stream<T> input = streamOf<T>(parent).domain(Point(4).data(), from.data()), result = streamOf<T>(to);
    input.read(values.data());
    reduce(input, result);
    const std::vector<T> actual = contents(result, expected.size());
    for (unsigned i = 0; i < actual.size(); ++i)
      ASSERT_EQ(keyOf(actual[i]), keyOf(*expected[i])) << testing::PrintToString(from) << " at " << i;
  }
}

TEST(Folding, TakesEachElementOnce) { expectFolds<int>(total, std::identity(), std::plus(), std::identity()); }

TEST(Folding, TakesEachElementOfAStreamWhosePartialResultsFillSeveralTiles) {
  if (runsOn("check")) GTEST_SKIP() << "the interpreter would take long";
  constexpr unsigned length = 4'500'007;
  std::vector<int> values(length);
  for (unsigned i = 0; i < length; ++i) values[i] = static_cast<int>(i % 251) + 1;
  const Stream<int> input = streamOf<int>({length});
  input.read(values.data());
  int sum = 0;
  total(input, sum);
  EXPECT_EQ(sum, std::reduce(values.begin(), values.end()));
}

TEST(Folding, MapsEachElementOnce) {
  const auto addIfOdd = [](int sum, int a) { return sum + a % 2 * a * a; };
  expectFolds<int>(odd_squares, [](unsigned number) { return number % 50; }, addIfOdd, std::identity(), 0);
}

TEST(Folding, ChoosesByComparing) { expectFolds<int>(greatest, std::identity(), std::ranges::max, std::identity()); }

TEST(Folding, KeepsTheOrderOfWhatIsNotCommutative) {
  expectFolds<Affine>(
      compose, [](unsigned number) { return Affine{2 * number + 1, number * number}; },
      [](Affine whole, Affine next) {
        return Affine{whole.factor * next.factor, whole.term * next.factor + next.term};
      },
      [](Affine map) { return std::pair(map.factor, map.term); });
}

}  // namespace
