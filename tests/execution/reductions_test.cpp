// Reductions and scans against the loop that their body stands for. The numbers are small, so that no sum is rounded.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

constexpr float nan = std::numeric_limits<float>::quiet_NaN(), infinity = std::numeric_limits<float>::infinity();

/// From -9 to 13.
template <class T>
std::vector<T> numbers(std::size_t count) {
  std::vector<T> values;
  values.reserve(count);
  for (std::size_t i = 0; i < count; ++i)
    values.push_back(static_cast<T>(static_cast<int>((i * i * 7 + i * 3 + 4) % 23) - 9));
  return values;
}

/// The first is one, and so are the first elements of many blocks.
std::vector<float> withNans(std::vector<float> values) {
  for (std::size_t i = 0; i < values.size(); i += i % 3 == 0 ? 1 : 3) values[i] = nan;
  for (std::size_t i = 0; i < values.size(); i += 20) values[i] = nan;
  return values;
}

template <class T>
using Step = std::function<void(T a, T& r)>;

/// Reduces 20 by 30 elements to one, to rows and to blocks, and scans them. The loop starts from `start`, or else from
/// the first element.
template <class T>
void expectLoop(const std::string& source, const std::vector<T>& values, std::optional<std::type_identity_t<T>> start,
                const std::type_identity_t<Step<T>>& step, const std::vector<Data>& before = {}) {
  SCOPED_TRACE(source);
  constexpr unsigned width = 20, height = 30;
  const auto add = [&](std::optional<T>& total, T element) {
    if (!total && !start) return void(total = element);
    step(element, total ? *total : total.emplace(*start));
  };
  const auto expect = [&](const std::vector<T>& wanted, std::vector<unsigned> shape, bool scans) {
    std::vector<Data> arguments = before;
    arguments.insert(arguments.end(),
                     {Data::of(values, {width, height}), Data::of(std::vector<T>(wanted.size()), shape)});
    const auto verify = [&](const std::vector<Data>& results) {
      EXPECT_EQ(results.back().bytes, Data::of(wanted).bytes);
    };
    runCheapForms(source, arguments, verify, scans);
  };
  for (const auto& [columns, rows] : {std::pair(1U, 1U), {2U, 5U}}) {
    std::vector<std::optional<T>> totals(columns * rows);
    for (unsigned i = 0; i < values.size(); ++i)
      add(totals[i / width / (height / rows) * columns + i % width / (width / columns)], values[i]);
    std::vector<T> wanted;
    wanted.reserve(totals.size());
    for (const std::optional<T>& total : totals) wanted.push_back(*total);
    expect(wanted, {columns, rows}, false);
  }
  std::vector<T> running;
  std::optional<T> total;
  for (const T& value : values) {
    add(total, value);
    running.push_back(*total);
  }
  expect(running, {width, height}, true);
}

std::string reduction(std::string_view type, std::string_view body, std::string_view before = "") {
  return fmt::format("reduce void k({2}{0} a<>, reduce {0} r<>) {{ {1} }}", type, body, before);
}

TEST(Reductions, MapAndFilterEachElementOnce) {
  expectLoop(reduction("float", "if (!isnan(a)) r += (a - mean) * (a - mean);", "float mean, "),
             withNans(numbers<float>(600)), 0, [](float a, float& r) { r += std::isnan(a) ? 0 : (a - 2) * (a - 2); },
             {Data::of(std::vector{2.0F})});
  expectLoop(reduction("short", "r -= weights[a & 1];", "short weights[], "), numbers<short>(600), 0,
             [](short a, short& r) { r = static_cast<short>(r - (a % 2 != 0 ? 1000 : 7)); },
             {Data::of(std::vector<short>{7, 1000})});
}

TEST(Reductions, GiveEachComponentItsOwnOperator) {
  struct Summary {
    float sum, peak;
    int count;
    unsigned seen;
  };
  std::vector<Summary> elements;
  for (const float value : numbers<float>(600)) elements.push_back({value});
  expectLoop("typedef struct { float2 s; int count; uint seen; } Summary;" +
                 reduction("Summary",
                           "float x = a.s.x; if (x == 4) return; r.s.x += x * x; if (abs(x) > r.s.y) r.s.y = abs(x);"
                           "r.count++; r.seen |= 1u << (int)abs(x);"),
             elements, Summary{0, -infinity}, [](Summary a, Summary& r) {
               if (a.sum == 4) return;
               r = {r.sum + a.sum * a.sum, std::max(r.peak, std::abs(a.sum)), r.count + 1,
                    r.seen | 1U << static_cast<int>(std::abs(a.sum))};
             });
}

TEST(Reductions, ChooseByAMapOfTheElement) {
  struct Nearest {
    float value, distance;
    int place, count;
  };
  std::vector<Nearest> elements;
  for (const float value : withNans(numbers<float>(600)))
    elements.push_back({value, -1, static_cast<int>(elements.size()), 99});
  elements[0].value = 7;
  for (const bool takesTies : {false, true}) {
    const std::string body = fmt::format(
        "float d = isnan(a.value) ? 50 : abs(a.value - table[extent(table).x - 1]); r.count++;"
        "if (d {} r.distance) r.distance = d, r.place = 2 * a.place, r.value = d + 1;",
        takesTies ? "<=" : "<");
    expectLoop("typedef struct { float value, distance; int place, count; } Nearest;" +
                   reduction("Nearest", body, "float table[], "),
               elements, Nearest{0, infinity},
               [&](Nearest a, Nearest& r) {
                 const float d = std::isnan(a.value) ? 50 : std::abs(a.value - 3);
                 if (takesTies ? d <= r.distance : d < r.distance) r = {d + 1, d, 2 * a.place, r.count};
                 ++r.count;
               },
               {Data::of(std::vector<float>{9, 9, 3})});
  }
}

TEST(Reductions, BreakTiesInAMapByFurtherKeys) {
  struct Nearest {
    float distance;
    int rank, place, payload;
  };
  std::vector<Nearest> elements;
  elements.reserve(600);
  for (int i = 0; i < 600; ++i) elements.push_back({static_cast<float>(i * 7 % 11), i * 5 % 3, i * 13 % 50, i});
  const std::string type = "typedef struct { float distance; int rank, place, payload; } Nearest;",
                    head = "float d = abs(a.distance - 4.5f); if (d < r.distance || (d == r.distance && ",
                    tail = ")) { r = a; r.distance = d; }";
  const auto loop = [](auto keysOf) {
    return [=](Nearest a, Nearest& r) {
      a.distance = std::abs(a.distance - 4.5F);
      if (keysOf(a) < keysOf(r)) r = a;
    };
  };
  expectLoop(type + reduction("Nearest", head + "a.place < r.place" + tail), elements, Nearest{infinity},
             loop([](Nearest a) { return std::tuple(a.distance, a.place); }));
  expectLoop(type + reduction("Nearest", head + "(a.rank > r.rank || a.rank == r.rank && a.place < r.place)" + tail),
             elements, Nearest{infinity}, loop([](Nearest a) { return std::tuple(a.distance, -a.rank, a.place); }));
}

TEST(Reductions, ANanHidesNoOtherElement) {
  const std::vector<float> values = withNans(numbers<float>(600));
  expectLoop(reduction("float", "if (a < r) r = a;"), values, {}, [](float a, float& r) { r = std::fmin(r, a); });

  struct Best {
    float value;
    int index;
  };
  std::vector<Best> elements;
  elements.reserve(values.size());
  for (const float value : values) elements.push_back({value, static_cast<int>(elements.size())});
  expectLoop("typedef struct { float value; int index; } Best;" + reduction("Best", "if (a.value > r.value) r = a;"),
             elements, {}, [](Best a, Best& r) {
               if (std::isnan(r.value) || a.value > r.value) r = a;
             });
}

TEST(Reductions, FoldWhatIsNotAssociativeInOrder) {
  expectLoop(reduction("int", "r = (r * 31 + a) % 10007;"), numbers<int>(600), {},
             [](int a, int& r) { r = (r * 31 + a) % 10007; });
}

TEST(Reductions, OfNothingGiveTheIdentityOrAnError) {
  const auto reduceNothing = [](std::string_view body) {
    const auto compilation = harness::compile(reduction("float2", body), "-w0");
    std::vector<Data> arguments{Data::of(std::vector<float>(), {2, 0}), Data::of(std::vector<float>(4, 5), {2, 1})};
    harness::run(compilation->kernels.at(0), arguments);
    return arguments[1].as<float>();
  };
  EXPECT_EQ(reduceNothing("r.x *= a.x; r.y = max(r.y, abs(a.y));"), (std::vector<float>{1, -infinity, 1, -infinity}));
  EXPECT_THROW(reduceNothing("r = sqrt(r * r + a * a);"), std::runtime_error);
}

}  // namespace
}  // namespace brcc::execution
