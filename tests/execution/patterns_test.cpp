// Indices that shift, mask and divide the thread's position, as butterflies and sorting networks do.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

// Each is both C++ and Brook+.
#define FOR_EACH_INDEX(X)              \
  X(x ^ d)                             \
  X(x / d)                             \
  X(x % d + 7)                         \
  X((x >> 1 & -d) + (x & (d - 1)) - 3) \
  X(x / d * 2 * d + x % d)             \
  X(x | d) X(x >> (d & 7)) X(100 - (x & ~d)) X((x & 12) * d) X((x ^ 1) << (d & 31) << 24) X(~x & 63) X(2400 + d - x)

class Patterns : public testing::TestWithParam<unsigned> {
protected:
  static constexpr int length = 2500;
  static constexpr std::array distances{1, 2, 3, 4, 8, 12, 16, 64, 2048};

  /// Every word differs.
  static std::vector<unsigned> numbered(unsigned lanes) {
    std::vector<unsigned> words(std::size_t{length} * lanes);
    std::iota(words.begin(), words.end(), 1);
    return words;
  }

  /// Calls `verify(results, begin, end)` for domains that do and do not start with a vector.
  static void run(const signature::CompiledKernel& kernel, const std::vector<Data>& arguments, auto verify) {
    for (const unsigned start : {0, 5}) {
      std::vector<Data> results = arguments;
      harness::run(kernel, results, {.domain = harness::Domain{{start}, {length - start - 1, 1, 1, 1}}});
      verify(results, static_cast<int>(start), length - 1);
    }
  }

  const unsigned lanes = GetParam();
  const std::string type = lanes == 1 ? "uint" : fmt::format("uint{}", lanes);
};

TEST_P(Patterns, EachThreadReadsItsOwnElement) {
#define AS_TEXT(index) "o = 31 * o + g[" #index "];"
  const auto compiled = harness::compile(fmt::format(
      "kernel void k({0} g[], int d, inout {0} o<>) {{ int x = instance().x; {1} }}", type, FOR_EACH_INDEX(AS_TEXT)));
  const std::vector<unsigned> words = numbered(lanes);
  const Data stream = Data::of(words, {length});
  for (const int d : distances) {
    run(compiled->kernels.at(0), {stream, Data::of<int>({d}), stream}, [&](const auto& results, int begin, int end) {
      std::vector<unsigned> wanted = words;
      for (int x = begin; x < end; ++x) {
#define AS_VALUE(index) static_cast<int>(index),
        for (const int index : {FOR_EACH_INDEX(AS_VALUE)}) {
          for (unsigned lane = 0; lane < lanes; ++lane)
            wanted[x * lanes + lane] =
                31 * wanted[x * lanes + lane] + words[std::clamp(index, 0, length - 1) * lanes + lane];
        }
      }
      EXPECT_TRUE(results.back().template as<unsigned>() == wanted) << "from " << begin << " with " << d;
    });
  }
}

TEST_P(Patterns, EachThreadStoresItsOwnPairAndNothingBeyond) {
  const auto compiled = harness::compile(fmt::format(R"(kernel void k({0} a<>, int d, out {0} same<>, out {0} g[]) {{
                                                          int x = instance().x, i = x / d * 2 * d + x % d;
                                                          same = a; g[i] = a; g[i + d] = ~a; }})",
                                                     type));
  const std::vector<unsigned> words = numbered(lanes);
  const Data stream = Data::of(words, {length});
  for (const int d : distances) {
    run(compiled->kernels.at(0), {stream, Data::of<int>({d}), stream, stream},
        [&](const auto& results, int begin, int end) {
          std::vector<unsigned> wanted = words;
          for (int x = begin; x < end; ++x) {
            const int i = x / d * 2 * d + x % d;
            for (unsigned lane = 0; lane < lanes; ++lane) {
              if (i < length) wanted[i * lanes + lane] = words[x * lanes + lane];
              if (i + d < length) wanted[(i + d) * lanes + lane] = ~words[x * lanes + lane];
            }
          }
          EXPECT_TRUE(results.back().template as<unsigned>() == wanted) << "from " << begin << " with " << d;
        });
  }
}

TEST(Division, ByAConstantOfTheCallIsExactForEveryDividend) {
  const auto compiled = harness::compile("kernel void k(uint d, uint a<>, out uint2 o<>) { o = uint2(a / d, a % d); }");
  for (const unsigned d : {1U, 2U, 3U, 7U, 641U, 65536U, 65537U, 0x7FFFFFFFU, 0x80000000U, 0x80000001U, ~0U}) {
    std::vector<unsigned> dividends, wanted;
    for (unsigned i = 0; i < 256; ++i) {
      const unsigned multiple = ~0U / d / (1 + i % 16) * d;
      dividends.insert(dividends.end(), {i, ~i, multiple - i / 16, multiple + i / 16});
    }
    for (const unsigned a : dividends) wanted.insert(wanted.end(), {a / d, a % d});
    std::vector arguments{Data::of<unsigned>({d}), Data::of(dividends), Data::of(std::vector<uint2>(dividends.size()))};
    harness::run(compiled->kernels.at(0), arguments);
    EXPECT_TRUE(arguments.back().as<unsigned>() == wanted) << d;
  }
}

INSTANTIATE_TEST_SUITE_P(Lanes, Patterns, testing::Values(1, 3));

}  // namespace
}  // namespace brcc::execution
