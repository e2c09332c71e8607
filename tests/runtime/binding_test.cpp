// How a call binds streams that alias, differ in size, or are empty or huge.
#include "binding.h"

#include "kernels.h"
#include "runtime/streams.h"

namespace {

using namespace brcc::test;

TEST(Aliasing, KeepsEachLaneOfAVectorInPlace) {
  constexpr unsigned count = 4099;
  std::vector<float3> values;
  values.reserve(count);
  for (unsigned i = 0; i < count; ++i) values.emplace_back(i, i + 0.25F, i + 0.5F);
  const Stream<float3> stream = streamOf({count}, values);
  rotate3(stream, stream);
  const std::vector<float3> result = contents(stream, count);
  for (unsigned i = 0; i < count; ++i)
    ASSERT_EQ(std::tuple(result[i].x, result[i].y, result[i].z), std::tuple(values[i].y, values[i].z, values[i].x));
}

TEST(RealIndices, AreRoundedDownAndNeverWrap) {
  for (const double at : {-0.5, -0.99, -1.5, -1e10, 2.0, 4294967296.0, 1e30, double{NAN}, -0.0, 0.99, 1.5}) {
    const Ints expected{at >= 0 && at < 1, at >= 1 && at < 2};
    const Stream<float> floats = streamOf({2}, std::vector<float>(2, at));
    const Stream<double> doubles = streamOf({2}, std::vector(2, at));
    const Stream<int> a = streamOf({2}), b = streamOf({2}), rows = streamOf({1, 2});
    put_at_float(floats, a);
    put_at_double(doubles, b);
    put_at_row(streamOf({1, 2}, std::vector<float>(2, at)), rows);
    for (const Stream<int>& stream : {a, b, rows}) EXPECT_EQ(contents(stream, 2), expected) << at;
    element_at_double(doubles, streamOf({2}, Ints{10, 11}), a);
    EXPECT_EQ(contents(a, 2)[0], at >= 1 ? 11 : 10) << at;
  }
}

TEST(InOut, StartsAsTheOldValue) {
  const Stream<int> a = streamOf({3}, Ints{1, 2, 3}), b = streamOf({3}, Ints{10, 20, 30});
  add_scaled(2, a, b);
  swap_streams(a, b);
  EXPECT_THAT(contents(a, 3), ElementsAre(12, 25, 38));
  add_scaled(100, b.domain(0, 2), b.domain(1, 3));
  EXPECT_THAT(contents(b, 3), ElementsAre(1, 102, 204));
}

TEST(Aliasing, KeepsTheStoresOfTwoScattersToOneStream) {
  const Stream<int> stream = streamOf({5}, Ints{1, 2, 3, 4, 5});
  evens_and_odds.domainSize(uint4(2));
  evens_and_odds(1, stream, stream);
  EXPECT_THAT(contents(stream, 5), ElementsAre(100, 200, 102, 202, 5));
}

TEST(Aliasing, ReportsTwoScattersToOneElement) {
  const Stream<int> stream = streamOf({4});
  evens_and_odds(0, stream, stream);
  expectError(stream, BR_ERROR_INVALID_PARAMATER, "was also written through another argument");
}

TEST(Aliasing, LetsTheLaterOfTwoOutputsWin) {
  const Stream<int> stream = streamOf({4}, Ints{1, 2, 3, 4});
  both(stream.domain(0, 3), stream.domain(1, 4), stream.domain(0, 3));
  EXPECT_THAT(contents(stream, 4), ElementsAre(2, 4, 6, 3));
}

TEST(Shapes, IndexofARepeatedRowIsInThatRow) {
  const Stream<int> result = streamOf({2, 3});
  source_row(streamOf({2, 1}, Ints{5, 6}), result);
  EXPECT_THAT(contents(result, 6), ElementsAre(500, 601, 500, 601, 500, 601));
}

TEST(Shapes, ALongerOutputIsWrittenInPartAndWarns) {
  const Stream<int> first = streamOf({2, 1}), longer = streamOf({3, 2}, Ints(6, -1)), next = streamOf({3, 2});
  both(streamOf({2, 1}, Ints{1, 2}), first, longer);
  add(longer, longer, next);
  expectError(longer, BR_ERROR_WARNING, "so only that part is written");
  EXPECT_THAT(contents(first, 2), ElementsAre(1, 2));
  EXPECT_THAT(contents(next, 6), ElementsAre(4, 8, -2, -2, -2, -2));
}

TEST(Shapes, CheckNotesWhatIsProbablyNotMeant) {
  const Engine engine("check");
  const auto notesOf = [](auto calls) {
    testing::internal::CaptureStderr();
    calls();
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_EQ(notesOf([] { source_row(streamOf({3}), streamOf({6})); }), "");
  EXPECT_THAT(notesOf([] { source_row(streamOf({4}), streamOf({6})); }), HasSubstr("a ratio that is not whole"));
  EXPECT_THAT(notesOf([] { put_at(streamOf({9}), streamOf({4})); }), HasSubstr("so the rest is never read"));
  EXPECT_THAT(notesOf([] { total_float(streamOf<float>({6, 3}), streamOf<float>({3})); }),
              HasSubstr("give it the size {1, 3}"));
}

TEST(EmptyStreams, MakeCallsDoNothing) {
  for (const Point& shape : {Point{0}, Point{4, 0}, Point{0, 2, 3}}) {
    const Stream<int> empty = streamOf(shape);
    int sum = 7;
    empty.read(nullptr);
    empty.write(nullptr, "async");
    empty.assign(streamOf(shape));
    add(empty, empty, empty);
    total(empty, sum);
    EXPECT_TRUE(empty.finish());
    EXPECT_EQ(empty.error(), BR_NO_ERROR) << empty.errorLog();
    EXPECT_EQ(sum, 0);
  }
}

TEST(EmptyStreams, GatherAsZeroAndScatterNothing) {
  const Stream<int> result = streamOf({2}, Ints{5, 6});
  put_at(streamOf({0}), result);
  EXPECT_THAT(contents(result, 2), ElementsAre(5, 6));
  element_at(3, streamOf({0}), result);
  EXPECT_THAT(contents(result, 2), ElementsAre(0, 0));
}

TEST(LargeStreams, ReachTheirLastElement) {
  constexpr int length = INT_MAX;
  const Stream<uchar> huge = streamOf<uchar>({length}), result = streamOf<uchar>({1});
  if (huge.error() != BR_NO_ERROR) GTEST_SKIP() << huge.errorLog();
  number_bytes.domainOffset(uint4(length - 3, 0, 0, 0));
  number_bytes(huge);
  last_byte(length - 1, huge, result);
  EXPECT_THAT(contents(huge.domain(length - 4, length), 4), ElementsAre(0, 0xFC, 0xFD, 0xFE));
  EXPECT_THAT(contents(result, 1), ElementsAre(0xFF));
}

TEST(LargeLocals, SurviveABarrier) {
  const Stream<int> result = streamOf({192});
  large_locals(3999, result);
  Ints expected(192);
  for (int i = 0; i < 192; ++i) expected[i] = i + 4 + (63 - i % 64);
  EXPECT_EQ(contents(result, 192), expected);
}

}  // namespace
