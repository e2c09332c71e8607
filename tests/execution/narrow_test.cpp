// Work on bytes and shorts in rows long enough for the cpu engine to do it in narrow lanes.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

using std::max;
using std::min;

template <class Channel>
class Narrow : public testing::Test {
protected:
  static constexpr int length = 2300;

  /// `a` and `b` are neighbours, and `t` is a constant.
  void expect(std::string_view expression, int (*oracle)(int a, int b, int t), unsigned lanes = 1) {
    const std::string channel =
        fmt::format("{}{}", std::is_signed_v<Channel> ? "" : "u", sizeof(Channel) == 1 ? "char" : "short");
    const auto compiled = harness::compile(fmt::format(
        "kernel void k({0}{1} g[], int t, out {0}{1} o<>) {{ int x = instance().x; int{1} a = g[x], b = g[x + 1]; "
        "o = ({0}{1})({2}); }}",
        channel, lanes == 1 ? "" : std::to_string(lanes), expression));
    // Half of them are at the ends of the range or of its halves.
    std::minstd_rand random(1);
    std::vector<Channel> values(std::size_t{length} * lanes);
    for (Channel& value : values)
      value =
          static_cast<Channel>(random() % 2 == 0 ? random() : (random() % 2 << (8 * sizeof value - 1)) - random() % 2);
    const Data stream = Data::of(values, {length});
    for (const int t : {-70000, -129, -1, 0, 100, 255, 256, 65536 + 7}) {
      std::vector<Data> arguments{stream, Data::of<int>({t}), stream};
      harness::run(compiled->kernels.at(0), arguments, {});
      std::vector<Channel> wanted(values.size());
      for (std::size_t i = 0; i < values.size(); ++i)
        wanted[i] = static_cast<Channel>(oracle(values[i], values[i + lanes < values.size() ? i + lanes : i], t));
      EXPECT_TRUE(arguments.back().as<Channel>() == wanted) << expression << " with " << t;
    }
  }
};

using Channels = testing::Types<std::int8_t, std::uint8_t, std::int16_t, std::uint16_t>;
TYPED_TEST_SUITE(Narrow, Channels);

// The same text is Brook+ and, compiled by the C++ compiler, its oracle.
#define EXPECT_AS_IN_C(expression, ...)                                                        \
  this->expect(#expression, [](int a, [[maybe_unused]] int b, [[maybe_unused]] int t) -> int { \
    return expression;                                                                         \
  } __VA_OPT__(, ) __VA_ARGS__)

TYPED_TEST(Narrow, SumsAndBitsWrap) {
  EXPECT_AS_IN_C((a - t) * 3 + (~b ^ (a & 15) << 3));
  EXPECT_AS_IN_C(255 - a + b, 3);
}

TYPED_TEST(Narrow, ComparisonsSeeWholeNumbers) {
  EXPECT_AS_IN_C(max(a, b) - min(a, 100));
  EXPECT_AS_IN_C(min(a + b, 255) + (a == t) + 2 * (b < t));
  EXPECT_AS_IN_C(a > t ? max(a - b, -100) : (unsigned)a < (unsigned)b);
}

TYPED_TEST(Narrow, QuotientsSeeWholeNumbers) {
  EXPECT_AS_IN_C((a + b + 1) / 9 + (b >> 3));
  EXPECT_AS_IN_C((77 * a + 179 * b) >> 8, 2);
  EXPECT_AS_IN_C((signed char)(a + t) >> 1);
}

}  // namespace
}  // namespace brcc::execution
