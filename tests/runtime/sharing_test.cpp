// Streams, memory and kernel objects that are reached in more than one way, or by more than one thread.
#include <thread>

#include "kernels.h"
#include "runtime/streams.h"

namespace brcc::test {
namespace {

Ints counting(int count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

void inTwoThreads(auto work) {
  const std::jthread other(work, 1);
  work(0);
}

TEST(Wraps, MayOverlapInTransfers) {
  Ints m = counting(9);
  const auto upper = Stream<int>::wrap(m.data(), {3, 2}), lower = Stream<int>::wrap(m.data() + 3, {3, 2});
  const auto right = [](const Stream<int>& whole) { return whole.domain(int2(1, 0), int2(3, 2)); };
  right(lower).assign(right(upper));
  EXPECT_THAT(m, ElementsAre(0, 1, 2, 3, 1, 2, 6, 4, 5));
  std::iota(m.begin(), m.end(), 0);
  right(lower).read(m.data() + 2);
  EXPECT_THAT(m, ElementsAre(0, 1, 2, 3, 2, 3, 6, 4, 5));
  std::iota(m.begin(), m.end(), 0);
  right(upper).write(m.data() + 4);
  EXPECT_THAT(m, ElementsAre(0, 1, 2, 3, 1, 2, 4, 5, 8));
}

TEST(Wraps, OfOneArrayAreWrittenAsSubStreamsAre) {
  Ints m(5), in{1, 2, 3, 4};
  const auto first = Stream<int>::wrap(m.data(), 4), second = Stream<int>::wrap(m.data() + 1, 4);
  both(Stream<int>::wrap(in), second, first);
  EXPECT_THAT(m, ElementsAre(2, 4, 6, 8, 4));
  stamp_both(first, second);
  EXPECT_THAT(m, ElementsAre(1, 2, 1, 2, 4));
  EXPECT_EQ(second.error(), BR_NO_ERROR);

  const auto again = Stream<int>::wrap(m);
  again.fill(0);
  stamp_both(first, again);
  expectError(again, BR_ERROR_INVALID_PARAMATER, "so a store is lost");
}

TEST(Wraps, LetThreadsWorkOnTheirOwnParts) {
  constexpr int half = 200, rounds = 60;
  std::vector<Range> ranges(2 * half);
  const auto all = Stream<Range>::wrap(ranges);
  inTwoThreads([&](int thread) {
    for (int round = 0; round < rounds; ++round) {
      stretch(all.domain(thread * half, thread * half + half));
      stretch.domainOffset(uint4(thread * half, 0, 0, 0));
      stretch.domainSize(uint4(half, 1, 1, 1));
      stretch(all);
    }
  });
  EXPECT_THAT(ranges, testing::Each(testing::Field(&Range::high, 2 * rounds)));
}

TEST(Wraps, TakeTheAtomicsOfSeveralThreads) {
  Ints bins(3);
  inTwoThreads([&](int) {
    const auto values = streamOf({4}, Ints{0, 2, 2, 2});
    for (int round = 0; round < 100; ++round) tally(values, Stream<int>::wrap(bins));
  });
  EXPECT_THAT(bins, ElementsAre(200, 0, 600));
}

// The wrap claims far more memory than there is, so a copy of all of it would fault.
TEST(Wraps, AreCopiedOnlyWhereACallReaches) {
  std::vector<Range> ranges(2048);
  const auto vast = Stream<Range>::wrap(ranges.data(), {1024, 8192});
  stretch(vast.domain(int2(2, 0), int2(3, 2)));
  stretch.domainSize(uint4(3, 1, 1, 1));
  stretch(vast);
  EXPECT_EQ(vast.error(), BR_NO_ERROR);
  EXPECT_EQ(ranges[1].high, 1);
  EXPECT_EQ(ranges[2].high, 2);
  EXPECT_EQ(ranges[1026].high, 1);
  EXPECT_EQ(ranges[1027].high, 0);
}

TEST(SubStreams, MayFormLongChains) {
  constexpr int length = 300'000;
  const Stream<int> whole(length);
  std::vector<Stream<int>> kept{whole};
  Stream<int> rest = whole;
  for (int left = length; left > 1; --left) {
    kept.push_back(kept.back().domain(1, left));
    rest = rest.domain(1, left);
  }
  rest.fill(7);
  EXPECT_THAT(contents(kept.back(), 1), ElementsAre(7));
}

TEST(SubStreams, ShareErrorsWithTheAncestorsThatAreKept) {
  const Stream<int> whole(9), middle = whole.domain(0, 8).domain(0, 7), out(3);
  const Stream<int> last = middle.domain(0, 6).domain(0, 5).domain(0, 4).domain(0, 3);
  last.read(static_cast<const void*>(nullptr));
  EXPECT_EQ(last.error(), BR_ERROR_READ);
  EXPECT_EQ(whole.error(), BR_ERROR_READ);
  add(middle.domain(0, 3), out, out);
  EXPECT_EQ(out.error(), BR_ERROR_KERNEL);
  EXPECT_EQ(middle.error(), BR_ERROR_READ);
}

TEST(KernelObjects, ThatAreCopiedHaveTheirOwnDomain) {
  const Stream<int> a(4), b(4);
  mark_stream.domainSize(uint4(1, 1, 1, 1));
  auto copy = mark_stream;
  mark_stream.domainSize(uint4(3, 1, 1, 1));
  copy(a);
  mark_stream(b);
  EXPECT_THAT(contents(a, 4), ElementsAre(1, 0, 0, 0));
  EXPECT_THAT(contents(b, 4), ElementsAre(1, 2, 3, 0));
}

TEST(KernelObjects, ThatAreDeclaredHaveNoDomain) {
  using Kernel = decltype(mark_stream);
  alignas(Kernel) std::array<std::byte, sizeof(Kernel)> memory{};
  memory.fill(std::byte{1});
  const Stream<int> a(4);
  (*new (memory.data()) Kernel)(a);
  EXPECT_THAT(contents(a, 4), ElementsAre(1, 2, 3, 4));
}

TEST(Vout, TellsItsElementsFromThePadding) {
  Stream<int> kept;
  not_negative(streamOf({3, 2}, Ints{5, -1, 0, 0, -1, 0}), kept);
  EXPECT_EQ(kept.size(), 6);
  EXPECT_EQ(kept.pushedCount(), 4);
  not_negative(streamOf({2, 2}, Ints(4, -1)), kept);
  EXPECT_EQ(kept.pushedCount(), 0);
  EXPECT_EQ(Stream<int>({3, 2}).pushedCount(), 6);
}

}  // namespace
}  // namespace brcc::test
