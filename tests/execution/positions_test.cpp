// Positions beyond 2^24, which a float cannot hold. Each call runs over a few threads at the end of a long stream.
#include <gmock/gmock.h>

#include <numeric>

#include "harness/environment.h"
#include "harness/runner.h"

namespace brcc::execution {
namespace {

using harness::Data;
using testing::ElementsAre;

constexpr unsigned length = (1 << 24) + 8, threads = 4, first = length - threads - 1;

/// Both `g` and `a` count up, modulo 256. Gives the results of the threads.
std::vector<std::uint8_t> lastResults(std::string_view body, unsigned inputLength = length) {
  const auto compilation = harness::compile(fmt::format("kernel float twice(float x) {{ return 2 * x; }}"
                                                        "kernel void k(uchar g[], uchar a<>, out uchar o<>) {{ {} }}",
                                                        body),
                                            "-w0");
  static const Data counting = [] {
    std::vector<std::uint8_t> values(length);
    std::iota(values.begin(), values.end(), 0);
    return Data::of(values);
  }();
  std::vector<Data> arguments{counting, {std::vector<std::byte>(inputLength), {inputLength}}, counting};
  harness::run(compilation->kernels.at(0), arguments, {.domain = harness::Domain{{first}, {threads}}});
  const std::vector<std::uint8_t> all = arguments[2].as<std::uint8_t>();
  return {&all[first], &all[first + threads]};
}

class LongStreams : public testing::Test {
  void SetUp() override {
    if (test::runsOn("source")) GTEST_SKIP() << "these kernels are not built as C++";
  }
};

TEST_F(LongStreams, IndexofIsExactAsASubscriptOrAnInt) {
  EXPECT_THAT(
      lastResults("float i = indexof(o).x; o = g[indexof(o)] + 10 * g[i - 1] + 100 * ((int)i & 1) + (i * 0.5f < 0);"),
      ElementsAre(123, 34, 145, 56));
}

TEST_F(LongStreams, IndexofOfAResizedInputIsExact) {
  if (test::runsOn("check")) GTEST_SKIP() << "it would resize the whole stream on the host";
  constexpr unsigned shorter = 16'000'003;
  const std::vector<std::uint8_t> results = lastResults("o = (int)indexof(a).x;", shorter);
  for (unsigned i = 0; i < threads; ++i) EXPECT_EQ(results[i], std::uint64_t{first + i} * shorter / length % 256);
}

TEST_F(LongStreams, AnyOtherIndexFromIndexofIsAnError) {
  for (const char* body :
       {"float4 p = indexof(o); p.x = twice(p.x) / 2; o = g[p.x];", "o = fmod(indexof(o).x, 2.0f) > 0;"})
    EXPECT_THAT([&] { lastResults(body); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("instance()")));
}

}  // namespace
}  // namespace brcc::execution
