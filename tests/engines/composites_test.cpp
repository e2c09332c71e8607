// The reader expands these for every engine alike, so they are compared with values computed here.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <functional>
#include <random>

#include "engines/harness.h"

namespace brcc::test {
namespace {

using Word = std::uint32_t;
using Slot = device::ConstantSlot;
using Floats = std::array<float, 4>;
using testing::ElementsAre;

class Composites : public EngineTest {
protected:
  static constexpr Word threads = 300;

  /// Runs each statement on random r0 to r3, and gives its r4 by statement and thread.
  std::vector<Slot> runOnRandomWords(const std::vector<std::string>& statements) {
    std::mt19937 random(1);
    operands.resize(std::size_t{4} * threads);
    for (Slot& slot : operands) {
      for (Word& word : slot)
        word = std::array<Word, 5>{0, ~0U, Word(random() % 70), Word(random()), Word(random())}[random() % 5];
    }
    Job job{.global = {.width = static_cast<Word>(threads * statements.size())},
            .constants = {operands},
            .groups = threads / 4};
    job.il = "il_cs_2_0\ndcl_num_thread_per_group 4\ndcl_cb cb0[1200]\niadd r9, vaTid0, vaTid0\niadd r9, r9, r9\n";
    for (unsigned i = 0; i < 4; ++i) job.il += fmt::format("mov r{0}, cb0[r9.x + {0}]\n", i);
    for (std::size_t i = 0; i < statements.size(); ++i)
      job.il += fmt::format("{}\nmov g[vaTid0.x + {}], r4\n", statements[i], i * threads);
    job.il += "end\n";
    return valuesOf<Slot>(run(engine(), job)[0]);
  }

  /// `code` writes g[0] to g[3], from cb0 and from the 2 x 2 floats 1 to 4 in resource 0.
  std::vector<Floats> runOnce(const std::string& code, const std::vector<Floats>& constants) {
    const Job job{.il = "il_ps_2_0\ndcl_cb cb0[5]\ndcl_resource_id(0)_type(2d,unnorm)\n" + code + "\nend\n",
                  .inputs = {{{.lanes = 1}, 2, 2, 0, 0, bytesOf<float>({1, 2, 3, 4})}},
                  .global = {.width = 4},
                  .constants = {valuesOf<Slot>(bytesOf(constants))},
                  .pixels = {0, 0, 1, 1}};
    return valuesOf<Floats>(run(engine(), job)[0]);
  }

  std::vector<Slot> operands;
};
INSTANTIATE_FOR(Composites, withInterpreter(oneOfEachEngine()));

std::int64_t signedField(Word word, unsigned width) { return std::int64_t{word} << (64 - width) >> (64 - width); }
Word byteOf(Word word, unsigned i) { return word >> 8 * i & 0xFF; }
Word sumOverBytes(const std::function<Word(unsigned)>& term) { return term(0) + term(1) + term(2) + term(3); }
Word differences(Word a, Word b) {
  return sumOverBytes([&](unsigned i) { return std::abs(static_cast<int>(byteOf(a, i) - byteOf(b, i))); });
}

float halfToFloat(Word half) {
  const int exponent = static_cast<int>(half >> 10 & 31);
  const auto fraction = static_cast<float>(half & 0x3FF);
  const float size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  return (half & 0x8000) != 0 ? -size : size;
}

/// The largest half that is no larger in magnitude.
Word floatToHalf(Word bits) {
  const float size = std::abs(std::bit_cast<float>(bits));
  Word half = 0;
  for (Word bit = 0x4000; bit != 0; bit /= 2)
    half |= (half | bit) < 0x7C00 && halfToFloat(half | bit) <= size ? bit : 0;
  return (bits >> 16 & 0x8000) | (std::isnan(size) ? 0x7E00 : std::isinf(size) ? 0x7C00 : half);
}

struct OnWords {
  const char* name;
  unsigned sources;
  std::function<Word(Word, Word, Word, Word)> value;
};

#define ON_WORDS(name, sources, ...)                                                  \
  OnWords {                                                                           \
    name, sources,                                                                    \
        []([[maybe_unused]] Word a, [[maybe_unused]] Word b, [[maybe_unused]] Word c, \
           [[maybe_unused]] Word d) -> Word { return __VA_ARGS__; }                   \
  }

const OnWords onWords[] = {
    ON_WORDS("isub", 2, a - b),
    ON_WORDS("icarry", 2, (std::uint64_t{a} + b) >> 32),
    ON_WORDS("iborrow", 2, a < b),
    ON_WORDS("umul24", 2, (a & 0xFFFFFF) * (b & 0xFFFFFF)),
    ON_WORDS("umul24_high", 2, std::uint64_t{a & 0xFFFFFF} * (b & 0xFFFFFF) >> 32),
    ON_WORDS("umad24", 3, (a & 0xFFFFFF) * (b & 0xFFFFFF) + c),
    ON_WORDS("imul24", 2, signedField(a, 24) * signedField(b, 24)),
    ON_WORDS("imul24_high", 2, signedField(a, 24) * signedField(b, 24) >> 32),
    ON_WORDS("imad24", 3, signedField(a, 24) * signedField(b, 24) + c),
    ON_WORDS("ubit_extract", 3, c >> b % 32 & ((1U << a % 32) - 1)),
    ON_WORDS("ibit_extract", 3, a % 32 == 0 ? 0 : signedField(c >> b % 32, std::min(a % 32, 32 - b % 32))),
    ON_WORDS("bfi", 3, (a & b) | (~a & c)),
    ON_WORDS("ubit_insert", 4, (c & ((1U << a % 32) - 1)) << b % 32 | (d & ~(((1U << a % 32) - 1) << b % 32))),
    ON_WORDS("ubit_reverse", 1, sumOverBytes([&](unsigned i) {
               return Word((byteOf(a, i) * 0x202020202 & 0x10884422010) % 1023) << (24 - 8 * i);
             })),
    ON_WORDS("icbits", 1, std::popcount(a)),
    ON_WORDS("ffb_hi", 1, a == 0 ? -1 : std::countl_zero(a)),
    ON_WORDS("ffb_lo", 1, a == 0 ? -1 : std::countr_zero(a)),
    ON_WORDS("ffb(shi)", 1, a == 0 || a == ~0U ? -1 : std::max(std::countl_zero(a), std::countl_one(a))),
    ON_WORDS("bitalign", 3, (std::uint64_t{a} << 32 | b) >> c % 32),
    ON_WORDS("bytealign", 3, (std::uint64_t{a} << 32 | b) >> c % 4 * 8),
    ON_WORDS("unpack0", 1, std::bit_cast<Word>(static_cast<float>(byteOf(a, 0)))),
    ON_WORDS("unpack3", 1, std::bit_cast<Word>(static_cast<float>(byteOf(a, 3)))),
    ON_WORDS("u4lerp", 3,
             sumOverBytes([&](unsigned i) { return (byteOf(a, i) + byteOf(b, i) + byteOf(c, i) % 2) / 2 << 8 * i; })),
    ON_WORDS("sad", 3, differences(a, b) + c),
    ON_WORDS("sadhi", 3, (differences(a, b) << 16) + c),
    ON_WORDS("f2f16", 1, floatToHalf(a)),
    ON_WORDS("f162f", 1,
             (a & 0x7C00) == 0x7C00 ? (a & 0x8000) << 16 | 0x7F800000 | (a & 0x3FF) << 13
                                    : std::bit_cast<Word>(halfToFloat(a))),
};

TEST_P(Composites, OnWords) {
  std::vector<std::string> statements;
  for (const OnWords& row : onWords)
    statements.push_back(fmt::format("{} r4, {}", row.name, std::string_view("r0, r1, r2, r3", 4 * row.sources - 2)));
  const std::vector<Slot> results = runOnRandomWords(statements);
  for (std::size_t i = 0; i < 4 * results.size(); ++i) {
    const OnWords& row = onWords[i / 4 / threads];
    const auto operand = [&](unsigned number) { return operands[i / 4 % threads * 4 + number][i % 4]; };
    ASSERT_EQ(results[i / 4][i % 4], row.value(operand(0), operand(1), operand(2), operand(3)))
        << row.name << ' ' << operand(0) << ' ' << operand(1) << ' ' << operand(2);
  }
}

TEST_P(Composites, OnIntegersOf64Bits) {
  using Wide = std::uint64_t;
  const auto isLess = [](Wide a, Wide b) { return static_cast<std::int64_t>(a) < static_cast<std::int64_t>(b); };
  const auto truth = [](bool holds) { return holds ? ~Wide{0} : 0; };
  const std::vector<std::pair<std::string, std::function<Wide(Wide, Wide)>>> rows{
      {"i64add r4, r0, r1", std::plus()},
      {"i64negate r4, r0", [](Wide a, Wide) { return 0 - a; }},
      {"i64eq r4, r0, r1", [&](Wide a, Wide b) { return truth(a == b); }},
      {"i64ne r4, r0, r1", [&](Wide a, Wide b) { return truth(a != b); }},
      {"i64lt r4, r0, r1", [&](Wide a, Wide b) { return truth(isLess(a, b)); }},
      {"i64ge r4, r0, r1", [&](Wide a, Wide b) { return truth(!isLess(a, b)); }},
      {"u64lt r4, r0, r1", [&](Wide a, Wide b) { return truth(a < b); }},
      {"u64ge r4, r0, r1", [&](Wide a, Wide b) { return truth(a >= b); }},
      {"i64min r4, r0, r1", [&](Wide a, Wide b) { return std::min(a, b, isLess); }},
      {"i64max r4, r0, r1", [&](Wide a, Wide b) { return std::max(a, b, isLess); }},
      {"u64min r4, r0, r1", [](Wide a, Wide b) { return std::min(a, b); }},
      {"u64max r4, r0, r1", [](Wide a, Wide b) { return std::max(a, b); }},
      {"i64shl r4.xy, r0, r1.x\ni64shl r4.zw, r0, r1.z", [](Wide a, Wide b) { return a << b % 64; }},
      {"u64shr r4.xy, r0, r1.x\nu64shr r4.zw, r0, r1.z", [](Wide a, Wide b) { return a >> b % 64; }},
      {"i64shr r4.xy, r0, r1.x\ni64shr r4.zw, r0, r1.z",
       [](Wide a, Wide b) { return static_cast<std::int64_t>(a) >> b % 64; }}};
  std::vector<std::string> statements(rows.size());
  std::ranges::transform(rows, statements.begin(), [](const auto& row) { return row.first; });
  const auto results = valuesOf<Wide>(bytesOf(runOnRandomWords(statements)));
  const auto pairs = valuesOf<Wide>(bytesOf(operands));
  for (std::size_t i = 0; i < results.size(); ++i) {
    const std::size_t first = i / 2 % threads * 8 + i % 2;
    const auto& [text, value] = rows[i / 2 / threads];
    ASSERT_EQ(results[i], value(pairs[first], pairs[first + 2])) << text;
  }
}

TEST_P(Composites, OnFloats) {
  const std::vector<Floats> constants{{3, 4, 0, 2}, {1, 2, 3, 4}, {0, 0, 0, 0}, {-1, 5, 6, 2.5}};
  const std::pair<const char*, Floats> examples[] = {
      {"fma g[0], cb0[0], cb0[1], cb0[3]", {2, 13, 6, 10.5}},
      {"dst g[0], cb0[0], cb0[1]", {1, 8, 0, 4}},
      {"expp g[0], cb0[3]", {4, 0.5, std::sqrt(32.0F), 1}},
      {"logp g[0], cb0[3].z", {2, 1.5, std::log2(6.0F), 1}},
      {"lit g[0], cb0[0]\nlit g[1], cb0[3]\nadd g[0], g[0], g[1]", {2, 3, 16, 2}},
      {"nrm g[0], cb0[0]", {0.6, 0.8, 0, 0.4}},
      {"nrm_nrm4_zeroop(zero)_x2 g[0], cb0[0].xzzy", {1.2, 0, 0, 1.6}},
      {"faceforward g[0], cb0[0], cb0[1]_neg, cb0[3]", {1, -5, -6, -2.5}},
      {"reflect g[0], cb0[1], cb0[2].0100", {1, -2, 3, 4}},
      {"reflect_normalize g[0], cb0[1], cb0[0].zwzz", {4, -8, 12, 16}},
      {"mov g[0], cb0[1]\ndxsincos g[0], cb0[2], cb0[0], cb0[0]", {1, 0, 3, 4}},
      {"mov g[0], cb0[1]\nmmul_matrix(3x2) g[0], cb0[1], cb0[0]", {11, 14, 3, 4}},
      {"mmul_matrix(4x4) g[0], cb0[1], cb0[0]", {19, 30, 0, 37}},
      {"mov r0, cb0[0]\nmov r1, cb0[1]\nmov r2, cb0[1].wzx0\nmov r3, cb0[3]\ndet g[0], r0",
       {-250.5, -250.5, -250.5, -250.5}},
      {"f_2_u4 r0, cb0[1]\nunpack2 g[0].xy, r0\nunpack3 g[0].zw, r0", {3, 3, 4, 4}},
      {"ftoi r0, cb0[0]\nftoi r1, cb0[1]\nsad4 r2, r0, r1, r1.y\nitof g[0], r2", {11, 11, 11, 11}},
      {"ifnz cb0[2]_neg\nmov g[0].x, cb0[0]\nelse\nmov g[0].y, cb0[0]\nendif", {0, 4, 0, 0}},
      {"fetch4_resource(0)_sampler(0) g[0], cb0[1].x", {3, 4, 2, 1}},
      {"sample_l_resource(0)_sampler(0)_coordtype(normalized) g[0], cb0[1].x0, cb0[0]", {2, 2, 2, 2}},
      {"resinfo_resource(0) g[0], cb0[2]", {2, 2, 0, 1}},
  };
  for (const auto& [code, expected] : examples)
    EXPECT_THAT(runOnce(code, constants)[0], testing::Pointwise(testing::FloatNear(1e-5), expected)) << code;
}

TEST_P(Composites, TransposeReadsAllRowsFirst) {
  const std::vector<Floats> rows{{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}};
  EXPECT_THAT(runOnce("transpose r4, cb0[0]\ntranspose r4, r4\ntranspose g[0], r4", rows),
              ElementsAre(Floats{1, 5, 9, 13}, Floats{2, 6, 10, 14}, Floats{3, 7, 11, 15}, Floats{4, 8, 12, 16}));
}

TEST_P(Composites, MacrosHaveRegistersOfTheirOwn) {
  const Job job{.il = R"(mdef(1)_out(2)_in(1)
                         dcl_literal l0, 10.0, 10.0, 10.0, 10.0
                         mcall(2), (r0), (in0, l0)
                         mcall(2) (out0), (r0, r0)
                         mov out1, r0
                         mend
                         mdef(2)_out(1)_in(2)_outline
                         mov r0, in1
                         add out0, in0, r0
                         mend
                         mdef(3)_out(0)_in(0)
                         gds_add_id(0) r0, r0
                         mend
                         il_ps_2_0
                         dcl_literal l0, 1.0, 2.0, 3.0, 4.0
                         mov r0, l0
                         mcall(1) (g[0], g[1].xz), (r0_neg.wzyx)
                         mov g[2], r0
                         end)",
                .global = {.width = 3},
                .pixels = {0, 0, 1, 1}};
  EXPECT_THAT(valuesOf<Floats>(run(engine(), job)[0]),
              ElementsAre(Floats{12, 14, 16, 18}, Floats{6, 0, 8, 0}, Floats{1, 2, 3, 4}));
}

TEST_P(Composites, TextThatProgramsUseAgainstTheGuide) {
  const std::vector<Floats> constants{{1, 2, 3, 4}, {}, {}, {}, {}, {50, 60, 70, 80}};
  EXPECT_THAT(runOnce("mov g[0].zw, cb0[0].xyadd_prec g[0].xy, cb0[5], cb0[0].xadd g[1].xz, cb0[0].xz, cb0[0].11\n"
                      "fence_threads    load_resource(0)_sampler(0) g[2], cb0[1]\n"
                      "f2d r0.xy, cb0[0].y\ndadd r0.xy, r0_neg(xyzw).xy, r0.00\nddiv_zeroop(fltmax) r0.xy, r0, r0_abs\n"
                      "mov g[3].x, r0\nd2f g[3].y, r0",
                      constants),
              ElementsAre(Floats{51, 61, 2, 2}, Floats{2, 0, 4, 0}, Floats{1, 1, 1, 1}, Floats{0, -1, 0, 0}));
}

}  // namespace
}  // namespace brcc::test
