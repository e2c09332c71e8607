// Calls that resemble earlier ones of their kernel. Each sequence runs twice, so that every call follows every kind.
#include "repeats.h"

#include "streams.h"

namespace brcc::test {
namespace {

Stream<int> holding(const Ints& values) { return streamOf({static_cast<unsigned>(values.size())}, values); }
Ints contentsOf(const Stream<int>& stream) { return contents(stream, stream.size()); }

TEST(Repeats, TakeTheirOwnStreamsAndConstants) {
  for (const int factor : {2, 3, 3}) {
    const Stream<int> a = holding({1, 2, 3, 4}), b = holding({10, 20, 30, factor}), o(4), wide(5);
    scale_and_add(factor, a, b, o);
    EXPECT_EQ(contentsOf(o), (Ints{factor + 10, 2 * factor + 20, 3 * factor + 30, 5 * factor}));
    scale_and_add(factor, a, a, a);
    EXPECT_EQ(contentsOf(a), (Ints{factor + 1, 2 * factor + 2, 3 * factor + 3, 4 * factor + 4}));
    scale_and_add(0, a, b, wide.domain(0, 4));
    scale_and_add(0, a, b, wide.domain(1, 5));
    EXPECT_EQ(contentsOf(wide), (Ints{10, 10, 20, 30, factor}));
    scale_and_add(1, holding({1, 2}), b, o);
    EXPECT_EQ(contentsOf(o), (Ints{11, 21, 32, factor + 2}));
  }
}

TEST(Repeats, StillCopyWhatIsBothReadAndWritten) {
  for (int round = 0; round < 2; ++round) {
    const Stream<int> a = holding({1, 2, 3, 4}), o(4), wide = holding({1, 2, 3, 4, 5});
    from_left(a, o);
    from_left(o, o);
    EXPECT_EQ(contentsOf(o), (Ints{1, 1, 1, 2}));
    scale_and_add(1, wide.domain(0, 4), a, holding({0, 0, 0, 0, 0}).domain(1, 5));
    scale_and_add(1, wide.domain(0, 4), a, wide.domain(1, 5));
    EXPECT_EQ(contentsOf(wide), (Ints{1, 2, 4, 6, 8}));
  }
}

TEST(Repeats, TakeTheirOwnDomain) {
  for (int round = 0; round < 2; ++round) {
    const Stream<int> counts(4);
    count_positions(1, counts);
    count_positions(10, counts.execDomain(7));
    for (const unsigned offset : {2U, 6U}) {
      count_positions.domainOffset(uint4(offset, 0, 0, 0));
      count_positions.domainSize(uint4(1, 1, 1, 1));
      count_positions(100, counts);
    }
    EXPECT_EQ(contentsOf(counts), (Ints{22, 122, 20, 110}));
  }
}

TEST(Repeats, StillPassOnErrors) {
  for (int round = 0; round < 2; ++round) {
    const Stream<int> a(4), o(4);
    scale_and_add(1, a, a, o);
    EXPECT_EQ(o.error(), BR_NO_ERROR);
    a.read(static_cast<const int*>(nullptr));
    scale_and_add(1, a, a, o);
    EXPECT_EQ(o.error(), BR_ERROR_KERNEL);
    EXPECT_EQ(a.error(), BR_ERROR_READ);
  }
}

}  // namespace
}  // namespace brcc::test
