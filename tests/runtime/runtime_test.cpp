#ifdef BROOK_CAN_LIMIT_MEMORY
#include <sys/resource.h>
#endif

#include <thread>

#include "kernels.h"
#include "mistakes.h"
#include "runtime/streams.h"
#include "untranslated.h"

namespace {

using namespace brcc::test;

struct Box {
  Point shape, start, end;
};

// Beyond 8192, and from rank 3, the check engine translates addresses.
const Box boxes[] = {{{9}, {2}, {7}},
                     {{20011}, {4000}, {19999}},
                     {{20011}, {8190}, {8200}},
                     {{7, 5}, {2, 1}, {6, 4}},
                     {{7, 5}, {0, 2}, {7, 5}},
                     {{5, 4, 3}, {1, 1, 1}, {4, 3, 3}},
                     {{50, 40, 5}, {0, 0, 1}, {50, 40, 4}},
                     {{3, 4, 2, 3}, {1, 0, 1, 1}, {3, 4, 2, 3}}};

TEST(Stream, SubStreamsShareElements) {
  for (const auto& [shape, start, end] : boxes) {
    Ints expected = randomInts(countOf(shape)), inside;
    const Stream<int> whole = streamOf(shape, expected), other = streamOf(shape, expected);
    for (unsigned i = 0; i < expected.size(); ++i) {
      if (!isInside(positionOf(i, shape), start, end)) continue;
      inside.push_back(expected[i]);
      expected[i] *= 2;
    }
    const Stream<int> part = whole.domain(start.data(), end.data());
    EXPECT_EQ(contents(part, inside.size()), inside);
    add(part, other.domain(start.data(), end.data()), part);
    EXPECT_EQ(contents(whole, expected.size()), expected);
    part.read(inside.data());
    EXPECT_EQ(contents(whole, expected.size()), contents(other, expected.size()));
  }
}

TEST(Stream, SubStreamsNestAndMayBeEmpty) {
  const Stream<int> whole = streamOf({6}, Ints{0, 1, 2, 3, 4, 5});
  EXPECT_THAT(contents(whole.domain(1, 5).domain(2, 4), 2), ElementsAre(3, 4));
  add(whole.domain(6, 6), whole.domain(6, 6), whole.domain(6, 6));
  whole.domain(1, 4).assign(whole.domain(0, 3));
  EXPECT_THAT(contents(whole, 6), ElementsAre(0, 0, 1, 2, 4, 5));
}

TEST(Stream, HoldsPaddedStructs) {
  const std::vector<Padded> values = {{1, {0.25, 2}, -3, float3(4, 5, 6)},
                                      {char(-7), {1e100, 8}, 9, float3(10, 11, 12)}};
  const Stream<Padded> result = streamOf<Padded>({2});
  touch(streamOf({2}, values), result);
  const Padded last = contents(result, 2)[1];
  EXPECT_EQ(std::tuple(last.flag, last.inner.weight, last.inner.tag, last.code, last.position.z),
            std::tuple(char(-7), 2e100, char(-7), 9, 12));
}

TEST(Stream, CopiesAsynchronously) {
  const Ints values = randomInts(50000);
  Ints result(values.size());
  const Stream<int> stream = streamOf({50000});
  stream.read(values.data(), "async nocopy");
  stream.write(result.data(), "async");
  EXPECT_TRUE(stream.finish());
  EXPECT_TRUE(stream.isSync());
  EXPECT_EQ(result, values);
  result.assign(result.size(), 0);
  streamOf({50000}, values).write(result.data(), "async");
  EXPECT_EQ(result, values);
}

TEST(Kernel, TakesConstants) {
  const short table[2][3] = {{1, 2, 3}, {-10, -20, -30}};
  const Stream<double> result = streamOf<double>({3});
  constants(-1, ushort2(0, 65535), 0.5, table, result);
  EXPECT_THAT(contents(result, 3), ElementsAre(65524.5, 65514.5, 65504.5));
}

TEST(Kernel, KnowsItsPlaceInAResizedInputWithoutTranslation) {
  const Stream<int> result = streamOf({6});
  place_plain(streamOf({3}, Ints(3)), result);
  EXPECT_THAT(contents(result, 6), ElementsAre(0, 0, 1, 1, 2, 2));
}

TEST(Kernel, ResizesInputs) {
  const Stream<int> result = streamOf({4, 2}), small = streamOf({2, 1}, Ints{1, 2});
  add(small, streamOf({1, 4}, Ints{10, 20, 30, 40}), result);
  EXPECT_THAT(contents(result, 8), ElementsAre(11, 11, 12, 12, 31, 31, 32, 32));
  add(result.domain(int2(0, 1), int2(4, 2)), result, result);
  EXPECT_THAT(contents(result, 8), ElementsAre(42, 42, 44, 44, 62, 62, 64, 64));
  const Variable off("BRT_DISABLE_STREAM_RESIZE", "1");
  add(result, small, result);
  expectError(result, BR_ERROR_INVALID_PARAMATER,
              "kernel 'add': argument 2 ('b') has size {2, 1}, but argument 3 ('o') has size {4, 2}");
}

TEST(Kernel, ReadsAnAliasedGatherAsItWas) {
  const Ints values = randomInts(5000);
  const Stream<int> stream = streamOf({5000}, values);
  mirror(4999, stream, stream);
  EXPECT_EQ(contents(stream, 5000), Ints(values.rbegin(), values.rend()));
}

TEST(Kernel, InterleavesScattersThatItReads) {
  const Stream<char> small = streamOf({2}, std::vector<char>{char(-1), 2});
  const Stream<int> large = streamOf({3}, Ints{-3, 260, 5});
  swap_scatters(small, large);
  EXPECT_THAT(contents(small, 2), ElementsAre(char(-3), 4));
  EXPECT_THAT(contents(large, 3), ElementsAre(-1, 2, 5));
}

/// Runs a kernel that labels each thread's element, with the offset, the size or both that select the box.
template <class Marker>
void expectDomains(Marker& mark, const Box& box) {
  for (const auto& [setsOffset, setsSize] : {std::pair(true, true), {true, false}, {false, true}}) {
    Point start = setsOffset ? box.start : Point(box.shape.size());
    const Point& end = setsSize ? box.end : box.shape;
    uint4 offset, size;
    for (unsigned i = 0; i < start.size(); ++i) std::tie(offset[i], size[i]) = std::pair(start[i], end[i] - start[i]);
    Ints expected(countOf(box.shape), -1);
    const Stream<int> stream = streamOf(box.shape, expected);
    if (setsOffset) mark.domainOffset(offset);
    if (setsSize) mark.domainSize(size);
    mark(stream);
    for (unsigned i = 0; i < expected.size(); ++i) {
      const auto p = positionOf(i, box.shape);
      if (isInside(p, start, end)) expected[i] = 1 + p[0] + 100000 * p[1] + 10000000 * p[2] + 100000000 * p[3];
    }
    EXPECT_EQ(contents(stream, expected.size()), expected) << testing::PrintToString(box.shape);
  }
}

TEST(Domain, SelectsItsBoxInEveryKindOfKernel) {
  for (const Box& box : boxes) {
    expectDomains(mark_stream, box);
    if (box.shape.size() == 1) expectDomains(mark_1d, box), expectDomains(mark_groups_1d, box);
    if (box.shape.size() == 2) expectDomains(mark_2d, box), expectDomains(mark_groups_2d, box);
    if (box.shape.size() == 3) expectDomains(mark_3d, box);
  }
}

TEST(Domain, MayReachBeyondAScatter) {
  const Stream<int> stream = streamOf({2});
  keep_last(20000, stream.execDomain(20002));
  EXPECT_THAT(contents(stream, 2), ElementsAre(20000, 20001));
}

TEST(Domain, CountsInsideASubStream) {
  const Stream<int> line = streamOf({5}), plane = streamOf({3, 3});
  mark_groups_1d(line.domain(1, 5).execDomain(2));
  EXPECT_THAT(contents(line, 5), ElementsAre(0, 1, 2, 0, 0));
  mark_2d(plane.domain(int2(1, 1), int2(3, 3)));
  EXPECT_THAT(contents(plane, 9), ElementsAre(0, 0, 0, 0, 1, 2, 0, 100001, 100002));
}

TEST(Reduction, FoldsAnyLength) {
  for (const Point& shape :
       std::vector<Point>{{1}, {2}, {128}, {129}, {8193}, {100003}, {97, 89}, {7, 11, 13}, {2, 3, 5, 7}}) {
    const Ints values = randomInts(countOf(shape));
    int sum = 12345, plainSum = 12345;
    total(streamOf(shape, values), sum);
    total_plain(streamOf(shape, values), plainSum);
    EXPECT_EQ(sum, std::accumulate(values.begin(), values.end(), 0)) << values.size();
    EXPECT_EQ(plainSum, sum);
  }
}

TEST(Reduction, FoldsSubStreamsAndStructs) {
  for (const auto& [shape, start, end] : boxes) {
    std::vector<Range> values;
    Range expected = {INT_MAX, INT_MIN}, result{};
    for (int i = 0; i < static_cast<int>(countOf(shape)); ++i) {
      values.push_back({i, i});
      if (isInside(positionOf(i, shape), start, end)) expected = {std::min(expected.low, i), i};
    }
    widest(streamOf(shape, values).domain(start.data(), end.data()), result);
    EXPECT_EQ(std::pair(result.low, result.high), std::pair(expected.low, expected.high));
  }
}

TEST(Reduction, FoldsBlocks) {
  const std::pair<Point, Point> shapes[] = {
      {{12, 10}, {4, 2}},  {{12, 10}, {12}},       {{600, 40}, {1, 2}}, {{20014}, {2}},
      {{30000}, {10000}},  {{6, 4}, {6, 4}},       {{6, 4, 5}, {3, 2}}, {{4, 3, 2, 6}, {2, 3, 1, 2}},
      {{8191, 3}, {1, 3}}, {{131, 101}, {1, 101}}, {{7, 4099}, {7, 1}}, {{5, 1009, 3}, {5, 1, 3}}};
  for (const auto& [from, to] : shapes) {
    const Ints values = randomInts(countOf(from));
    Ints expected(countOf(to));
    for (unsigned i = 0; i < values.size(); ++i) {
      unsigned block = 0;
      for (std::size_t d = to.size(); d-- != 0;) block = block * to[d] + positionOf(i, from)[d] / (from[d] / to[d]);
      expected[block] += values[i];
    }
    const Stream<int> result = streamOf(to);
    total(streamOf(from, values), result);
    EXPECT_EQ(contents(result, expected.size()), expected) << testing::PrintToString(from);
  }
}

TEST(Reduction, RefusesADomain) {
  const Stream<int> values = streamOf({4}, Ints{1, 2, 3, 4}), result = streamOf({1}), totals = streamOf({4});
  total.domainSize(uint4(2, 1, 1, 1));
  total(values, result);
  expectError(result, BR_ERROR_DOMAIN, "pass a sub-stream");
  total.domainOffset(uint4(2, 0, 0, 0));
  total.scan(values, totals);
  expectError(totals, BR_ERROR_DOMAIN, "pass a sub-stream");

  int sum = -1;
  total.domainSize(uint4(2, 1, 1, 1));
  testing::internal::CaptureStderr();
  total(values, sum);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("pass a sub-stream"));
  EXPECT_EQ(sum, -1);
  total(values, sum);
  EXPECT_EQ(sum, 10);
}

TEST(Reduction, OfAPrimeLengthIsATree) {
  // One thread adding these in turn would be off by about 1.
  float sum = 0;
  total_float(streamOf({100003}, std::vector(100003, 0.1F)), sum);
  EXPECT_NEAR(sum, 10000.3, 0.05);
}

TEST(Errors, BadDeclarations) {
  expectError(streamOf({65536, 65536, 65536, 65536}), BR_ERROR_DECLARATION, "has more than 2147483647 elements");
  expectError(streamOf({1, 1, 1, 1, 1}), BR_ERROR_DECLARATION, "the rank is 5");
  expectError(Stream<int>(1, nullptr), BR_ERROR_DECLARATION, "null pointer");
  if (runsOn("check")) expectError(streamOf({1U << 30, 1}), BR_ERROR_NOT_SUPPORTED, "beyond the");
}

TEST(Errors, InArgumentsChangeNoElements) {
  const Stream<int> input = streamOf({4}, Ints{1, 2, 3, 4}), output = streamOf({4}, Ints{5, 6, 7, 8});
  output.read(nullptr);
  expectError(output, BR_ERROR_READ, "null pointer");
  output.write(nullptr);
  expectError(output, BR_ERROR_WRITE, "null pointer");
  output.assign(streamOf({5}));
  expectError(output, BR_ERROR_ASSIGN, "the source has size {5}, but the target {4}");
  add(input, input, output.domain(2, 6));
  expectError(output, BR_ERROR_DOMAIN, "from {2} to {6} is not inside the stream");
  add(input, streamOf({1, 1, 1, 1, 1}), output);
  expectError(output, BR_ERROR_KERNEL, "kernel 'add': argument 2 ('b') is a stream whose declaration failed");
  add(input, input.domain(1, 1), output);
  expectError(output, BR_ERROR_INVALID_PARAMATER, "argument 2 ('b') has size {0}");
  add(input, streamOf({2, 2}), output);
  expectError(output, BR_ERROR_INVALID_PARAMATER, "has size {2, 2}");
  both(input, output, output.domain(0, 2));
  expectError(output, BR_ERROR_INVALID_PARAMATER, "argument 3 ('twice') has size {2}");
  add.domainOffset(uint4(UINT_MAX));
  add.domainSize(uint4(2));
  add(input, input, output);
  expectError(output, BR_ERROR_DOMAIN, "is outside argument 3 ('o')");
  total(streamOf({6}), output);
  expectError(output, BR_ERROR_INVALID_PARAMATER, "not a multiple");
  EXPECT_THAT(contents(output, 4), ElementsAre(5, 6, 7, 8));
  EXPECT_THAT(contents(input, 4), ElementsAre(1, 2, 3, 4));

  const Engine radeon("check");
  const Stream<int> cube = streamOf({2, 2, 2});
  copy_plain(cube, cube);
  expectError(cube, BR_ERROR_KERNEL, "compile the kernel without -r");
}

TEST(Errors, FlowToOutputsAndAreClearedByAsking) {
  const Stream<int> a = streamOf({1}), b = streamOf({1}), c = streamOf({1});
  a.read(nullptr);
  add(a, a, b);
  add(b, b, c);
  expectError(c, BR_ERROR_KERNEL, "read: the source is a null pointer");
  EXPECT_EQ(c.error(), BR_NO_ERROR);
  EXPECT_STREQ(c.errorLog(), "");
  EXPECT_EQ(a.error(), BR_ERROR_READ);
}

TEST(Errors, AreBoundedAndNeverSilent) {
  const Variable size("BRT_ERROR_LOG_SIZE", "2");
  testing::internal::CaptureStderr();
  {
    const Stream<int> stream = streamOf({1});
    for (int i = 0; i < 10; ++i) stream.write(nullptr);
  }
  const std::string line = "brook: unchecked error: write: the target is a null pointer\n";
  EXPECT_EQ(testing::internal::GetCapturedStderr(), line + line);
}

TEST(Devices, HoldTheirOwnStreams) {
  unsigned count = 0;
  EXPECT_EQ(getDevices("d3d9", &count), nullptr);
  EXPECT_NE(getDevices("cal", &count), nullptr);
  const Stream<int> here = streamOf({2}, Ints{1, 2});
  const Engine engine("source");
  const Stream<int> there = streamOf({2});
  there.assign(here);
  EXPECT_THAT(contents(there, 2), ElementsAre(1, 2));
  add(here, there, here);
  expectError(here, BR_ERROR_INVALID_PARAMATER, "are on different devices");
}

#ifdef BROOK_CAN_LIMIT_MEMORY
void limitMemory(bool isLimited) {
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = isLimited ? 0 : limit.rlim_max;
  setrlimit(RLIMIT_AS, &limit);
}

TEST(Devices, SurviveAFailedAllocation) {
  const Engine engine("source");
  limitMemory(true);
  const Stream<int> refused = streamOf({1U << 26});
  setMemoryHandle([] { limitMemory(false); });
  const Stream<int> granted = streamOf({1U << 26});
  setMemoryHandle(nullptr);
  expectError(refused, BR_ERROR_DECLARATION, "not enough memory");
  EXPECT_EQ(granted.error(), BR_NO_ERROR);
}
#endif

TEST(Debugger, NamesTheSourceLineAndTheThread) {
  const Engine engine("check");
  const Stream<int> wide = streamOf({4, 2}), line = streamOf({4});
  testing::internal::CaptureStderr();
  swapped_indices(wide, streamOf({4, 2}));
  past_the_end(line);
  collide(line);
  no_barrier(line);
  lopsided_barrier(line);
  const std::string reports = testing::internal::GetCapturedStderr();
  for (const char* expected :
       {"mistakes.br:2: note: thread (3, 0): the gather at a[3][0] is outside its stream of size [2][4]",
        "swapping the indices would fit", "mistakes.br:3: warning: thread (3, 0): a scatter is out of range",
        "mistakes.br:4: warning: thread (1, 0): race on a scatter: stores to o[0]",
        "mistakes.br:11: warning: thread 0 of group 0: reads shared memory that is uninitialised",
        "mistakes.br:10: warning: thread 2 of group 0: race on shared memory",
        "mistakes.br:18: warning: thread 0 of group 0: waits at a barrier that thread 2"})
    EXPECT_THAT(reports, HasSubstr(expected));
}

TEST(Debugger, IsSilentAboutPaddingAndSurplusThreads) {
  const Engine engine("check");
  const Stream<int> stream = streamOf({9001}), result = streamOf({9001});
  testing::internal::CaptureStderr();
  mark_groups_1d(stream);
  mirror(9000, stream, result);
  mirror_groups(9000, stream, stream, result);
  mirror_groups(9, stream.domain(0, 10), stream.domain(0, 10), result.domain(0, 10));
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
}

TEST(Descriptor, MayBeBuiltAndFreedAtRunTime) {
  const Stream<int> result = streamOf({1});
  for (int value = 1; value <= 3; ++value) {
    const std::string il =
        "il_ps_2_0\ndcl_output o0\ndcl_literal l0, " + std::to_string(value) + ", 0, 0, 0\nmov o0, l0\nend";
    const KernelDesc descriptor =
        KernelDesc().technique(Technique().addressTranslation().pass(Pass("same").image(il.c_str()).output(0, 0)));
    const void* table[] = {"cal", &descriptor, nullptr, nullptr};
    Kernel kernel(table, KERNEL_MAP);
    kernel.PushOutput(result);
    kernel.run(nullptr);
    EXPECT_THAT(contents(result, 1), ElementsAre(value));
  }
}

TEST(Threads, ShareKernelsAndInputs) {
  const Ints values = randomInts(1000);
  const Stream<int> shared = streamOf({1000}, values);
  std::array<int, 4> sums{};
  std::vector<std::thread> threads;
  threads.reserve(sums.size());
  for (int& sum : sums) {
    threads.emplace_back([&] {
      const Stream<int> own = streamOf({1000}), twice = streamOf({1000});
      for (int i = 0; i < 20; ++i) {
        add(shared, own, own);
        both(own, own, twice);
      }
      total(twice, sum);
    });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_THAT(sums, testing::Each(40 * std::accumulate(values.begin(), values.end(), 0)));
}

}  // namespace
