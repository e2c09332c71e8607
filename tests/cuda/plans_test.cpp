// The launches and the code that a GPU gets for common work. Each case runs in a child process.
#include <gmock/gmock.h>

#include <numeric>

#include "cuda/stand_in/stand_in.h"
#include "failures/children.h"
#include "plans.h"

namespace brcc::failures {
namespace {

using brook::Stream;
using stand_in::counts;
using Ints = std::vector<int>;

template <class T = int>
std::vector<T> numbersUpTo(unsigned count) {
  std::vector<T> numbers(count);
  for (unsigned i = 0; i < count; ++i) numbers[i] = static_cast<T>(i % 251);
  return numbers;
}

template <class T>
Stream<T> streamOf(const std::vector<T>& elements) {
  Stream<T> stream(elements.size());
  stream.read(elements);
  return stream;
}

template <class T>
std::vector<T> elementsOf(const Stream<T>& stream) {
  std::vector<T> elements(stream.size());
  stream.write(elements);
  return elements;
}

/// Whether `action` takes just so many launches and waits, when it runs for the second time.
bool takes(unsigned launches, unsigned waits, const std::function<void()>& action) {
  action();
  const stand_in::Counts before = counts();
  action();
  return counts().launches == before.launches + launches && counts().waits == before.waits + waits &&
         counts().graphLaunches == 0;
}

bool hasInSource(std::string_view text) { return stand_in::sources().back().find(text) != std::string::npos; }

class Plans : public testing::Test {
  void SetUp() override { setenv("BRT_CACHE_DIR", "", 1); }
};

// The other launch clears a few words.
TEST_F(Plans, AScanIsOnePassAndNeedsNoWait) {
  const auto scans = [] {
    Ints values = numbersUpTo(250'000);
    const Stream<int> in = streamOf(values), out(values.size());
    std::inclusive_scan(values.begin(), values.end(), values.begin());
    return takes(2, 0, [&] { add_up.scan(in, out); }) && elementsOf(out) == values;
  };
  EXPECT_IN_CHILD(scans, "");
}

TEST_F(Plans, ACompactionIsOnePassAndOneWait) {
  const auto compacts = [] {
    Ints values = numbersUpTo(250'000);
    const Stream<int> in = streamOf(values);
    Stream<int> kept;
    std::erase_if(values, [](int value) { return value % 2 == 0; });
    return takes(2, 1, [&] { keep_odd(in, kept); }) && elementsOf(kept) == values && !hasInSource("__launch_bounds__");
  };
  EXPECT_IN_CHILD(compacts, "");
}

TEST_F(Plans, AHistogramLoadsBytesAsWordsAndFewBinsGetMoreGroups) {
  const auto groupsFor = [](unsigned count, unsigned binCount) {
    const std::vector<uchar> bytes = numbersUpTo<uchar>(count);
    std::vector<unsigned> expected(std::max(binCount, 256U));
    for (const uchar byte : bytes) ++expected[byte];
    expected.resize(binCount);
    const Stream<unsigned> bins(binCount);
    count_bytes(streamOf(bytes), bins);
    return elementsOf(bins) == expected ? counts().blocks : 0;
  };
  EXPECT_IN_CHILD(
      [&] {
        return groupsFor(30'001, 256) != 0 && hasInSource("uint*  uav0_4") &&
               groupsFor(4096, 16) > groupsFor(4096, 256) && groupsFor(4096, 1024) != 0 && !hasInSource("__shared__");
      },
      "");
}

TEST_F(Plans, ALargeSumFoldsAsManyRowsAsLeaveNoneOver) {
  const auto adds = [] {
    constexpr unsigned width = 4096, height = 26 * 15;
    const Ints values = numbersUpTo(width * height);
    const Stream<int> table({width, height});
    table.read(values);
    int sum = 0;
    add_up(table, sum);
    return sum == std::reduce(values.begin(), values.end()) &&
           stand_in::sources()[0].find("while") == std::string::npos;
  };
  EXPECT_IN_CHILD(adds, "");
}

TEST_F(Plans, AGroupOfA3DStencilSpansPlanesAndFindsItsIndicesBeforeItWaits) {
  const auto subtracts = [] {
    constexpr unsigned plane = 9 * 5, count = 7 * plane;
    const Ints values = numbersUpTo(count);
    Ints expected(count);
    for (unsigned i = plane; i < count; ++i) expected[i] = values[i] - values[i - plane];
    const Stream<int> cube({9, 5, 7}), result({9, 5, 7});
    cube.read(values);
    subtract_below(cube, result);
    const std::string& source = stand_in::sources().back();
    return elementsOf(result) == expected && counts().block[2] > 1 &&
           source.rfind("max(") < source.rfind("AWAIT_EARLIER_KERNEL");
  };
  EXPECT_IN_CHILD(subtracts, "");
}

TEST_F(Plans, AThreadLoadsItsShortRowAsAVector) {
  const auto adds = [] {
    constexpr unsigned count = 8192;
    const Ints values = numbersUpTo(4 * count);
    const Stream<int> rows({4, count}), sums(count);
    rows.read(values);
    add_row(rows, sums);
    const bool isPacked = hasInSource("o0_16");
    return hasInSource("i0_16[") && !isPacked && elementsOf(sums).back() == std::reduce(values.end() - 4, values.end());
  };
  EXPECT_IN_CHILD(adds, "");
}

}  // namespace
}  // namespace brcc::failures
