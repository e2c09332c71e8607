// Chains of calls. compare.cmake runs them with fusion and without, and reads what they print.
#include <algorithm>
#include <cmath>
#include <random>
#include <thread>

#include "fusion/chains/profile.h"
#include "kernels.h"
#include "runtime/streams.h"

namespace {

using namespace brcc::test;

template <class T>
void printDigest(const std::vector<T>& values) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
  std::printf("digest %s %zx\n", testing::UnitTest::GetInstance()->current_test_info()->name(),
              std::hash<std::string_view>()(bytes));
}

Ints mapped(Ints values, auto function) {
  std::ranges::transform(values, values.begin(), function);
  return values;
}

int sumOf(const Ints& values) { return std::accumulate(values.begin(), values.end(), 0); }

/// A stream of rank 2 on the host.
struct Plane {
  int at(int x, int y) const { return values[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)]; }
  Plane each(auto function) const {
    Plane result = *this;
    for (int i = 0; i < width * height; ++i) result.values[i] = function(i % width, i / width);
    return result;
  }
  Plane crossed() const {
    return each(
        [&](int x, int y) { return (at(x, y - 1) + 2 * at(x, y + 1) + 3 * at(x - 1, y) + 4 * at(x + 1, y)) & 1023; });
  }
  Plane summedDown(int first, int last) const {
    return each([&](int x, int y) {
      int sum = 0;
      for (int j = first; j <= last; ++j) sum += at(x, y + j);
      return sum;
    });
  }
  Point shape() const { return {static_cast<unsigned>(width), static_cast<unsigned>(height)}; }
  void expectIn(const Stream<int>& stream) const { EXPECT_EQ(contents(stream, values.size()), values); }

  int width, height;
  Ints values = randomInts(width * height);
};

TEST(Maps, MayIgnoreAnInput) {
  std::mt19937 random(1);
  for (int program = 0; program < 12; ++program) {
    std::vector<Ints> values;
    std::vector<Stream<int>> streams;
    while (streams.size() < 4) streams.push_back(streamOf({300}, values.emplace_back(randomInts(300))));
    std::array<std::array<std::size_t, 3>, 4> calls{{{3, 3, 2}, {0, 0, 1}, {1, 2, 0}, {0, 2, 1}}};
    if (program != 0)
      for (auto& call : calls) call[random() % call.size()] = random() % streams.size();
    for (int round = 0; round < 3; ++round) {
      for (std::size_t i = 0; i < calls.size(); ++i) {
        const auto [a, b, result] = calls[i];
        const bool ignores = i == 1 || i == 2;
        ignores ? triple_second(streams[a], streams[b], streams[result]) : add(streams[a], streams[b], streams[result]);
        std::ranges::transform(values[a], values[b], values[result].begin(), [&](unsigned first, unsigned second) {
          return static_cast<int>(ignores ? 3 * second : first + second);
        });
      }
    }
    for (const std::size_t i : {3, 0, 2, 1}) EXPECT_EQ(contents(streams[i], 300), values[i]) << "program " << program;
  }
}

TEST(Maps, TakeConstantsAtTheCallAndKeepEveryStream) {
  const Ints a = randomInts(1000);
  const Stream<int> in = streamOf({1000}, a), low = streamOf({1000}), high = streamOf({1000}), out = streamOf({1000});
  int table[8] = {5, 4, 3, 2, 1, 0, -1, -2};
  split(in, low, high);
  look_up(table, low, low);
  std::ranges::fill(table, 0);
  add(low, high, out);
  EXPECT_EQ(contents(out, 1000), mapped(a, [](int v) { return 5 - (v & 7) + (v >> 4); }));
  in.read(Ints(1000).data());
  EXPECT_EQ(contents(high, 1000), mapped(a, [](int v) { return v >> 4; }));
  EXPECT_EQ(contents(low, 1000), mapped(a, [](int v) { return 5 - (v & 7); }));
  expectInProfile("split+look_up+add: fused");
}

TEST(Maps, NarrowWhatPassesBetweenThem) {
  const Ints a = randomInts(500);
  const Stream<char> c = streamOf<char>({500});
  const Stream<ushort2> s = streamOf<ushort2>({500});
  const Stream<::fixed> f = streamOf<::fixed>({500});
  const Stream<int> out = streamOf({500});
  to_narrow(streamOf({500}, a), c, s, f);
  from_narrow(c, s, f, out);
  EXPECT_EQ(contents(out, 500), mapped(a, [](int v) {
              const float fraction = std::clamp(static_cast<float>(v) / 900, 0.0F, 1.0F);
              return static_cast<signed char>(v) + (v & 0xFFFF) + 2 * (v >> 3 & 0xFFFF) +
                     static_cast<int>(std::floor(fraction * 255 + 0.5F));
            }));
  expectInProfile("to_narrow+from_narrow: fused");
}

TEST(Maps, OfOneInputRunTogether) {
  const Ints a = randomInts(300);
  const Stream<int> in = streamOf({300}, a), first = streamOf({300}), second = streamOf({300});
  triple(in, first);
  offset(2, in, second);
  EXPECT_EQ(contents(first, 300), mapped(a, [](int v) { return 3 * v; }));
  EXPECT_EQ(contents(second, 300), mapped(a, [](int v) { return v + 2; }));
  expectInProfile("triple+offset: fused");
}

TEST(Maps, FollowALoopThatSwapsTwoStreams) {
  const Ints a = randomInts(300);
  Stream<int> from = streamOf({300}, a), to = streamOf({300});
  for (int i = 1; i <= 50; ++i) {
    offset(i, from, to);
    std::swap(from, to);
  }
  EXPECT_EQ(contents(from, 300), mapped(a, [](int v) { return v + 1275; }));
  EXPECT_EQ(contents(to, 300), mapped(a, [](int v) { return v + 1225; }));
  expectInProfile("offset*12: fused");
}

TEST(Maps, KeepTheBitsOfApproximateFunctions) {
  const Stream<float> x = streamOf<float>({999}), y = streamOf<float>({999}), z = streamOf<float>({999});
  to_real(streamOf({999}, randomInts(999)), x);
  waves(x, x);
  fill_real(y);
  waves(y, y);
  product(x, y, z);
  axpy(1, z, x, z);
  printDigest(contents(z, 999));
  expectInProfile("to_real+waves+fill_real+waves+product+axpy: fused");
}

TEST(Reductions, TakeInTranslatedMapsThatUseTheirPosition) {
  const Point shape{61, 47, 29};
  const Ints a = randomInts(countOf(shape));
  Ints tagged = a;
  for (unsigned i = 0; i < a.size(); ++i) {
    const auto [x, y, z, w] = positionOf(i, shape);
    tagged[i] += static_cast<int>(x + 7 * y + 31 * z);
  }
  const Stream<int> between = streamOf(shape), terms = streamOf(shape);
  tag(streamOf(shape, a), between);
  triple(between, terms);
  int sum = 0;
  total(terms, sum);
  EXPECT_EQ(sum, 3 * sumOf(tagged));
  EXPECT_EQ(contents(between, a.size()), tagged);
  expectFusedReduction("tag+triple+total: fused");
}

TEST(Reductions, TakeInMapsAlongRowsAndInOrder) {
  const Plane a{60, 9};
  const Stream<int> in = streamOf(a.shape(), a.values), terms = streamOf(a.shape()), ends = streamOf({1, 9});
  offset(1, in, terms);
  latest(terms, ends);
  const Ints actual = contents(ends, 9);
  for (int y = 0; y < 9; ++y) EXPECT_EQ(actual[y], a.at(59, y) + 1);
  expectInProfile("offset+latest: fused");
}

TEST(Reductions, TakeInStructs) {
  const Ints a = randomInts(4096);
  const Stream<Body> bodies = streamOf<Body>({4096});
  const Stream<double> weights = streamOf<double>({4096});
  to_body(streamOf({4096}, a), bodies);
  weigh(bodies, weights);
  double sum = 0, expected = 0;
  total_double(weights, sum);
  for (const int v : a) expected += v * 0.1 * v - v + (v & 255);
  EXPECT_NEAR(sum, expected, 1e-12 * expected);
  printDigest(std::vector{sum});
  expectFusedReduction("to_body+weigh+total_double: fused");
}

TEST(Reductions, StoreWhatAnIterationGoesOnWith) {
  const Point shape{301, 233};
  const auto real = [&] { return streamOf<float>(shape); };
  const Stream<float> x = real(), r = real(), ap = real(), terms = real();
  to_real(streamOf(shape, randomInts(countOf(shape))), r);
  std::vector<float> sums(12);
  for (std::size_t i = 0; i < sums.size(); i += 2) {
    smooth(r, ap);
    product(r, ap, terms);
    total_real(terms, sums[i]);
    axpy(0.5F, r, x, x);
    axpy(-0.25F, ap, r, r);
    product(r, r, terms);
    total_real(terms, sums[i + 1]);
  }
  const std::vector<float> residual = contents(r, countOf(shape));
  EXPECT_NEAR(sums.back(), std::inner_product(residual.begin(), residual.end(), residual.begin(), 0.0),
              sums.back() * 1e-5);
  for (const std::vector<float>& values : {sums, residual, contents(x, countOf(shape))}) printDigest(values);
  expectFusedReduction("smooth+product+total_real: fused");
  expectFusedReduction("axpy*2+product+total_real: fused");
}

TEST(Gathers, RunTheirProducerAtEachSample) {
  const Ints a = randomInts(200), indices = mapped(randomInts(77), [](int v) { return v / 4; });
  const Stream<int> counts = streamOf({200}), shifted = streamOf({200}), out = streamOf({77});
  count_bits(streamOf({200}, a), counts);
  next(counts, shifted);
  pick(streamOf({77}, indices), shifted, out);
  EXPECT_EQ(contents(out, 77), mapped(indices, [&](int index) {
              const unsigned v = a[std::min(std::clamp(index, 0, 199) + 1, 199)];
              return (v & 0x55) == 0 ? -1 : std::popcount(v & 0x55) + 10 * std::popcount(v & 0xAA);
            }));
  expectInProfile("count_bits+next+pick: fused");
}

TEST(Gathers, SeeAResizedOrPartialProducer) {
  const Plane a{20, 10};
  const Stream<int> tagged = streamOf(a.shape()), larger = streamOf({40, 30}), part = streamOf({5, 4});
  const Plane expected = a.each([&](int x, int y) { return a.at(x, y) + x + 7 * y; });
  tag(streamOf(a.shape(), a.values), tagged);
  offset(0, tagged, larger);
  Plane{40, 30}.each([&](int x, int y) { return expected.at(x / 2, y / 3); }).expectIn(larger);
  offset(0, tagged.domain(int2(3, 2), int2(8, 6)), part);
  Plane{5, 4}.each([&](int x, int y) { return expected.at(x + 3, y + 2); }).expectIn(part);
  expectInProfile("tag+offset: fused");
}

TEST(Stencils, FollowALoopThatSwapsTwoStreams) {
  // The lower one has room for only one strip.
  for (const int height : {41, 241}) {
    Plane now{37, height}, before = now;
    Stream<int> from = streamOf(now.shape(), now.values), to = streamOf(now.shape());
    for (int i = 0; i < 29; ++i) {
      cross(from, to);
      std::swap(from, to);
      before = std::exchange(now, now.crossed());
    }
    now.expectIn(from);
    before.expectIn(to);
  }
  expectInProfile("cross*12: run in bands", "cpu");
  expectInProfile("cross*4: fused", "opencl");
}

TEST(Stencils, ReachAsFarAsTheirConstantsSay) {
  const Plane a{33, 90};
  const Stream<int> in = streamOf(a.shape(), a.values), between = streamOf(a.shape()), out = streamOf(a.shape());
  const Plane crossed = a.crossed();
  for (const auto& [first, last] : {std::pair(-1, 1), {2, 7}, {-9, -4}, {-40, 40}}) {
    cross(in, between);
    column(first, last, between, out);
    crossed.summedDown(first, last).expectIn(out);
  }
  expectInProfile("cross, column: run in bands", "cpu");
}

/// The planes are tall enough for each core to have strips of its own.
TEST(Stencils, FeedEachOtherInAnyOrder) {
  for (unsigned seed = 0; seed < 6; ++seed) {
    std::mt19937 random(seed);
    const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
    const int count = 3 + static_cast<int>(seed % 6) * 2;
    std::vector planes(count, Plane{33 + below(40), 200 + below(100)});
    std::vector<Stream<int>> streams;
    streams.reserve(count);
    for (const Plane& plane : planes) streams.push_back(streamOf(plane.shape(), plane.values));
    for (int step = 0, from = 0; step < 5; ++step) {
      const int to = (from + 1 + below(2)) % count, other = below(count), first = below(7) - 4, last = first + below(4);
      if (step != 0 && below(4) == 0) {
        add_in_row(streams[from], streams[other], streams[to]);
        planes[to] = planes[to].each([&](int x, int y) { return planes[from].at(x, y) + planes[other].at(x, y) + y; });
      } else {
        column(first, last, streams[from], streams[to]);
        planes[to] = planes[from].summedDown(first, last);
      }
      from = to;
    }
    for (int i = 0; i < count; ++i) planes[i].expectIn(streams[i]);
  }
  expectInProfile("column*2, column+add_in_row, column: run in bands", "cpu");
}

TEST(Stencils, ClampToAnAxisOfOneElement) {
  const Plane row{50, 1}, upright{1, 50};
  const Stream<int> in = streamOf(row.shape(), row.values), tagged = streamOf(row.shape()), out = streamOf(row.shape());
  tag(in, tagged);
  flip(5, tagged, out);
  row.each([&](int x, int) { return row.at(x, 0) + x; }).expectIn(out);
  expectInProfile("tag+flip: fused");

  const Stream<int> thin = streamOf(upright.shape()), wide = streamOf({3, 50});
  tag(streamOf(upright.shape(), upright.values), thin);
  flip(50, thin, wide);
  Plane{3, 50}.each([&](int, int y) { return upright.at(0, 49 - y) + 7 * (49 - y); }).expectIn(wide);
}

TEST(Stencils, MayMirrorTheirInput) {
  const Plane a{33, 50};
  const Stream<int> between = streamOf(a.shape()), out = streamOf(a.shape());
  cross(streamOf(a.shape(), a.values), between);
  flip(50, between, out);
  const Plane crossed = a.crossed();
  a.each([&](int x, int y) { return crossed.at(x, 49 - y); }).expectIn(out);
}

TEST(Streams, OutliveTheStreamsThatTheyWereComputedFrom) {
  const Ints a = randomInts(100);
  const Stream<int> kept = streamOf({100});
  int sum = 0;
  {
    const Stream<int> first = streamOf({100}), last = streamOf({100});
    triple(streamOf({100}, a), first);
    offset(1, first, kept);
    triple(kept, last);
    total(last, sum);
  }
  EXPECT_EQ(sum, 9 * sumOf(a) + 300);
  EXPECT_TRUE(kept.finish() && kept.isSync());
  std::thread([&] { EXPECT_EQ(contents(kept, 100), mapped(a, [](int v) { return 3 * v + 1; })); }).join();
}

TEST(Streams, AreChangedInPartUnderTheirReaders) {
  const Ints a = randomInts(100);
  const Stream<int> in = streamOf({100}, a), between = streamOf({100}), out = streamOf({100});
  triple(in, between);
  offset(1, between, out);
  in.domain(10, 20).read(Ints(10).data());
  between.domain(0, 1).read(Ints{7}.data());
  Ints tripled = mapped(a, [](int v) { return 3 * v; });
  EXPECT_EQ(contents(out, 100), mapped(tripled, [](int v) { return v + 1; }));
  tripled[0] = 7;
  EXPECT_EQ(contents(between, 100), tripled);
}

TEST(Streams, AreStoredBesideAReductionThatIgnoresItsElements) {
  const Ints a = randomInts(4096), tripled = mapped(a, [](int v) { return 3 * v; });
  const Stream<int> in = streamOf({4096}, a), counted = streamOf({4096}), skimmed = streamOf({4096});
  // A stream that was read after all has its next results stored by the shader that consumes them.
  for (int round = 0; round < 3; ++round) {
    int count = 0, first = 0;
    for (const Stream<int>& stream : {counted, skimmed}) stream.read(a.data());
    triple(in, counted);
    count_all(counted, count);
    triple(in, skimmed);
    keep_first(skimmed, first);
    EXPECT_EQ(count, 4096);
    EXPECT_EQ(first, tripled[0]);
    EXPECT_EQ(contents(counted, 4096), tripled);
    EXPECT_EQ(contents(skimmed, 4096), tripled);
  }
}

TEST(Reductions, OfStructsTakeInTheirMap) {
  const Ints a = randomInts(5000);
  const Stream<Moments> between = streamOf<Moments>({5000});
  Moments sums{};
  to_moments(streamOf({5000}, a), between);
  total_moments(between, sums);
  EXPECT_EQ(sums.count, 5000);
  EXPECT_EQ(sums.sum, sumOf(a));
  EXPECT_EQ(sums.squares, sumOf(mapped(a, [](int v) { return v * v % 1000; })));
  expectFusedReduction("to_moments+total_moments: fused");
}

TEST(Errors, ReachTheEndOfAChainAtOnce) {
  const Stream<int> in = streamOf({8}), between = streamOf({8}), out = streamOf({8}), other = streamOf({8});
  add(in, streamOf({2, 4}), between);
  triple(between, out);
  triple(in, other);
  expectError(out, BR_ERROR_KERNEL, "argument 2 ('b') has size {2, 4}");
  EXPECT_EQ(between.error(), BR_ERROR_INVALID_PARAMATER);
  EXPECT_EQ(other.error(), BR_NO_ERROR);
}

}  // namespace
