// Calls that a Radeon needs copies or several passes for, and other devices do not.
#include <algorithm>
#include <span>

#include "kernels.h"
#include "layouts.h"
#include "runtime/streams.h"

namespace {

using namespace brcc::test;
using Position = std::array<unsigned, 4>;

int tagOf(const Position& p) { return static_cast<int>(p[0] + 7 * p[1] + 1009 * p[2] + 50021 * p[3]); }

unsigned indexOf(const Position& position, const Point& shape) {
  unsigned index = 0;
  for (std::size_t d = shape.size(); d-- != 0;) index = index * shape[d] + position[d];
  return index;
}

Ints countingTo(unsigned count) {
  Ints values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

template <class Kernel>
Kernel& over(Kernel& kernel, Point start, const Point& end) {
  Point size(4, 1);
  for (std::size_t d = 0; d < start.size(); ++d) size[d] = end[d] - start[d];
  start.resize(4);
  kernel.domainOffset(uint4(start[0], start[1], start[2], start[3]));
  kernel.domainSize(uint4(size[0], size[1], size[2], size[3]));
  return kernel;
}

Ints resized(const Point& from, const Point& to) {
  Ints indices(countOf(to));
  for (unsigned i = 0; i < indices.size(); ++i) {
    Position position = positionOf(i, to);
    for (std::size_t d = 0; d < to.size(); ++d) position[d] = std::uint64_t{position[d]} * from[d] / to[d];
    indices[i] = static_cast<int>(indexOf(position, from));
  }
  return indices;
}

TEST(Resizing, TakesEveryKindOfRatio) {
  const std::pair<Point, Point> shapes[] = {{{1}, {1000}},          {{500}, {1000}},     {{3000}, {1000}},
                                            {{7000}, {1000}},       {{200}, {1000}},     {{19997}, {20011}},
                                            {{20011}, {977}},       {{1, 9}, {70, 9}},   {{70, 1}, {70, 9}},
                                            {{70, 18}, {70, 9}},    {{33, 5}, {70, 9}},  {{5, 1, 3}, {20, 6, 7}},
                                            {{1, 1, 1}, {3, 9, 4}}, {{1, 50}, {1, 300}}, {{2, 3, 4, 5}, {5, 4, 3, 2}}};
  for (const auto& [from, to] : shapes) {
    const Stream<int> result = streamOf(to);
    take(streamOf(from, countingTo(countOf(from))), result);
    EXPECT_EQ(contents(result, countOf(to)), resized(from, to)) << testing::PrintToString(from);
  }
}

TEST(Resizing, IsExactAtTheEndOfALongStream) {
  constexpr unsigned from = 4'500'007, to = 5'000'011, start = to - 9000;
  const Stream<int> result = streamOf({to});
  over(take_tagged, {start}, {to})(streamOf({from}, countingTo(from)), result);
  Ints expected;
  for (unsigned i = start; i < to; ++i) expected.push_back(static_cast<int>(std::uint64_t{i} * from / to + i));
  EXPECT_EQ(contents(result.domain(start, to), to - start), expected);
}

struct Box {
  Point shape, start, end;
};

const Box boxes[] = {{{1, 700}, {0, 0}, {1, 700}},
                     {{3, 90}, {0, 2}, {3, 88}},
                     {{20, 9, 8}, {0, 0, 0}, {20, 9, 8}},
                     {{20, 9, 8}, {1, 1, 1}, {19, 8, 7}},
                     {{20, 9, 8}, {19, 0, 0}, {20, 9, 8}},
                     {{20, 9, 8}, {0, 4, 0}, {20, 5, 8}},
                     {{20, 9, 8}, {0, 0, 7}, {20, 9, 8}},
                     {{20, 9, 8}, {3, 4, 5}, {4, 5, 6}},
                     {{5, 4, 3, 6}, {1, 1, 1, 1}, {4, 3, 3, 5}}};

TEST(Boxes, RunTheirOwnThreadsAsADomainAndAsASubStream) {
  for (const auto& [shape, start, end] : boxes) {
    const Ints values = randomInts(countOf(shape));
    Ints byDomain = values, bySubStream = values, evens(values.size());
    for (unsigned i = 0; i < values.size(); ++i) {
      Position position = positionOf(i, shape);
      if (!isInside(position, start, end)) continue;
      byDomain[i] += values[i] + tagOf(position);
      for (std::size_t d = 0; d < start.size(); ++d) position[d] -= start[d];
      bySubStream[i] += values[i] + tagOf(position);
      evens[i] = values[i] % 2 == 0 ? values[i] : 0;
    }
    const Stream<int> input = streamOf(shape, values), first = streamOf(shape, values),
                      second = streamOf(shape, values), third = streamOf(shape);
    over(take_tagged, start, end)(input, first);
    take_tagged(input.domain(start.data(), end.data()), second.domain(start.data(), end.data()));
    over(take_even, start, end)(input, third);
    SCOPED_TRACE(testing::PrintToString(start) + testing::PrintToString(end));
    EXPECT_EQ(contents(first, values.size()), byDomain);
    EXPECT_EQ(contents(second, values.size()), bySubStream);
    EXPECT_EQ(contents(third, values.size()), evens);
  }
}

TEST(Boxes, ClampAGatherToItsSubStream) {
  const Point shape{9, 8, 7}, start{2, 1, 3}, end{7, 6, 6}, size{4, 6, 8};
  const Stream<int> result = streamOf(size);
  turn_volume(streamOf(shape, countingTo(countOf(shape))).domain(start.data(), end.data()), result);
  Ints expected;
  for (unsigned i = 0; i < countOf(size); ++i) {
    const auto [x, y, z, w] = positionOf(i, size);
    expected.push_back(static_cast<int>(
        indexOf({2 + std::clamp(z, 1U, 5U) - 1, 1 + std::min(y + 1, 4U), 3 + std::min(x, 2U)}, shape)));
  }
  EXPECT_EQ(contents(result, expected.size()), expected);
}

TEST(Boxes, DropAScatterOutsideItsSubStream) {
  const Stream<int> plane = streamOf({4, 4});
  stamp_plane(streamOf({2, 3}, Ints{1, 2, 3, 4, 5, 6}), plane.domain(int2(1, 1), int2(3, 4)));
  EXPECT_THAT(contents(plane, 16), ElementsAre(0, 0, 0, 0, 0, 0, 3, 0, 0, 0, 5, 0, 0, 0, 0, 0));
}

TEST(Gathers, OfTooLowARankStayInsideTheFirstPlane) {
  const Stream<int> result = streamOf({1});
  far_texel(streamOf({17, 19, 23}, countingTo(17 * 19 * 23)), result);
  EXPECT_THAT(contents(result, 1), ElementsAre(17 * 19 - 1));
}

TEST(InPlace, WritesOnlyASmallDomain) {
  Ints expected = countingTo(5000);
  const Stream<int> line = streamOf({5000}, expected);
  over(next_of, {70}, {270})(line, line);
  std::iota(&expected[70], &expected[270], 71);
  EXPECT_EQ(contents(line, 5000), expected);
}

TEST(Scatters, KeepTheComponentsThatOtherThreadsStore) {
  constexpr int count = 150;
  std::vector<Body> bodies(count);
  for (int i = 0; i < count; ++i) bodies[i] = {float3(i, 2, 3), double2(4, i), uchar4(i, 5, 6, 8), 9};
  const Stream<Body> stream = streamOf({count}, bodies);
  over(push, {0}, {2 * count + 10})(stream);
  bodies = contents(stream, count);
  for (int i = 0; i < count; ++i) {
    const auto& [position, spin, colour, hits] = bodies[i];
    EXPECT_EQ(std::tuple(position.x, position.y, position.z, spin.x, spin.y, hits),
              std::tuple(i + 2, -1, 4, 4, 2 * i, 9 + i));
    EXPECT_EQ(std::tuple(colour.x, colour.y, colour.z, colour.w), std::tuple(i, 7, 6, i));
  }
}

TEST(Outputs, BeyondEightSeeTheirOldValues) {
  for (const auto& [shape, start, end] : {boxes[1], boxes[3]}) {
    const Ints added = randomInts(countOf(shape));
    std::vector<Ten> expected(added.size(), {{3, 1, 4, 1, 5, 9, 2, 6, 5, 3}});
    const Stream<Ten> stream = streamOf(shape, expected);
    over(count_up, start, end)(streamOf(shape, added), stream);
    const std::vector<Ten> actual = contents(stream, added.size());
    for (unsigned i = 0; i < added.size(); ++i) {
      for (int k = 0; k < 10 && isInside(positionOf(i, shape), start, end); ++k)
        expected[i].field[k] = expected[i].field[9 - k] + added[i] + k;
      ASSERT_THAT(actual[i].field, testing::ElementsAreArray(expected[i].field)) << i;
    }
  }
}

TEST(ConstantArrays, AreTakenAnewWhenTheyChange) {
  Ints table = countingTo(4096);
  std::vector<uchar2> narrow(300, uchar2(1, 200));
  const Stream<int> at = streamOf({2}, Ints{299, 4095}), result = streamOf({2});
  for (const int last : {4095, 4095, -1}) {
    table.back() = last;
    from_table(table.data(), narrow.data(), at, result);
    EXPECT_THAT(contents(result, 2), ElementsAre(499, last + 200));
  }
}

/// Writes the structs to an odd place among other bytes, and has `areEqual` compare each with its original.
template <class T>
void expectRoundTrip(const Point& shape, const Point& start, const Point& end, auto areEqual) {
  const Stream<T> part = streamOf<T>(shape).domain(start.data(), end.data());
  std::size_t count = 1;
  for (std::size_t d = 0; d < shape.size(); ++d) count *= end[d] - start[d];
  std::vector<T> sent(count), received(count + 2);
  std::minstd_rand random;
  for (std::byte& byte : std::as_writable_bytes(std::span(sent))) byte = static_cast<std::byte>(random() >> 8 & 63);
  std::ranges::fill(std::as_writable_bytes(std::span(received)), std::byte{0xEE});
  part.read(sent.data());
  part.write(&received[1]);
  EXPECT_EQ(part.error(), BR_NO_ERROR);
  EXPECT_TRUE(std::equal(sent.begin(), sent.end(), &received[1], areEqual));
  for (const T* beside : {&received.front(), &received.back()})
    EXPECT_THAT(std::as_bytes(std::span(beside, 1)), testing::Each(std::byte{0xEE}));
}

TEST(StructTransfers, MoveEveryFieldAndNoPadding) {
  const auto arePixelsEqual = [](const Pixel& a, const Pixel& b) { return a.r == b.r && a.g == b.g && a.b == b.b; };
  const auto arePaddedEqual = [](const Padded& a, const Padded& b) {
    const auto fieldsOf = [](const Padded& p) {
      return std::tuple(p.flag, p.inner.weight, p.inner.tag, p.code, p.position.x, p.position.y, p.position.z);
    };
    return fieldsOf(a) == fieldsOf(b) && reinterpret_cast<const uchar*>(&b)[1] == 0xEE;
  };
  for (const auto& [shape, start, end] :
       {Box{{50}, {3}, {40}}, {{60000}, {7}, {59990}}, {{3000, 9, 3}, {5, 1, 1}, {2990, 8, 3}}}) {
    expectRoundTrip<Pixel>(shape, start, end, arePixelsEqual);
    expectRoundTrip<Padded>(shape, start, end, arePaddedEqual);
  }
  // In several pieces, and larger than a cache.
  expectRoundTrip<Padded>({1024, 500}, {0, 0}, {1024, 500}, arePaddedEqual);
}

TEST(StructTransfers, GiveKernelsTheRightFields) {
  std::vector<Padded> values(40000);
  for (int i = 0; i < std::ssize(values); ++i)
    values[i] = {static_cast<char>(i % 100), {i * 0.5, 1}, 2, float3(3, 4, i)};
  const Stream<Padded> stream = streamOf({40000}, values);
  touch(stream, stream);
  values = contents(stream, 40000);
  for (int i = 0; i < std::ssize(values); ++i)
    ASSERT_EQ(std::tuple(values[i].inner.tag, values[i].inner.weight, values[i].position.z), std::tuple(i % 100, i, i));
}

}  // namespace
