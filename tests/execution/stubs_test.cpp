#include "stubs.h"

#include <gmock/gmock.h>

void fillRamp(float3* values);

namespace {

template <class T>
brook::Stream<T> upload(const std::vector<T>& elements, std::vector<unsigned> shape = {}) {
  if (shape.empty()) shape = {static_cast<unsigned>(elements.size())};
  brook::Stream<T> stream(shape.size(), shape.data());
  stream.read(elements.data());
  return stream;
}

template <class T>
std::vector<T> download(const brook::Stream<T>& stream, std::size_t count) {
  std::vector<T> elements(count);
  stream.write(elements.data());
  EXPECT_EQ(stream.error(), brook::BR_NO_ERROR) << stream.errorLog();
  return elements;
}

std::vector<Item> items() {
  return {{2, {1, 0.1}, {{1, 2}, {3, 4}}},
          {1, {char(-2), 0.2}, {{5, 6}, {7, 8}}},
          {0, {char(-7), 0.3}, {{9, 10}, {11, 12}}}};
}

TEST(Stubs, PassStructsAsStreamsConstantsAndArrays) {
  const std::vector<Item> given = items();
  const auto result = upload(given);
  weigh(upload(given), given[2], given.data(), Double, result);
  const std::vector<Item> got = download(result, 3);
  for (int i = 0; i < 3; ++i) {
    const int changed = given[i].id & 1;
    EXPECT_EQ(got[i].inner.weight, 2 * given[i].inner.weight);
    EXPECT_EQ(got[i].inner.tag, char(given[i].inner.tag + given[given[i].id].inner.tag));
    EXPECT_EQ(got[i].pair[changed].y, given[i].pair[changed].y + 12);
    EXPECT_EQ(got[i].pair[1 - changed].x, given[i].pair[1 - changed].x);
  }
}

TEST(Stubs, ReadAndWriteSeveralScatters) {
  const auto moved = upload(items());
  const auto order = upload(std::vector<int>(3));
  drift(moved, order);
  EXPECT_THAT(download(order, 3), testing::ElementsAre(0, 1, 2));
  EXPECT_EQ(download(moved, 3)[1].pair[0].y, 14);
}

TEST(Stubs, TakeAnArrayOrAStreamForASizedArray) {
  const float grid[2][3] = {{1, 2, 3}, {4, 5, 6}};
  const auto cells = upload(std::vector{5, 0, 3, 99});
  const auto found = upload(std::vector<float>(4));
  look_up(cells, grid, found);
  EXPECT_THAT(download(found, 4), testing::ElementsAre(6, 1, 4, 4));
  look_up(cells, upload(std::vector<float>{10, 20, 30, 40, 50, 60}, {3, 2}), found);
  EXPECT_THAT(download(found, 4), testing::ElementsAre(60, 10, 40, 40));
}

TEST(Stubs, FillIteratorsAndIndexResizedInputs) {
  std::array<float3, 8> values;
  fillRamp(values.data());
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQ(values[i].x, 0.5F * (i & 3));
    EXPECT_EQ(values[i].y, i < 4 ? 10 : 20);
    EXPECT_EQ(values[i].z, (i & 3) >> 1);
  }
}

TEST(Stubs, ReduceToValues) {
  std::vector<Inner> all;
  all.reserve(1009);
  for (int i = 0; i < 1009; ++i) all.push_back({static_cast<char>(i), static_cast<double>(i * 7 % 1009)});
  Inner best{};
  heaviest(upload(all), best);
  EXPECT_EQ(best.weight, 1008);
  EXPECT_EQ(best.tag, static_cast<char>(144));

  int sum = -1;
  total(upload(std::vector<int>(10007, 3)), 0, sum);
  EXPECT_EQ(sum, 30021);
}

TEST(Stubs, LeaveTheLibraryItsFunctions) {
  const brook::Stream<float> reals(2);
  const brook::Stream<int> integers(2);
  exp(upload<float>({1, 2}), reals);
  div_kernel.domainSize(uint4(1, 1, 1, 1));
  div(upload<int>({7, 9}), 2, integers);
  EXPECT_THAT(download(reals, 2), testing::ElementsAre(2, 3));
  EXPECT_THAT(download(integers, 2), testing::ElementsAre(3, 0));
  EXPECT_EQ(exp(0.0), 1);
  EXPECT_EQ(div(7, 2).rem, 1);
}

TEST(Stubs, PassLongIntegersAndWideVectors) {
  const brook::Stream<longlong3> wide(1);
  widen(upload<double4>({{1, 2, 3, 4}}), double3(0x1p40, 1, -1), 1LL << 60, wide);
  const longlong3 got = download(wide, 1)[0];
  EXPECT_EQ(got.x, (1LL << 60) + (1LL << 42));
  EXPECT_EQ(got.y, (1LL << 60) + 3);
  EXPECT_EQ(got.z, (1LL << 60) - 2);

  std::uint64_t most = 0;
  greatest(upload<std::uint64_t>({1, UINT64_MAX - 1, 1ULL << 63}), most);
  EXPECT_EQ(most, UINT64_MAX - 1);
}

}  // namespace
