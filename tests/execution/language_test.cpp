// Statements, declarations and addressing, against values computed here.
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <numeric>

#include "execution/forms.h"

namespace brcc::execution {
namespace {

std::vector<int> iota(std::size_t count, int first = 0) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

template <class Function>
std::vector<int> tabulate(std::size_t count, int first, Function function) {
  std::vector<int> values = iota(count, first);
  for (int& value : values) value = static_cast<int>(function(value));
  return values;
}

/// Runs `body` with `n` from -4 to 19; it sets `o`.
void expectValues(std::string_view declarations, std::string_view body, const std::function<int(int)>& expected) {
  const Data input = Data::of(iota(24, -4));
  runEachForm(
      fmt::format("{}\nkernel void k(int n<>, out int o<>) {{ {} }}", declarations, body), {input, input},
      [&](const std::vector<Data>& results) { EXPECT_EQ(results[1].as<int>(), tabulate(24, -4, expected)) << body; });
}

/// The same text is a kernel's body and, compiled by the C++ compiler, its oracle.
#define EXPECT_AS_IN_C(...)                  \
  expectValues("", #__VA_ARGS__, [](int n) { \
    int o = 0;                               \
    [&] { __VA_ARGS__ }();                   \
    return o;                                \
  })

TEST(Language, VectorsAreIndexedAtRunTime) {
  expectValues("",
               "int4 v = {1, 2, 3, 4}; v[n] += 10; v.wzy[n & 1] *= 2; o = dot(v, int4(1, 100, 10000, 1000000)) + (v + "
               "1)[n - 1];",
               [](int n) {
                 std::array v{1, 2, 3, 4};
                 v[std::clamp(n, 0, 3)] += 10;
                 v[3 - (n & 1)] *= 2;
                 return v[0] + 100 * v[1] + 10000 * v[2] + 1000000 * v[3] + v[std::clamp(n - 1, 0, 3)] + 1;
               });
}

TEST(Language, SizeofGivesTheHostsSizesAndEvaluatesNothing) {
  expectValues("typedef struct { char c; double d[2]; } S; const short table[] = {1, 2, 3};",
               "o = n; o += sizeof(S) * 1000 + sizeof table / sizeof table[0] + sizeof(o++) + sizeof(S[2]) + "
               "sizeof(float3) - sizeof(uint8_t);",
               [](int n) { return n + 24000 + 3 + 4 + 48 + 12 - 1; });
}

TEST(Language, HelpersAreOverloadedAsInCpp) {
  expectValues(R"(int f(float2 v) { return 100 * f(v.x) + f(1, 2); }
                  int f(float x) { return 1; }
                  int f(int x) { return 2; }
                  int f(double x) { return f(float2(x, x)); }
                  int f(int a, int b) { return 3; }
                  int f(const char* text) { return 4; })",
               "o = f(n) + 10 * f((char)n) + 1000 * f(0.5L) + 1000000 * f(1.0f);", [](int) { return 1103022; });
}

TEST(Language, NewIntrinsicsGiveWayToThePrograms) {
  expectValues(
      "int rotate(int a) { return a + 1; } const int NAN = 5; typedef int longlong2; kernel int printf(int x) { return "
      "2 * x; }",
      "int clz = 3; longlong2 mad = rotate(n); o = printf(mad) + clz + NAN;", [](int n) { return 2 * (n + 1) + 8; });
}

TEST(Language, BitsRemaindersAndSteps) {
  expectValues("",
               "uint u = n * 0x01234567u << (n & 7); o = popcount(u) + 100 * clz(u) + 10000 * ctz(u) + mad(n, 3, 1) ^ "
               "rotate(u, n);",
               [](int n) {
                 const unsigned u = n * 0x01234567U << (n & 7);
                 return (std::popcount(u) + 100 * std::countl_zero(u) + 10000 * std::countr_zero(u) + 3 * n + 1) ^
                        std::rotl(u, n);
               });
  expectValues("", "float x = n; x %= 2.5f; o = 2 * x + 100 * (n % 4.0L) + 1024 * smoothstep(0.0f, 8.0f, n);",
               [](int n) {
                 const double t = std::clamp(n / 8.0, 0.0, 1.0);
                 return 2 * std::fmod(n, 2.5) + 100 * (n % 4) + 1024 * t * t * (3 - 2 * t);
               });
}

TEST(Language, CsFunctionsTakeIntsAsDoubles) {
  EXPECT_AS_IN_C(int big = 46000 + n; o = (int)sqrt(big * big - 1););
  EXPECT_AS_IN_C(o = (int)pow(4097 + n, 2) + (int)fmod(100000001 + n, 7););
  EXPECT_AS_IN_C(o = (int)floor(16777217 + n) + (int)log2(33554431 + n););
  EXPECT_AS_IN_C(o = (int)fmod(n - 100000001, 7) + (int)fmod(n - 9, 5u) + (int)(pow(4097 + n, 2) / (n + 9)););
  EXPECT_AS_IN_C(float rest = fmod(100000001 + n, 7); o = rest + 2 * (round(n + 8) / 16););
  expectValues("", "o = 1000 * asfloat(asint(sqrt(n + 9) / (n + 9)));",
               [](int n) { return static_cast<int>(1000 / std::sqrt(n + 9)); });
  EXPECT_AS_IN_C(o = (int)fmin(n, 5U) + (int)(fabs(n - 2147483644) / 4););
  expectValues("", "double q; modf(floor(1073741825 + n), q); o = q; modf(16777217, q); o -= q;",
               [](int n) { return 1073741825 + n - 16777217; });
  expectValues("", "float m = frexp(33554431 + n, o);", [](int n) { return n > 0 ? 26 : 25; });
  EXPECT_AS_IN_C(o = (int)floorf(16777217 + n) + (int)fmodf(100000001.0 + n, 7) + (int)fabsf(16777217.0 + n););
}

TEST(Language, TheSuffixLIsHarmlessWhereItsSizeDoesNotMatter) {
  EXPECT_AS_IN_C(long long x = 1L << 20; o = (int)(x + 3L + (1LL << 40 >> 30)) + n * 2L;);
  EXPECT_AS_IN_C(long long x = -3000000000; unsigned h = n * 2654435761;
                 o = (int)((x + 3000000001 + (n & 4294967295)) % 1000 + h % 7););
  EXPECT_AS_IN_C(long long x = n & 0xFFL; o = (int)(x + (n - 7) % 10L + (n - 7) / 2L););
}

TEST(Language, AQuotientThatIsRoundedIsExactEvenUnderFastMath) {
  // The reciprocal of 49 is too small as a double, and that of 41 as a float.
  for (const auto& [type, width] : {std::pair{"double", 49}, {"float", 41}}) {
    const Data input = Data::of(std::vector{width, 2 * width});
    runEachForm(
        fmt::format(R"(kernel void k(int width, int n<>, out int o<>) {{
          {0} i = n, w = width, q = 0;
          if (n > 0) q = (i + w) / w;
          o = floor(i / w) + 10 * (int)(2 * i / w) + 100 * (int)(long long)(abs(-i / w)) + 1000 * trunc(q); }})",
                    type),
        {Data::of<int>({width}), input, input},
        [](const std::vector<Data>& results) { EXPECT_EQ(results[2].as<int>(), (std::vector{2121, 3242})); },
        "--fast-math -w0");
  }
}

TEST(Language, AVolatileVariableIsRoundedEvenUnderFastMath) {
  const Data input = Data::of(std::vector{1 + 0x1p-13F});
  runEachForm(
      "kernel void k(float x<>, out float o<>) { volatile float square = x * x; o = square - 1; }", {input, input},
      [](const std::vector<Data>& results) { EXPECT_EQ(results[1].as<float>()[0], 0x1p-12F); }, "--fast-math");
}

// clang-format off
// NOLINTBEGIN: these are the odd corners of C on purpose.
#pragma GCC diagnostic ignored "-Wimplicit-fallthrough"
#pragma GCC diagnostic ignored "-Wsign-compare"
TEST(Language, ControlFlowIsThatOfC) {
  EXPECT_AS_IN_C(
    o = 0;
    for (int i = 0; i < n; ++i) {
      if (i == 2) continue;
      int j = 0;
      do { if (++j == 3) continue; if (i * j > 20) { o += 1000; return; } o += j; } while (j < i);
      while (1) { if (j++ > 4) break; o ^= j; }
    });
  EXPECT_AS_IN_C(
    o = 0;
    for (int i = 0; i < 3; i++) {
      switch ((n + i) % 6) {
        int kept;
        case 0: o += 1;
        case -1: case 1: kept = 10; o += kept; break;
        default: o += 100;
        case 2: if (i) continue; o += 1000; break;
        case 3: switch (n & 1) { case 0: return; } o -= 7;
      }
      o *= 2;
    });
  EXPECT_AS_IN_C(
    int calls = 0, x = n;
    o = n > 3 && ++calls;
    o += n < 9 || (calls += 10);
    o += n & 1 ? x++ : (calls += 100, x--);
    o = o * 1000 + calls + x;);
}

TEST(Language, DeclarationsAreThoseOfC) {
  EXPECT_AS_IN_C(
    enum { Rows = 2, Columns };
    typedef struct { short a; struct { unsigned char b[2]; float c; } in; } Pair;
    int grid[Rows][Columns] = {{1, 2}, {3}}, order[] = {2, 0, 1};
    Pair pairs[2] = {{1, {{2, 3}, 4}}}, copy = pairs[0];
    grid[n & 1][order[(n + 6) % 3]] += n;
    pairs[n & 1].in.b[n > 5] += 255;
    { int line = n; n = 0; int in = 2, transpose = 3, out = 4, shared = 5; o = line * in + transpose * out + shared + n; }
    o += grid[0][0] + 10 * grid[1][2] + 100 * pairs[0].in.b[1] + pairs[1].in.b[0] + (int)copy.in.c;);
  EXPECT_AS_IN_C(
    signed char c = (char)(n * 50); unsigned short u = (unsigned short)-n; bool any = n;
    c += 100; u /= 3;
    o = c * c + u + any + (n < 4u) + (int)(n * 1e8 / 3.0 - 0.5) + 'a' + 010;);
  EXPECT_AS_IN_C(
    long long unsigned wide = -n; long int long negative = -n; int unsigned word = -n;
    short unsigned int half = -n; char unsigned byte = -n; int short signed small = n * 20000;
    o = (int)(wide >> 60) + (int)(negative >> 60) + (word >> 24) + half + byte + small;);
}
// NOLINTEND
// clang-format on

TEST(Language, CallsSubKernelsAndPlainFunctions) {
  expectValues(R"(
    static const int primes[] = {2, 3, 5, 7};
    const int2 both = int2(primes[1], 2 * 2);
    kernel int later(int x);
    static inline int sum(const int values[], int count) { int s = 0; while (count--) s += values[count]; return s; }
    void twice(int values[2]) { values[0] *= 2; values[1] *= 2; }
    void kernel swap(out int a, out int b) { int t = a; a = b; b = t; }
    kernel void spread(int x, out int2 v<>) { if (x < 0) { v = -1; return; } v = int2(x, x + 1); }
    kernel int length(int x) { return x + 1; }
    kernel int later(int x) { for (int i = 0;; ++i) if (primes[i & 3] * i > x) return i; })",
               "int t[2] = {n, 1}; int4 v = 0; twice(t); swap(t[0], t[1]); spread(n, v.wy);"
               "o = sum(t, 1) + sum(primes, 3) + 10 * v.w + 100 * v.y + length(later(n)) * both.y;",
               [](int n) {
                 int i = 0;
                 while (std::array{2, 3, 5, 7}[i & 3] * i <= n) ++i;
                 return 2 + 10 + (n < 0 ? -110 : 10 * n + 100 * (n + 1)) + (i + 1) * 4;
               });
}

TEST(Language, LongInitialisersFillTheirArrays) {
  expectValues("",
               "int cleared[70] = {0}; int begun[45] = {3, 5}; int3 triples[33] = {int3(1, 2, 4)};"
               "cleared[n & 1] = 9; begun[40] = n; triples[(n & 1) + 31].y = 1000;"
               "o = 0; for (int i = 0; i < 70; i++) o += (i + 1) * cleared[i];"
               "for (int i = 0; i < 45; i++) o += (i + 1) * begun[i];"
               "for (int i = 0; i < 33; i++) o += triples[i].x + i * triples[i].y + triples[i].z;",
               [](int n) { return 9 * ((n & 1) + 1) + 13 + 41 * n + 5 + 1000 * ((n & 1) + 31); });
}

TEST(Language, ALongSwitchReachesEachOfItsParts) {
  constexpr int count = 600;
  std::string cases;
  for (int i = 0; i < count; ++i) cases += fmt::format("case {}: o = (n * {} + {}) ^ n; break;", i, i + 3, i * i);
  expectValues("", fmt::format("o = 7; switch (n * 33) {{ {} }} o += n;", cases), [](int n) {
    const int i = n * 33;
    return (i >= 0 && i < count ? (n * (i + 3) + i * i) ^ n : 7) + n;
  });
}

TEST(Language, KnowsTheConstantsAndTypesOfTheCLibrary) {
  expectValues("namespace { const uint8_t mask = 0x1FF; }",
               "o = (int)(n * 1000.0f * M_PI) + (INT_MAX & mask) + (FLT_MAX > 1e38f);",
               [](int n) { return static_cast<int>(static_cast<float>(n) * 1000.0F * 3.14159265F) + 255 + 1; });
}

TEST(Language, TakesTheOlderDialect) {
  expectValues("",
               "float4 v = n, w = {1, 2}; float3 u = float3(v.xy * 0.5, n.x); v.zx = w.yx; v = v < 3 ? v + w : 10;"
               "o = dot(v, float4(1, 10, 100, 1000)) + max(u, 1).x * 2 + (indexof o).x + float2(7).y + v[2];",
               [](int n) {
                 return 2 + 10 * (n < 3 ? n + 2 : 10) + 200 + 1000 * (n < 3 ? n : 10) + std::max(n, 2) + (n + 4) + 7 +
                        2;
               });
}

TEST(Language, AnOutArgumentIsCopiedAfterTheOthersHaveRun) {
  expectValues("kernel int next(out int x) { return ++x; } kernel void scale(out int x, int by) { x *= by; }",
               "int2 v = n; o = n; scale(o, next(o)); scale(v.y, next(v.y)); o += 1000 * v.y;",
               [](int n) { return 1001 * (n + 1) * (n + 1); });
}

TEST(Language, FabsFminAndFmaxGiveRealsForIntegers) {
  EXPECT_AS_IN_C(o = (int)(fabs(n) / 2 * 10 + fmax(n, 1) / 2 * 100 + fminf(n, 3) / 2 * 1000););
  EXPECT_AS_IN_C(o = (int)fmax(16777217 + 2 * n, 0););
}

TEST(Language, ConstructorsAreCutOrFilledWithZeros) {
  expectValues(
      "kernel int digits(int4 v) { return dot(v, int4(1000, 100, 10, 1)); }",
      "int2 p = int2(1, 2); o = digits(int4(n, 3)); o += digits(int4(p, p.yx, n++, p)); o += int2(p, 7).y * n;",
      [](int n) { return 1000 * n + 300 + 1221 + 2 * (n + 1); });
}

TEST(Language, TakesWhatAmdsCompilerLetsThrough) {
  expectValues("typedef struct { int a; int2 b[2]; } S; kernel int twice(int x, out int y<>) { y = 2 * x; }",
               "S s = {n, {n, n, n, n}}; twice(s.a, o); s = (S)0; o += s.a + s.b[1].y;", [](int n) { return 2 * n; });
}

TEST(Addressing, GathersClampEachIndex) {
  const std::string source = R"(kernel void k(int line[], int plane[][], int box[][][], int table[2][2], out int4 o<>) {
    int4 p = instance() - 1;
    o = int4(line[p.x * 3] + line[(uint)p.x], plane[indexof(o).xy * 0.75f], box[p.z][p.y][p.x] + box[p.xyz], table[p.y][p.x]);
  })";
  const std::vector<Data> arguments = {Data::of(iota(9)), Data::of(iota(6), {3, 2}), Data::of(iota(12), {3, 2, 2}),
                                       Data::of(iota(4)), Data::of(iota(4 * 100), {5, 4, 5})};
  runEachForm(source, arguments, [](const std::vector<Data>& results) {
    std::vector<int> expected;
    for (int i = 0; i < 100; ++i) {
      const int x = i % 5 - 1, y = i / 5 % 4 - 1, z = i / 20 - 1;
      const auto at = [](int index, int size) { return std::clamp(index, 0, size - 1); };
      expected.insert(expected.end(),
                      {at(x * 3, 9) + (x < 0 ? 8 : x), at((x + 1) * 3 / 4, 3) + 3 * at((y + 1) * 3 / 4, 2),
                       2 * (at(x, 3) + 3 * at(y, 2) + 6 * at(z, 2)), at(x, 2) + 2 * at(y, 2)});
    }
    EXPECT_EQ(results[4].as<int>(), expected);
  });
}

TEST(Addressing, FourDimensionsAreDecodedAndScattered) {
  const Data all = Data::of(iota(120), {2, 3, 4, 5});
  const std::string source =
      R"(kernel void put(int value, int4 p, out int to[][][][]) { to[p.w][p.z][p.y][p.x] = value; }
    kernel void k(int a<>, out int o[][][][]) { put(a, int4(1, 2, 3, 4) - instance(), o); })";
  runEachForm(source, {all, all}, [](const std::vector<Data>& results) {
    EXPECT_EQ(results[1].as<int>(), tabulate(120, 0, [](int i) { return 119 - i; }));
  });
}

TEST(Addressing, ScattersOutsideTheStreamAreDropped) {
  const Data grid = Data::of(std::vector<int>(12), {4, 3});
  runEachForm(
      "kernel void k(out int o[][]) { int2 p = instance().xy; o[p.y - 1][p.x + 2] = 1 + p.x; o[0x40000000][0] = 9; }",
      {grid}, [](const std::vector<Data>& results) {
        EXPECT_THAT(results[0].as<int>(), testing::ElementsAre(0, 0, 1, 2, 0, 0, 1, 2, 0, 0, 0, 0));
      });
}

TEST(SharedMemory, HoldsAnyTypeOnEitherGeneration) {
  const auto kernel = [](std::string_view index) {
    return fmt::format(R"(typedef struct {{ double d; char2 c; }} Cell;
      Attribute[GroupSize(8)] kernel void k(int a<>, out int o[]) {{
        shared Cell cells[8]; shared uint sums[16];
        int me = instanceInGroup().x;
        cells[{0}].d = a + 0.5; cells[{0}].c = -a; sums[2 * me] = a;
        for (int step = 1; step < 8; step *= 2) {{
          syncGroup();
          uint before = me >= step ? sums[2 * (me - step)] : 0;
          syncGroup();
          sums[2 * me] += before;
        }}
        o[instance().x] = 1000 * sums[2 * me] + (int)(4 * cells[7 - ({0})].d) + cells[7 - ({0})].c.y;
      }})",
                       index);
  };
  const auto expected = tabulate(21, 0, [](int i) {
    const int first = i & ~7, mirrored = (i ^ 7) < 21 ? i ^ 7 : 0;
    return 1000 * ((first + i) * (i - first + 1) / 2) + 3 * mirrored + 2;
  });
  const auto verify = [&](const std::vector<Data>& results) { EXPECT_EQ(results[1].as<int>(), expected); };
  runEachForm(kernel("me"), {Data::of(iota(21)), Data::of(iota(21))}, verify, "--target=r700");
  runEachForm(kernel("me ^ 5"), {Data::of(iota(21)), Data::of(iota(21))}, verify);
}

// LLVM 19 cannot select a widening multiply of which it knows that only four lanes of sixteen are used.
TEST(Groups, DivideInTheirFirstThreadsAlone) {
  const std::string source = R"(Attribute[GroupSize(16)] kernel void k(int a<>, out uint o[]) {
    uint third = asuint((float)a) / 3u;
    o[instance().x] = instanceInGroup().x < 4 ? third : 0u;
  })";
  const auto expected =
      tabulate(32, 0, [](int i) { return i % 16 < 4 ? std::bit_cast<int>(static_cast<float>(i)) / 3 : 0; });
  runEachForm(source, {Data::of(iota(32)), Data::of(iota(32))},
              [&](const std::vector<Data>& results) { EXPECT_EQ(results[1].as<int>(), expected); });
}

TEST(Language, TheOlderBrooksWordsAreNotReserved) {
  expectValues("kernel int push(int half, int fixed) { int discard = (half) - fixed; discard; return discard; }",
               "int vout = push(n, 2), shortfixed = 3; o = vout * shortfixed;", [](int n) { return (n - 2) * 3; });
}

TEST(Reductions, FoldBlocksInEachDimension) {
  const std::string source = "reduce void k(int a<>, int bias, reduce int r<>) { r += a + bias; }";
  runEachForm(source, {Data::of(iota(4 * 6 * 2), {4, 6, 2}), Data::of(std::vector{1000}), Data::of(iota(4), {2, 2, 1})},
              [](const std::vector<Data>& results) {
                std::vector<int> expected(4);
                for (int i = 0; i < 48; ++i) expected[i % 4 / 2 + i / 4 % 6 / 3 * 2] += i + 1000;
                EXPECT_EQ(results[2].as<int>(), expected);
              });
}

TEST(FastMath, StaysClose) {
  runEachForm(
      "kernel void k(float a<>, out float o<>) { o = (5 - a * a) / 3 * 2 + (a * 7 - 1) + 2; }",
      {Data::of(std::vector{1.5F}), Data::of(std::vector{0.0F})},
      [](const std::vector<Data>& results) { EXPECT_NEAR(results[1].as<float>()[0], 2.75 / 1.5 + 11.5, 1e-5); },
      "--fast-math");
}

}  // namespace
}  // namespace brcc::execution
