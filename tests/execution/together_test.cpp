// What threads do together: atomics, groups of several dimensions, compaction, scans, printf and assert.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

using Ints = std::vector<int>;
using Results = const std::vector<Data>&;
using testing::ElementsAre;
using testing::HasSubstr;

Ints randomInts(std::size_t count, int bound) {
  std::mt19937 random(count);
  Ints values(count);
  for (int& value : values) value = static_cast<int>(random() % bound);
  return values;
}

TEST(Atomics, CountOverTheirFirstInput) {
  for (const int bins : {7, 5000}) {
    for (const std::vector<unsigned>& shape : {std::vector{100U}, {9001}, {70, 61}, {17, 16, 16}}) {
      const Ints values = randomInts(signature::countOf(shape), bins + 2);
      Ints expected(bins, 1);
      for (const int value : values)
        if (value < bins) ++expected[value];
      runEachForm("kernel void k(int v<>, out uint bins[]) { atomicAdd(bins[v], 1u); }",
                  {Data::of(values, shape), Data::of(Ints(bins, 1))},
                  [&](Results results) { EXPECT_EQ(results[1].as<int>(), expected); });
    }
  }
}

TEST(Atomics, OfEveryKindBesideAnOutput) {
  const Ints values = randomInts(5000, 1000);
  struct Tally {
    int least[2];
    unsigned most, all, any, odd;
    float sum;
  };
  Tally expected{{0, 0}, 0, ~0U, 0, 0, 0};
  const Tally start = expected;
  for (const int v : values) {
    expected.least[v & 1] = std::min(expected.least[v & 1], v - 500);
    expected = {{expected.least[0], expected.least[1]},
                std::max<unsigned>(expected.most, v - 500),
                expected.all & (v | 64),
                expected.any | v,
                expected.odd ^ v,
                expected.sum - 0.5F * v};
  }
  runEachForm(R"(typedef struct { int2 least; uint most, all, any, odd; float sum; } Tally;
    void note(Tally t[], int v) { atomicMin(t[0].least[v & 1], v - 500); atomicMax(t[0].most, v - 500); }
    kernel void k(int v<>, out Tally t[], out int o<>) {
      note(t, v);
      atomicAnd(t[0].all, v | 64), atomicOr(t[0].any, v), atomicXor(t[0].odd, v);
      atomicSub(t[0].sum, 0.5f * v);
      o = v + instance().x;
    })",
              {Data::of(values), Data::of(std::vector{start}), Data::of(values)}, [&](Results results) {
                EXPECT_EQ(results[1].bytes, Data::of(std::vector{expected}).bytes);
                EXPECT_EQ(results[2].as<int>()[4999], values[4999] + 4999);
              });
}

TEST(Atomics, GiveTheOldValue) {
  Ints values(300);
  std::iota(values.begin(), values.end(), 1);
  runEachForm(R"(kernel void k(int v<>, out int state[], out int order[], out float sum[], out float before[]) {
      int place = atomicAdd(state[0], 1);
      order[place] = v;
      atomicAdd(state[2], atomicExch(state[1], v));
      if (atomicCAS(state[3], 0, 7) == 0) atomicSub(state[4], 1);
      before[(int)atomicAdd(sum[0], 1.0f)] = 1;
    })",
              {Data::of(values), Data::of(Ints(5)), Data::of(Ints(300)), Data::of(Ints(1)), Data::of(Ints(300))},
              [&](Results results) {
                const Ints state = results[1].as<int>();
                EXPECT_THAT((Ints{state[0], state[1] + state[2], state[3], state[4]}),
                            ElementsAre(300, 300 * 301 / 2, 7, -1));
                EXPECT_THAT(results[2].as<int>(), testing::UnorderedElementsAreArray(values));
                EXPECT_THAT(results[4].as<float>(), testing::Each(1.0F));
              });
}

TEST(Atomics, InSharedAndLocalMemory) {
  const Ints values = randomInts(1000, 8);
  std::vector<float> expected(9);
  for (const int value : values) expected[value] += 1.5F, expected[8] += 2;
  runEachForm(R"(int bump(int counts[], int i) { return atomicAdd(counts[i], 2); }
    Attribute[GroupSize(64)] kernel void k(int v<>, out float bins[]) {
      shared float local[8];
      shared int threads;
      int me = instanceInGroup().x, own[2] = {0, 0};
      if (me < 8) local[me] = 0;
      if (me == 0) threads = 0;
      syncGroup();
      atomicAdd(local[v], 1.5f);
      bump(own, v & 1);
      atomicAdd(threads, bump(own, v & 1));
      syncGroup();
      if (me <= 8) atomicAdd(bins[me], me < 8 ? local[me] : threads);
    })",
              {Data::of(values), Data::of(Ints(9))},
              [&](Results results) { EXPECT_EQ(results[1].as<float>(), expected); });
}

TEST(Groups, ThreadsBeyondTheDomainTakeTicketsToo) {
  runEachForm(R"(Attribute[GroupSize(64)] kernel void k(out int o[]) {
      shared int next, done[100];
      if (instanceInGroup().x == 0) next = 0;
      syncGroup();
      for (int job = atomicAdd(next, 1); job < 100; job = atomicAdd(next, 1)) done[job] = job;
      syncGroup();
      o[instance().x] = done[99] + 1000 * next;
    })",
              {Data::of(Ints(70))}, [&](Results results) { EXPECT_EQ(results[0].as<int>(), Ints(70, 164099)); });
}

TEST(Tiles, ASumThatCountsItsCarriesIsNotTakenToBeAssociative) {
  Ints halves(2 * 10000);
  for (std::size_t i = 0; i < halves.size(); i += 2) halves[i] = INT_MIN;
  runEachForm(
      "reduce void k(uint2 a<>, reduce uint2 r<>) { r.x += a.x; if (r.x < a.x) r.y++; }",
      {Data::of(halves, {10000}), Data::of(Ints(2), {1})},
      [&](Results results) { EXPECT_EQ(results[1].as<int>(), (Ints{0, 5000})); }, "-w0");
}

TEST(Groups, OfTwoAndThreeDimensionsAreBoxes) {
  const Ints image = randomInts(11 * 6, 100);
  Ints sums(image.size());
  for (int i = 0; i < 11 * 6; ++i) {
    for (int j = 0; j < 11 * 6; ++j) sums[i] += i % 11 / 4 == j % 11 / 4 && i / 11 / 4 == j / 11 / 4 ? image[j] : 0;
  }
  runEachForm(
      R"(Attribute[GroupSize(4, 4)] kernel void k(int a<>, out int o[][]) {
      shared int tile[16];
      tile[4 * instanceInGroup().y + instanceInGroup().x] = a;
      syncGroup();
      int sum = 0;
      for (int i = 0; i < 16; ++i) sum += tile[i];
      o[instance().xy] = sum;
    })",
      {Data::of(image, {11, 6}), Data::of(image, {11, 6})},
      [&](Results results) { EXPECT_EQ(results[1].as<int>(), sums); }, "--target=r700");

  Ints places(5 * 4 * 3);
  for (int i = 0; i < 60; ++i) places[i] = i % 5 % 2 + 10 * (i / 5 % 4 % 3) + 100 * (i / 20 % 2);
  runEachForm(
      "Attribute[GroupSize(2, 3, 2)] kernel void k(out int o[][][]) { o[instance().xyz] = dot(instanceInGroup(), "
      "int4(1, 10, 100, 1000)); }",
      {Data::of(Ints(60), {5, 4, 3})}, [&](Results results) { EXPECT_EQ(results[0].as<int>(), places); });
}

TEST(Tiles, PushInOrder) {
  const Ints values = randomInts(70003, 4);
  Ints expected;
  for (std::size_t i = 0; i < values.size(); ++i)
    expected.insert(expected.end(), values[i] == 3 ? 2 : values[i] & 1, i + values[i]);
  runEachForm(
      "kernel void k(int v<>, vout [] int e<>) { e = instance().x + v; if (v & 1) push(e); if (v == 3) push(e); }",
      {Data::of(values), Data::of(Ints(1)), Data::of(Ints(1))},
      [&](Results results) { EXPECT_TRUE(results[2].as<int>() == expected); });
}

TEST(Tiles, ScanInOrder) {
  const Ints values = randomInts(3 * 70003, 1000);
  Ints expected = values;
  for (std::size_t i = 3; i < values.size(); i += 3) {
    const auto scale = static_cast<unsigned>(expected[i] |= 1);
    expected[i] = static_cast<int>((expected[i - 3] | 1) * scale);
    expected[i + 1] = static_cast<int>(expected[i - 2] * scale + values[i + 1]);
    expected[i + 2] += expected[i - 1];
  }
  runEachForm(
      "reduce void k(int3 a<>, reduce int3 r<>) { r = int3((r.x | 1) * (a.x | 1), r.y * (a.x | 1) + a.y, r.z + a.z); }",
      {Data::of(values, {70003}), Data::of(values, {70003})},
      [&](Results results) { EXPECT_TRUE(results[1].as<int>() == expected); }, "", true);
}

/// The kernel has one argument, an input. Gives what each form prints.
std::vector<std::string> printedBy(const std::string& source, const Data& input) {
  std::vector<std::string> texts;
  std::optional<harness::CapturedOutput> output(std::in_place);
  runEachForm(source, {input}, [&](Results) {
    texts.push_back(output->text());
    output.emplace();
  });
  return texts;
}

TEST(Messages, AreFormattedAsInCAndComeInThreadOrder) {
  const auto texts =
      printedBy(R"(void show(int v) { printf("%-3s|%+d|%hhu|" "%5.2f|%g%%\n", "\"%", v, v - 2, v / 4.0f, 1e100 * v); }
    kernel void k(int v<>) { if (v != 2) show(v); printf("%" PRIx64 " %c\n", 1LL << 40 | v, 'a' + v); })",
                Data::of(Ints{1, 2, 3, 4}, {2, 2}));
  EXPECT_THAT(
      texts,
      testing::Each("\"% |+1|255| 0.25|1e+100%\n10000000001 b\n10000000002 c\n\"% |+3|1| 0.75|3e+100%\n10000000003 d\n"
                    "\"% |+4|2| 1.00|4e+100%\n10000000004 e\n"));
}

TEST(Messages, AreBoundedAndStartWithTheFirstThreads) {
  const auto texts = printedBy(R"(kernel void k(int v<>) { printf("%d of %d and %d\n", instance().x, v, v); })",
                               Data::of(Ints(200000)));
  std::string all;
  for (int i = 0; i < 200000; ++i) all += fmt::format("{} of 0 and 0\n", i);
  for (const std::string& text : texts)
    EXPECT_TRUE(text.size() > 500000 && text.size() <= 1 << 20 && all.starts_with(text));
}

TEST(Messages, AnAssertionNamesItsLineAndTheFirstThread) {
  const std::string source =
      "Attribute[GroupSize(64)]\nkernel void k(int v<>, out int o[][]) {\n  syncGroup();\n  assert(v > 0 && "
      "\"positive\");\n  o[instance().xy] = v; }";
  Ints values(12, 5);
  const auto isCopy = [&](Results results) { EXPECT_EQ(results[1].as<int>(), values); };
  runEachForm(source, {Data::of(values, {4, 3}), Data::of(values, {4, 3})}, isCopy);
  values[6] = values[9] = 0;
  const std::vector<Data> arguments{Data::of(values, {4, 3}), Data::of(values, {4, 3})};
  EXPECT_THAT([&] { runEachForm(source, arguments, isCopy); },
              testing::ThrowsMessage<std::runtime_error>(
                  HasSubstr("test.br:4: assert(v > 0 && \"positive\") failed, first at {2, 1}")));
  runEachForm(source, arguments, isCopy, "-DNDEBUG --target=r700");
}

}  // namespace
}  // namespace brcc::execution
