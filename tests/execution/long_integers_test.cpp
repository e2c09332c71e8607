// 64-bit integers and wide vectors, against the host's own.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>
#include <random>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

using std::int64_t, std::uint64_t;

/// Every pair of values at the edges of words, doubles and floats, and then random ones of any length.
std::pair<std::vector<uint64_t>, std::vector<uint64_t>> operands() {
  std::vector<uint64_t> edges{0, 3, 1000000007, (1ULL << 60) + (1ULL << 36) + 1, (1ULL << 60) + (3ULL << 36) - 1};
  for (const int bit : {0, 5, 31, 32, 53, 63})
    edges.insert(edges.end(), {1ULL << bit, (1ULL << bit) + 1, (1ULL << bit) - 1});
  for (std::size_t i = edges.size(); i-- > 0;) edges.push_back(0 - edges[i]);
  std::vector<uint64_t> x, y;
  for (const uint64_t a : edges) {
    x.insert(x.end(), edges.size(), a);
    y.insert(y.end(), edges.begin(), edges.end());
  }
  for (std::mt19937_64 random(1); x.size() < 4000;) {
    const auto any = [&] { return static_cast<int64_t>(random()) >> random() % 64; };
    y.push_back(any());
    // Next to a multiple, an estimated quotient is most easily wrong.
    x.push_back(x.size() % 2 == 0 ? any() : y.back() * (random() >> std::bit_width(y.back()) % 64) - random() % 2);
  }
  return {x, y};
}

template <class T>
struct Row {
  std::string_view expression;
  uint64_t (*expected)(T x, T y);
};

/// The expressions are outputs of one kernel, since compiling is most of the cost.
template <class T>
void expectRows(std::string_view type, const std::vector<Row<T>>& rows) {
  const auto pair = operands();
  const std::vector<uint64_t>&x = pair.first, &y = pair.second;
  std::string parameters, body;
  std::vector<Data> arguments{Data::of(x), Data::of(y)};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    parameters += fmt::format(", out uint64_t o{}<>", i);
    body += fmt::format("o{} = {};\n", i, rows[i].expression);
    arguments.push_back(Data::of(x));
  }
  const std::string source = fmt::format(
      "typedef long long S;\n"
      "uint64_t bits(double d) {{ return (uint64_t)asuint(d).y << 32 | asuint(d).x; }}\n"
      "kernel void k({0} x<>, {0} y<>{1}) {{ {2} }}",
      type, parameters, body);
  runEachForm(
      source, arguments,
      [&](const std::vector<Data>& results) {
        for (std::size_t row = 0; row < rows.size(); ++row) {
          const std::vector<uint64_t> got = results[2 + row].as<uint64_t>();
          for (std::size_t i = 0; i < x.size(); ++i)
            ASSERT_EQ(got[i], rows[row].expected(x[i], y[i]))
                << fmt::format("{} of {:#x}, {:#x}", rows[row].expression, x[i], y[i]);
        }
      },
      "--target=r700");
}

uint64_t bits(double value) { return std::bit_cast<uint64_t>(value); }
__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

#define AS(T, kernel, host)                                                                \
  Row<T> {                                                                                 \
    #kernel, []([[maybe_unused]] T x, [[maybe_unused]] T y) -> uint64_t { return (host); } \
  }
#define SAME(T, expression) AS(T, expression, expression)

// NOLINTBEGIN: the narrowing is what is tested.
TEST(LongIntegers, UnsignedArithmetic) {
  using U = uint64_t;
  expectRows<U>(
      "unsigned long long",
      {SAME(U, x + y),
       SAME(U, x - y),
       SAME(U, x * y),
       SAME(U, ~x ^ (x & -y)),
       AS(U, x / y, y == 0 ? ~0ULL : x / y),
       AS(U, x % y, y == 0 ? ~0ULL : x % y),
       SAME(U, x % 1000000007 + x / 64),
       SAME(U, x / 3 ^ x / 0xFFFFFFFFFFFFFFFFULL ^ x % 0x100000001ULL),
       AS(U, (uint64_t)(float)x, static_cast<float>(x) >= 0x1p64F ? ~0ULL : static_cast<U>(static_cast<float>(x))),
       AS(U, x << y, x << y % 64),
       AS(U, x >> y, x >> y % 64),
       SAME(U, (x >> 30 ^ x << 41) * 0xBF58476D1CE4E5B9ULL),
       SAME(U, (x * y ^ x * y >> 33) * 0x100000001B3ULL - y),
       SAME(U, ((x + y) << 17 | (x - y) >> 5) & x * 9),
       SAME(U, (x + y) ^ 1ULL << 63),
       SAME(U, (x + 0xFFFFFFFFU) * (unsigned)y & 0xFFFF0000FFULL),
       SAME(U, (x < y) + 2 * (x >= y + 1) + 4 * (x == y) + 8 * !x),
       AS(U, mulhi(x, y), static_cast<UnsignedWide>(x) * y >> 64),
       AS(U, rotate(x, y), std::rotl(x, y % 64)),
       AS(U, popcount(x) + 100 * clz(x) + 10000 * ctz(x),
          std::popcount(x) + 100 * std::countl_zero(x) + 10000 * std::countr_zero(x)),
       SAME(U, bits((double)x)),
       SAME(U, bits((float)x)),
       AS(U, (uint64_t)(double)x, static_cast<double>(x) >= 0x1p64 ? ~0ULL : static_cast<U>(static_cast<double>(x)))});
}

TEST(LongIntegers, SignedArithmetic) {
  using S = int64_t;
  expectRows<S>(
      "int64_t",
      {AS(S, x / y, y == 0 ? (x < 0 ? 1 : -1) : static_cast<S>(Wide{x} / y)),
       AS(S, x % y, y == 0 ? (x < 0 ? 1 : -1) : static_cast<S>(Wide{x} % y)), SAME(S, x / 8 + x % 8 + x / -7 / 4),
       AS(S, x >> y, x >> (y & 63)), SAME(S, (x > y) + 2 * (x <= 5)), AS(S, mulhi(x, y), Wide{x} * y >> 64),
       AS(S, clamp(abs(x >> 1), -3, y), std::min(std::abs(x >> 1), y)), SAME(S, (S)(int)x + (unsigned)y + (short)y),
       SAME(S, bits((double)x)), SAME(S, bits((float)x)), SAME(S, (S)((double)x * 0.3)), SAME(S, (S)((float)x * 0.25f)),
       AS(S, (S)((double)x * 1e300),
          x == 0  ? 0
          : x < 0 ? INT64_MIN
                  : INT64_MAX),
       AS(S, (S)(NAN * x), 0), SAME(S, -3000000000 + (1LL << 40) / 3 + 9007199254740993 % 10),
       AS(S, INT64_MIN >> 62, -2)});
}
// NOLINTEND

TEST(LongIntegers, NeedNoDoubles) {
  const auto compilation = harness::compile(
      "kernel void k(long long a<>, uint64_t b<>, float f<>, out long long o<>, out float r<>) {"
      "  o = a / (long long)f + b % (uint64_t)f + a / 10 + abs(a) + (a < 0 ? min(a, -b) : -a); r = (float)a + b; }",
      "-w0 --emit=il");
  ASSERT_THAT(compilation->listing, testing::HasSubstr("umul_high"));
  EXPECT_THAT(compilation->listing,
              testing::Not(testing::ContainsRegex("\n *(d(add|mul|div|lt|ge|2f|frac|ldexp)|f2d)")));
}

TEST(LongIntegers, InStructsConstantsIndicesAndSwitches) {
  struct Account {
    char tag;
    int64_t cents[2];
  };
  const std::vector<Account> accounts{{0, {1LL << 40, -5}}, {1, {7, 1LL << 33}}, {1, {0, -1}}};
  runEachForm(
      R"(typedef struct { char tag; longlong2 cents; } Account;
    kernel void k(Account a<>, long long rates[2], uint64_t bonus, int table[], out long long o<>) {
      o = a.cents[a.tag] * rates[a.tag] + bonus + table[a.cents.y];
      switch (a.cents.y) { case 1LL << 33: o += 100; break; case 0: o = 0; break; case -5: o += 200; }
    })",
      {Data::of(accounts), Data::of(std::vector<int64_t>{3, -(1LL << 20)}), Data::of(std::vector<uint64_t>{1ULL << 50}),
       Data::of(std::vector{10, 20, 30}), Data::of(std::vector<int64_t>(3))},
      [](const std::vector<Data>& results) {
        EXPECT_THAT(results[4].as<int64_t>(),
                    testing::ElementsAre((3LL << 40) + (1LL << 50) + 210, -(1LL << 53) + (1LL << 50) + 130,
                                         (1LL << 20) + (1LL << 50) + 10));
      });
}

TEST(LongIntegers, AreReducedAndScanned) {
  const std::vector<uint64_t> values = operands().first;
  std::vector<uint64_t> sums(values.size());
  std::inclusive_scan(values.begin(), values.end(), sums.begin());
  const std::string sum = "reduce void k(uint64_t a<>, reduce uint64_t r<>) { r += a; }";
  runEachForm(sum, {Data::of(values), Data::of(std::vector<uint64_t>(1))},
              [&](const std::vector<Data>& results) { EXPECT_EQ(results[1].as<uint64_t>()[0], sums.back()); });
  runEachForm(
      sum, {Data::of(values), Data::of(values)},
      [&](const std::vector<Data>& results) { EXPECT_EQ(results[1].as<uint64_t>(), sums); }, "", true);
}

TEST(WideVectors, LiveInEveryKindOfMemory) {
  using Double3 = std::array<double, 3>;
  using Double4 = std::array<double, 4>;
  const std::vector<Double4> in{{0.1, 2, 3, 4}, {5, 6, 7, 1e200}};
  runEachForm(R"(Attribute[GroupSize(2)]
    kernel void k(double4 a<>, double4 all[], double3 axis, double3 table[2], out double3 o[]) {
      shared double4 tile[2];
      int me = instanceInGroup().x;
      tile[me] = a;
      syncGroup();
      double4 local[2] = {all[me], tile[1 - me]};
      local[me].wz = local[1 - me].xy;
      o[me] = cross(local[me].xyz, axis) + table[me].zyx;
      o[me][me + 1] += local[me].w + sizeof a;
    })",
              {Data::of(in), Data::of(in), Data::of(std::vector<Double3>{{0, 0, 1}}),
               Data::of(std::vector<Double3>{{1, 2, 3}, {4, 5, 6}}), Data::of(std::vector<Double3>(2))},
              [](const std::vector<Data>& results) {
                EXPECT_THAT(results[4].as<Double3>(),
                            testing::ElementsAre(Double3{5, -0.1 + 2 + 37, 1}, Double3{8, -0.1 + 5, 4 + 37}));
              });
}

}  // namespace
}  // namespace brcc::execution
