#include <thread>

#include "bodies.hpp"
#include "stanford/kernels.h"

// Programs have classes of these names.
class StreamImpl {};
class KernelImpl {};

namespace brcc::test {
namespace {

using brook::stream;
using testing::HasSubstr;

TEST(Api, HandlesShareAndSwap) {
  stream a = filled(Floats{1, 2}), b = filled(Floats{3, 4, 5}), none;
  const stream alias = a;
  streamSwap(a, b);
  EXPECT_THAT(componentsOf(a), ElementsAre(3, 4, 5));
  saxpy(2, b, b, b);
  EXPECT_THAT(componentsOf(alias), ElementsAre(3, 6));
  EXPECT_EQ(static_cast<brook::Stream*>(none), nullptr);
  none = alias;
  EXPECT_THAT(componentsOf(none), ElementsAre(3, 6));
}

TEST(Api, SizesAreOutermostFirst) {
  const stream image(brook::getStreamType<float2>(), 3, 5, -1);
  EXPECT_THAT(sizesOf(image), ElementsAre(3, 5));
  EXPECT_THAT(sizesOf(stream::create<float>(3, 5)), ElementsAre(3, 5));
  const float4 size = streamSize(image);
  EXPECT_THAT((Floats{size.x, size.y, size.z, size.w}), ElementsAre(5, 3, 0, 0));
  EXPECT_EQ(image->getTotalSize(), 15);
  EXPECT_EQ(image->getIndexedFieldType(0), __BRTFLOAT2);
}

TEST(Api, HeaderDeclaresStructsAndKernelsOfAnotherFile) {
  const stream bodies = filled<Body>(Floats{0, 0, 1, 5, 0, 0, 2, 7}), weights = stream::create<float>(2);
  EXPECT_EQ(bodies->getFieldCount(), 2);
  EXPECT_EQ(bodies->getIndexedFieldType(0), __BRTFLOAT3);
  weigh(bodies, 10, weights);
  EXPECT_THAT(componentsOf(weights), ElementsAre(51, 72));
}

TEST(Api, ElementTypesAndRanksNeedNotMatch) {
  const stream pairs = filled<float2>(Floats{1, 2, 3, 4}), singles = stream::create<float>(2);
  copy(pairs, singles);
  EXPECT_THAT(componentsOf(singles), ElementsAre(1, 3));
  offset(float4(10, 20, 30, 40), pairs, pairs);
  EXPECT_THAT(componentsOf(pairs), ElementsAre(11, 22, 13, 24));
  pick(filled(Floats{2, 9}), filled(Floats{5, 6, 7, 8}, {1, 4}), singles);
  EXPECT_THAT(componentsOf(singles), ElementsAre(7, 8));
}

TEST(Api, InputsRepeatOrAreStrided) {
  const stream four = stream::create<float>(4), two = stream::create<float2>(2);
  copy(filled(Floats{1, 2}), four);
  EXPECT_THAT(componentsOf(four), ElementsAre(1, 1, 2, 2));
  whereFrom(four, two);
  EXPECT_THAT(componentsOf(two), ElementsAre(0, 0, 2, 0));
}

TEST(Api, DomainsPutXFirstAndShareElements) {
  const stream grid = filled(Floats{1, 2, 3, 4, 5, 6}, {2, 3});
  copy(grid.domain(int2(0, 0), int2(2, 1)), grid.domain(int2(1, 1), int2(3, 2)));
  EXPECT_THAT(componentsOf(grid), ElementsAre(1, 2, 3, 4, 1, 2));
}

TEST(Api, IteratorsStopShortOfTheirEnd) {
  const brook::iter positions(__BRTFLOAT2, 2, 2, -1, 0.0F, 10.0F, 1.0F, 20.0F, -1);
  const stream result = stream::create<float2>(2, 2);
  copy2(positions, result);
  EXPECT_THAT(componentsOf(result), ElementsAre(0, 10, 0.5, 10, 0, 15, 0.5, 15));
}

TEST(Api, PrintsRows) {
  testing::internal::CaptureStdout();
  streamPrint(filled(Floats{1, 2.5, 3, -4}, {2, 2}));
  streamPrint(filled<float2>(Floats{1, 2, 3, 4}));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "1.00 2.50 \n3.00 -4.00 \n{1.00, 2.00}{3.00, 4.00}\n");
}

TEST(Api, FailuresArePrinted) {
  testing::internal::CaptureStderr();
  const stream result = filled(Floats{7});
  copy(stream(), result);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("brook: error: kernel 'copy'"));
  EXPECT_THAT(componentsOf(result), ElementsAre(7));
}

TEST(Api, EachThreadChoosesItsBackEnd) {
  EXPECT_STREQ(brook::runtimeTargets()[0], "cpu");
  std::jthread([] {
    char* description = nullptr;
    int threads = 0;
    ASSERT_NE(brook::initialize("check", nullptr, &description, &threads), nullptr);
    EXPECT_THAT(description, HasSubstr("interpreter"));
    float total = 0;
    sum(filled(Floats{1, 2, 3}), total);
    EXPECT_EQ(total, 6);
    brook::finalize();
  });
}

TEST(Api, MemoryIsAlignedAndSurvivesGrowth) {
  auto* numbers = static_cast<int*>(brcalloc(3, sizeof(int)));
  numbers[1] = 5;
  numbers = static_cast<int*>(brrealloc(numbers, 1 << 20));
  EXPECT_EQ(reinterpret_cast<std::uintptr_t>(numbers) % 32, 0);
  EXPECT_THAT(std::vector(numbers, numbers + 3), ElementsAre(0, 5, 0));
  brfree(numbers);
}

TEST(IndexedOps, GatherFetchesAndThenUpdatesInOrder) {
  const stream counters = filled(Floats{10, 20}), tickets = stream::create<float>(4);
  streamGatherOp(tickets, filled(Floats{1, 0, 1, 1}), counters, increment);
  EXPECT_THAT(componentsOf(tickets), ElementsAre(20, 10, 21, 22));
  EXPECT_THAT(componentsOf(counters), ElementsAre(11, 23));
}

TEST(IndexedOps, ScatterRefusesAnIndexOfAnotherShape) {
  const stream numbers = filled(Floats{0, 9});
  testing::internal::CaptureStderr();
  streamScatterOp(numbers, filled(Floats{0, 1, 0, 0}), filled(Floats{1, 2, 3, 4}), appendDigit);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("the index must have the target's size"));
  EXPECT_THAT(componentsOf(numbers), ElementsAre(0, 9));
}

TEST(IndexedOps, ScatterReadsThroughItsIndex) {
  const stream numbers = filled(Floats{7, 8, 9});
  streamScatterOp(numbers, filled(Floats{1, 2, 0}), filled(Floats{1, 2, 3}), appendDigit);
  EXPECT_THAT(componentsOf(numbers), ElementsAre(72, 83, 91));
}

}  // namespace
}  // namespace brcc::test
