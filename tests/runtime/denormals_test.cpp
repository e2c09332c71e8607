// NVIDIA's instruction for a float atomic flushes denormals, so this test is meant for such a GPU.
#include <bit>
#include <cfloat>

#include "kernels.h"
#include "runtime/streams.h"

namespace brcc::test {
namespace {

TEST(FloatAtomics, KeepDenormals) {
  constexpr float least = FLT_TRUE_MIN;
  const std::vector<float> starts{0, 3 * least, 1.5F * FLT_MIN, FLT_MIN - least, FLT_MIN - least, -0.0F, 1},
      addends{least, 0, -FLT_MIN, 0x1p-103F, -0x1p-100F, 0, least};
  const auto sums = streamOf<float>({7}, starts);
  accumulate(streamOf({7}, Ints{0, 1, 2, 3, 4, 5, 6}), streamOf<float>({7}, addends), sums);
  const std::vector<float> found = contents(sums, 7);
  for (std::size_t i = 0; i < found.size(); ++i)
    EXPECT_EQ(std::bit_cast<unsigned>(found[i]), std::bit_cast<unsigned>(starts[i] + addends[i])) << i;

  const Stream<float> one(1), many(5000);
  many.fill(least);
  accumulate(Stream<int>(5000), many, one);
  EXPECT_EQ(contents(one, 1)[0], 5000 * least);
}

}  // namespace
}  // namespace brcc::test
