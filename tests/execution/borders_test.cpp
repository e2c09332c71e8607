// Indices that are clamped, wrapped, mirrored or permuted, in rows whose ends fall anywhere in a vector.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "execution/forms.h"
#include "harness/environment.h"

namespace brcc::execution {
namespace {

// Each is both C++ and Brook+.
#define FOR_EACH_COLUMN(X) \
  X(x - 1) X(x + 3) X((x + n - 1) % n) X((x + 2) % n) X(x < 2 ? 2 - x : x - 2) X(n - 1 - x) X(x ^ d) X((x + 1) >> 1)

TEST(Borders, EachThreadReadsItsOwnNeighbours) {
  constexpr int height = 70, distance = 5;
#define AS_TEXT(column) "o = 31 * o + g[(y + height - 1) % height][" #column "];"
  const std::vector widths = test::runsOn("cpu") ? std::vector{16, 19, 40, 49, 96, 101, 207} : std::vector{40, 101};
  for (const auto& [type, lanes] : {std::pair("uint", 1), {"uint4", 4}}) {
    const std::string source = fmt::format(
        "kernel void k({0} g[][], int n, int height, int d, inout {0} o<>) {{"
        "  int x = instance().x, y = instance().y; {1} }}",
        type, FOR_EACH_COLUMN(AS_TEXT));
    for (const int n : widths) {
      std::vector<unsigned> elements(static_cast<std::size_t>(n) * height * lanes);
      std::iota(elements.begin(), elements.end(), 1);
      std::vector<unsigned> wanted = elements;
      for (int i = 0; i < std::ssize(wanted); ++i) {
        const int x = i / lanes % n, row = (i / lanes / n + height - 1) % height, d = distance;
#define AS_VALUE(column) (column),
        for (const int column : {FOR_EACH_COLUMN(AS_VALUE)})
          wanted[i] = 31 * wanted[i] + elements[(row * n + std::clamp(column, 0, n - 1)) * lanes + i % lanes];
      }
      const Data grid = Data::of(elements, {static_cast<unsigned>(n), height});
      runCheapForms(source, {grid, Data::of<int>({n}), Data::of<int>({height}), Data::of<int>({distance}), grid},
                    [&](const std::vector<Data>& results) {
                      EXPECT_TRUE(results.back().as<unsigned>() == wanted) << type << " in rows of " << n;
                    });
    }
  }
}

TEST(ReshapedRows, OfAGridInAFlatStreamHaveItsBorders) {
  const auto compiled = harness::compile(R"(kernel void k(int g[], int n, int a<>, inout int o<>) {
    int i = instance().x, x = i % n, y = i / n;
    o += (x > 0 && x < n - 1 ? g[i - 1] + 3 * g[i + n] : 5 * y) + 7 * g[y * n + (x + 1) % n] + 11 * a + i / (2 * n); })");
  constexpr int length = 3 * 5 * 7 * 64;
  std::vector<int> elements(length);
  std::iota(elements.begin(), elements.end(), 1);
  const auto g = [&](int i) { return elements[std::clamp(i, 0, length - 1)]; };
  const Data stream = Data::of(elements);
  for (const int n : {105, 64, 448, 100, -64, 7, length}) {
    for (const auto& [start, end] : {std::pair{0, length}, {3, length - 1}, {1000, 2500}}) {
      std::vector<int> wanted = elements;
      for (int i = start; i < end; ++i) {
        const int x = i % n, y = i / n;
        wanted[i] += (x > 0 && x < n - 1 ? g(i - 1) + 3 * g(i + n) : 5 * y) + 7 * g(y * n + (x + 1) % n) + 11 * g(i) +
                     i / (2 * n);
      }
      std::vector arguments{stream, Data::of<int>({n}), stream, stream};
      const harness::Domain domain{{static_cast<unsigned>(start)}, {static_cast<unsigned>(end - start), 1, 1, 1}};
      harness::run(compiled->kernels.at(0), arguments, {.domain = domain});
      EXPECT_TRUE(arguments.back().as<int>() == wanted) << "rows of " << n << ", from " << start;
    }
  }
}

TEST(ReshapedRows, ThatAreShortHaveTheBordersOfEachAxis) {
  constexpr int width = 83, height = 4;
  const auto compiled = harness::compile(R"(kernel void k(int g[][][], int n, int a<>, inout int o<>) {
    int c = instance().x, x = instance().y, y = instance().z;
    o += g[y][x - 1][c] + 3 * g[y + 1][(x + 2) % n][c] + 5 * g[y][x][c + 1] + 7 * g[y][x + 1][0] + 11 * a + c * x; })");
  for (const int colours : {2, 3, 7, 9}) {
    std::vector<int> elements(static_cast<std::size_t>(colours) * width * height);
    std::iota(elements.begin(), elements.end(), 1);
    const auto g = [&](int y, int x, int c) {
      return elements[(std::min(y, height - 1) * width + std::clamp(x, 0, width - 1)) * colours +
                      std::min(c, colours - 1)];
    };
    const auto across = static_cast<unsigned>(colours);
    const Data grid = Data::of(elements, {across, width, height});
    for (const unsigned start : {0, 6}) {
      std::vector<int> wanted = elements;
      for (int i = 0; i < std::ssize(wanted); ++i) {
        const int c = i % colours, x = i / colours % width, y = i / colours / width;
        if (std::cmp_less(x, start)) continue;
        wanted[i] += g(y, x - 1, c) + 3 * g(y + 1, (x + 2) % width, c) + 5 * g(y, x, c + 1) + 7 * g(y, x + 1, 0) +
                     11 * g(y, x, c) + c * x;
      }
      std::vector arguments{grid, Data::of<int>({width}), grid, grid};
      harness::run(compiled->kernels.at(0), arguments,
                   {.domain = harness::Domain{{0, start}, {across, width - start, height, 1}}});
      EXPECT_TRUE(arguments.back().as<int>() == wanted) << "rows of " << colours << ", from " << start;
    }
  }
}

TEST(Borders, OfAGridInAStreamOfRankOneWrapToo) {
  std::vector<int> elements(9000);
  std::iota(elements.begin(), elements.end(), 0);
  for (const int n : {3, 4, 8, 15, 16, 17, 40, 300}) {
    std::vector<int> wanted(elements.size());
    for (int i = 0; i < std::ssize(wanted); ++i)
      wanted[i] = std::min(i / n * n + (i % n + n - 1) % n, elements.back()) + 1000 * (i / n) + (i + 5) % n;
    runCheapForms(R"(kernel void k(int g[], int n, out int o<>) {
                       int i = instance().x, x = i % n, y = i / n;
                       o = g[y * n + (x + n - 1) % n] + 1000 * y + (i + 5) % n; })",
                  {Data::of(elements), Data::of<int>({n}), Data::of(elements)},
                  [&](const std::vector<Data>& results) { EXPECT_TRUE(results.back().as<int>() == wanted) << n; });
  }
}

}  // namespace
}  // namespace brcc::execution
