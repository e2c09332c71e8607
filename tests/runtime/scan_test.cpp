// Scans, against those of the standard library.
#include "runtime/streams.h"
#include "scans.h"

namespace brcc::test {
namespace {

template <class T>
std::vector<T> elementsOf(const Stream<T>& stream) {
  std::vector<T> elements(stream.size());
  stream.write(elements);
  EXPECT_EQ(stream.error(), BR_NO_ERROR) << stream.errorLog();
  return elements;
}

template <class T>
Stream<T> streamOf(const std::vector<T>& elements, const Point& shape = {}) {
  Stream<T> stream(shape.empty() ? Point{static_cast<unsigned>(elements.size())} : shape);
  stream.read(elements);
  return stream;
}

Ints inclusive(Ints values) {
  std::inclusive_scan(values.begin(), values.end(), values.begin());
  return values;
}

Ints exclusive(const Ints& values, int first) {
  Ints sums(values.size());
  std::exclusive_scan(values.begin(), values.end(), sums.begin(), first);
  return sums;
}

TEST(Scan, TakesAnyLengthAndShape) {
  for (const Point& shape : std::vector<Point>{{0}, {1}, {2}, {7}, {1920}, {7681}, {140001}, {37, 91}, {5, 6, 7, 3}}) {
    const Ints values = randomInts(countOf(shape));
    const Stream<int> in = streamOf(values, shape), out(shape);
    running_sum.scan(in, out);
    EXPECT_EQ(elementsOf(out), inclusive(values));
    running_sum.exclusiveScan(in, out);
    EXPECT_EQ(elementsOf(out), exclusive(values, 0));
    running_sum.exclusiveScan(in, in, 5);
    EXPECT_EQ(elementsOf(in), exclusive(values, 5));
    running_sum.scan(in, in);
    EXPECT_EQ(elementsOf(in), inclusive(exclusive(values, 5)));
  }
}

TEST(Scan, MapsTheElementsButNotTheFirstValueOrTheCarries) {
  Ints values = randomInts(140001), mapped;
  for (int& value : values) {
    value &= 63;
    mapped.push_back(value % 2 * value * value);
  }
  const Stream<int> stream = streamOf(values);
  odd_squares.exclusiveScan(stream, stream, 3);
  EXPECT_EQ(elementsOf(stream), exclusive(mapped, 3));
}

TEST(Scan, KeepsTheOrderOfElements) {
  std::vector<Step> steps;
  for (const int value : randomInts(140001)) steps.push_back({2U * value + 1, 7U * value});
  const Stream<Step> out(steps.size());
  chain_steps.exclusiveScan(streamOf(steps), out, Step{3, 4});
  const std::vector<Step> results = elementsOf(out);
  Step all{3, 4};
  for (std::size_t i = 0; i < steps.size(); ++i) {
    ASSERT_TRUE(results[i].scale == all.scale && results[i].shift == all.shift) << i;
    all = {all.scale * steps[i].scale, all.shift * steps[i].scale + steps[i].shift};
  }
}

TEST(Scan, TakesConstantsGathersAndLargeStructs) {
  const Stream<int> out(100);
  running_remainders.scan(streamOf(Ints{5, 11}), streamOf(Ints(100, 14)), 1, out);
  EXPECT_EQ(elementsOf(out)[98], 99 * 3);

  Wide one{0.5};
  one.counts[23] = 2;
  const Stream<Wide> wide(300);
  wide.fill(one);
  running_wide.scan(wide, wide);
  EXPECT_EQ(elementsOf(wide)[200].weight, 100.5);
  EXPECT_EQ(elementsOf(wide)[299].counts[23], 600);

  const Stream<float> halves(200000);
  halves.fill(0.5F);
  running_total.scan(halves, halves);
  EXPECT_EQ(elementsOf(halves)[150001], 75001.0F);
}

// One loop over all of them would end 3% too high. ctest also runs this on a single core.
TEST(Scan, OfFloatsStaysNearTheExactSum) {
  if (runsOn("check") || runsOn("source")) GTEST_SKIP() << "it would take long";
  const Stream<float> tenths(3'000'000);
  tenths.fill(0.1F);
  running_total.scan(tenths, tenths);
  EXPECT_NEAR(elementsOf(tenths).back(), 300'000, 30);
}

TEST(Scan, OfFloatsIsTheSameEachTime) {
  if (runsOn("check") || runsOn("source")) GTEST_SKIP() << "it would take long";
  std::vector<float> values;
  for (const int value : randomInts(2'000'000)) values.push_back(0.37F * static_cast<float>(value));
  const Stream<float> in = streamOf(values), first(values.size()), second(values.size());
  running_total.scan(in, first);
  running_total.scan(in, second);
  EXPECT_EQ(elementsOf(first), elementsOf(second));
}

TEST(Scan, CompactsNoneFewOrAll) {
  const unsigned rows = runsOn("check") ? 7 : 107, width = 1003;
  Ints values(std::size_t{rows} * width);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<int>(i * 7919 % 1000);
  for (const Point& shape : {Point{rows * width}, Point{width, rows}}) {
    const Stream<int> in = streamOf(values, shape);
    Stream<int> kept;
    for (const int limit : {0, 30, 500, 1000}) {
      keep_below(limit, in, kept);
      Ints expected;
      std::ranges::copy_if(values, std::back_inserter(expected), [&](int value) { return value < limit; });
      EXPECT_EQ(kept.pushedCount(), expected.size());
      if (shape.size() == 2) expected.resize((expected.size() + width - 1) / width * width);
      EXPECT_EQ(elementsOf(kept), expected) << limit;
    }
    keep_twice(in, kept);
    EXPECT_EQ(elementsOf(kept).at(2 * values.size() - 1), values.back());
  }
}

TEST(Scan, TakesSubStreams) {
  const Stream<int> image({4, 3});
  image.fill(1);
  running_sum.scan(image.domain(int2(0, 0), int2(2, 3)), image.domain(int2(1, 0), int2(3, 3)));
  EXPECT_THAT(elementsOf(image), ElementsAre(1, 1, 2, 1, 1, 3, 4, 1, 1, 5, 6, 1));
}

TEST(Scan, RefusesAResultOfAnotherSize) {
  const Stream<int> in(4), out(5);
  running_sum.scan(in, out);
  EXPECT_THAT(out.errorLog(), HasSubstr("a scan needs them alike"));
}

}  // namespace
}  // namespace brcc::test
