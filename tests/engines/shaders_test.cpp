// Every engine gives what the interpreter gives.
#include <fmt/format.h>

#include <bit>
#include <cfloat>
#include <cmath>
#include <numeric>
#include <random>

#include "core/il/opcode.h"
#include "engines/random_job.h"

namespace brcc::test {
namespace {

using device::Channel;
using il::Opcode;

class Shaders : public EngineTest {};
INSTANTIATE_FOR_ENGINES(Shaders);

std::string pixelShader(unsigned inputs, unsigned outputs, const std::string& body) {
  std::string text = "il_ps_2_0\ndcl_input_position_interp(linear_noperspective) v0.xy__\n";
  for (unsigned i = 0; i < inputs; ++i)
    text += fmt::format("dcl_resource_id({})_type(2d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)\n", i);
  for (unsigned i = 0; i < outputs; ++i) text += fmt::format("dcl_output_generic o{}\n", i);
  return text + body + "\nend\n";
}

Stream noise(device::Format format, std::uint32_t width, std::uint32_t height) {
  Stream stream{format, width, height};
  std::mt19937 random(width);
  std::generate_n(std::back_inserter(stream.bytes), stream.size(), random);
  return stream;
}

TEST_P(Shaders, RandomOnesAgree) {
  for (const std::uint32_t seed : seeds(GetParam() == "opencl" ? 12 : 40)) {
    const Job job = randomJob(seed, {.hasDoubles = engine().info().hasDoubles});
    ASSERT_TRUE(areEqual(run(engine(), job), interpret(job))) << "seed " << seed << "\n" << job.il;
  }
}

bool isApproximate(Opcode opcode) {
  return (opcode >= Opcode::RsqVec && opcode <= Opcode::CosVec) ||
         (opcode >= Opcode::Rsq && opcode <= Opcode::SinCos && opcode != Opcode::Sqrt);
}

/// Each instruction that computes, and each modifier, on r0, r1 and r2.
std::vector<std::pair<Opcode, std::string>> everyInstruction(bool ofDoubles) {
  std::vector<std::pair<Opcode, std::string>> all;
  for (const il::OpcodeInfo& info : il::opcodeTable) {
    if (info.family == il::Family::Control || info.family >= il::Family::Memory) continue;
    const auto opcode = static_cast<Opcode>(&info - il::opcodeTable);
    std::vector<std::string> controls{""};
    if (info.control == il::Control::ZeroOp) controls = {"", "_zeroop(zero)", "_zeroop(infinity)"};
    if (info.control == il::Control::Relation) controls = {"_relop(le)", "_relop(gt)", "_relop(ne)"};
    if (info.control == il::Control::Threshold) controls = {"_relop(ge)_cmpval(0.5)"};
    const bool isPerLane = info.family < il::Family::Across || info.destination == il::Data::Double;
    for (const std::string& control : controls) {
      all.emplace_back(opcode, fmt::format("{}{} r3{}, {}", info.spelling, control, isPerLane ? ".xy" : "",
                                           std::string_view("r0, r1, r2", 4 * info.sources - 2)));
    }
  }
  for (const char* text : {"add_x4_sat r3.xy01, r0_invert, r1_bx2", "add_d2 r3, r0_sign_neg(yz), r1_divcomp(z)_abs"})
    all.emplace_back(Opcode::Add, text);
  all.emplace_back(Opcode::IAdd, "iadd r3, r0_neg(xw).wz10, r1");
  all.emplace_back(Opcode::DAdd, "dadd r3.xy, r0_abs.zw00, r1_neg(y).xy00");
  all.emplace_back(Opcode::DAdd, "dadd r3.xy, r0_neg(xyzw).zw00, r1_neg(x).xy00");
  std::erase_if(all, [&](const auto& instruction) {
    const il::OpcodeInfo& info = il::info(instruction.first);
    return (info.source == il::Data::Double || info.destination == il::Data::Double) != ofDoubles;
  });
  return all;
}

/// Awkward floats, integers and doubles, in random company.
Stream awkwardOperands(std::uint32_t count, std::uint32_t seed) {
  const auto special = valuesOf<std::uint32_t>(
      bytesOf<float>({0.0F,   -0.0F,   1,        -1,      0.5F,    -0.5F,    1.5F,      2.5F, -3,      100, -1e-9F,
                      1e-40F, 0x1p31F, -0x1p31F, 0x1p32F, FLT_MAX, INFINITY, -INFINITY, NAN,  8191.9F, 1e6F}) +
      bytesOf<std::int32_t>({1, 2, 31, 33, -1, -1050, 1030, -2100, INT32_MAX, 0x7FF00000, 0x3FF00000}));
  std::mt19937 random(seed);
  std::vector<std::uint32_t> words;
  std::generate_n(std::back_inserter(words), 4 * count, [&]() -> std::uint32_t {
    if (random() % 2 == 0) return special[random() % special.size()];
    return random() % 2 == 0 ? random() : std::bit_cast<std::uint32_t>(static_cast<float>(random() % 4000) / 1000 - 2);
  });
  return {.width = count, .bytes = bytesOf(words)};
}

bool agree(Opcode opcode, const device::ConstantSlot& actual, const device::ConstantSlot& expected, unsigned lane) {
  const il::Data data = il::info(opcode).destination;
  if (actual[lane] == expected[lane]) return true;
  if (data == il::Data::Double || (opcode == Opcode::DFrexp && lane >= 2)) {
    using Doubles = std::array<double, 2>;
    return std::isnan(std::bit_cast<Doubles>(actual)[lane / 2]) &&
           std::isnan(std::bit_cast<Doubles>(expected)[lane / 2]);
  }
  if (data != il::Data::Float || (opcode >= Opcode::Mov && opcode <= Opcode::Cmp)) return false;
  if (std::isnan(std::bit_cast<float>(actual[lane]))) return std::isnan(std::bit_cast<float>(expected[lane]));
  constexpr std::int64_t maxUlps = 6;
  return isApproximate(opcode) && std::abs(std::int64_t{actual[lane]} - expected[lane]) <= maxUlps;
}

void expectEveryInstructionAgrees(device::Device& device, bool ofDoubles) {
  constexpr std::uint32_t threads = 1500;
  const auto instructions = everyInstruction(ofDoubles);
  std::string body = "ftoi r4.x, v0.x\n";
  Job job{.global = {.width = static_cast<std::uint32_t>(threads * instructions.size())}, .pixels = {0, 0, threads, 1}};
  for (unsigned i = 0; i < 3; ++i) {
    body += fmt::format("sample_resource({0})_sampler(0) r{0}, v0.xy00\n", i);
    job.inputs.push_back(awkwardOperands(threads, i));
  }
  for (std::size_t i = 0; i < instructions.size(); ++i)
    body += fmt::format("mov r3, r3.0000\n{}\nmov g[r4.x+{}], r3\n", instructions[i].second, i * threads);
  job.il = pixelShader(3, 0, body);

  const auto actual = valuesOf<device::ConstantSlot>(run(device, job)[0]);
  const auto expected = valuesOf<device::ConstantSlot>(interpret(job)[0]);
  for (std::size_t i = 0; i < 4 * expected.size(); ++i) {
    const auto& [opcode, text] = instructions[i / 4 / threads];
    if (agree(opcode, actual[i / 4], expected[i / 4], i % 4)) continue;
    const auto operand = [&](unsigned number) {
      return testing::PrintToString(valuesOf<device::ConstantSlot>(job.inputs[number].bytes)[i / 4 % threads]);
    };
    ADD_FAILURE() << fmt::format("{}: lane {} is {:#x}, not {:#x}, for {} and {}", text, i % 4, actual[i / 4][i % 4],
                                 expected[i / 4][i % 4], operand(0), operand(1));
    i += 4 * threads - 1 - i % (4 * threads);
  }
}

TEST_P(Shaders, EveryInstructionAgrees) { expectEveryInstructionAgrees(engine(), false); }

TEST_P(Shaders, EveryInstructionOnDoublesAgrees) {
  if (!engine().info().hasDoubles) GTEST_SKIP() << "the device has no doubles";
  expectEveryInstructionAgrees(engine(), true);
}

// Large enough for every core, for the tiles of a GPU, and for stores that bypass the cache.
TEST_P(Shaders, LargeLaunchesCoverExactlyTheirRectangle) {
  const std::string il = pixelShader(1, 1, R"(
dcl_cb cb0[1]
dcl_literal l0, 1, 0, 3, 0
ftoi r0, v0
mov r1, l0.y
whileloop
  uge r2.x, r1.y, cb0[0].x
  break_logicalnz r2.x
  iadd r2.xy, r0, r1.y
  itof r2, r2
  sample_resource(0)_sampler(0) r2, r2.xy00
  imad r1.x, r1.x, l0.z, r2.x
  iadd r1.y, r1.y, l0.x
endloop
and r2.x, r1.x, l0.z
if_logicalz r2.x
  udiv r1.x, r1.x, r0.x
endif
imad r3.x, r0.y, cb0[0].y, r0.x
iadd g[r3.x].x, g[r3.x].x, l0.x
mov o0, r1.x)");
  for (const auto& [width, height] : {std::pair{1200U, 1001U}, {1'200'001U, 1U}}) {
    const Stream input = noise({Channel::Word, 1}, width, height);
    const Stream output{{Channel::Word, 4}, width + 16, height + 1};
    const Job job{il,
                  {input},
                  {output},
                  {{Channel::UInt8, 1}, output.width * output.height},
                  {{{2, output.width}}},
                  {0, 1, width, height}};
    const auto texels = valuesOf<std::uint32_t>(input.bytes);
    std::vector<device::ConstantSlot> expected(job.global.width);
    std::string visits(job.global.width, '\0');
    for (std::uint32_t i = 0; i < width * height; ++i) {
      const std::uint32_t x = i % width, y = i / width + 1;
      const auto at = [&](std::uint32_t step) {
        return texels[std::min(y + step, height - 1) * width + std::min(x + step, width - 1)];
      };
      const std::uint32_t sum = 3 * at(0) + at(1);
      expected[y * output.width + x].fill(sum % 4 != 0 ? sum : x != 0 ? sum / x : ~0U);
      visits[y * output.width + x] = 1;
    }
    EXPECT_TRUE(areEqual(run(engine(), job), {bytesOf(expected), visits})) << width << " x " << height;
  }
}

// As brcc 1.4.1 divides: by magnitudes, with the sign put back.
TEST_P(Shaders, SignedAddressTranslationAgreesOutsideTheStream) {
  const std::string il = pixelShader(1, 1, R"(
dcl_cb cb0[1]
dcl_literal l0, 0x80000000, 0.5, 0, 0
ftoi r0.x, v0.x
iadd r0.x, r0.x, cb0[0].y
imax r1.x, r0.x, r0_neg(xyzw).x
imax r1.y, cb0[0].x, cb0[0]_neg(xyzw).x
udiv r1.x, r1.x, r1.y
inegate r1.y, r1.x
ixor r1.z, r0.x, cb0[0].x
and r1.z, r1.z, l0.x
cmov_logical r2.y, r1.z, r1.y, r1.x
imul r1.x, r2.y, cb0[0].x
iadd r2.x, r0.x, r1_neg(xyzw).x
itof r2, r2
add r2, r2, l0.y
sample_resource(0)_sampler(0) o0, r2.xy00)");
  for (const std::uint32_t rowLength : {64U, 63U, 0U, -64U}) {
    for (const std::uint32_t start : {-100U, 0x7FFFFF00U}) {
      const Job job{il, {noise({}, 64, 4)}, {{.width = 500}}, {}, {{{rowLength, start}}}, {0, 0, 500, 1}};
      EXPECT_TRUE(areEqual(run(engine(), job), interpret(job))) << rowLength << " " << start;
    }
  }
}

TEST_P(Shaders, MoreConstantsThanFitInArgumentsAgree) {
  constexpr unsigned slots = 300;
  Job job{.outputs = {{.width = 3}},
          .constants = {valuesOf<device::ConstantSlot>(noise({}, slots - 1, 1).bytes)},
          .pixels = {0, 0, 3, 1}};
  std::string body = fmt::format("dcl_cb cb0[{}]\nftoi r0, v0.x\n", slots);
  for (unsigned i = 0; i < slots; ++i) body += fmt::format("{} r0, r0, cb0[{}]\n", i % 2 == 0 ? "iadd" : "ixor", i);
  job.il = pixelShader(0, 1, body + "mov o0, r0");
  EXPECT_TRUE(areEqual(run(engine(), job), interpret(job)));
}

TEST_P(Shaders, ASumOfSquaresMayStillBeZero) {
  const Job job{.il = pixelShader(0, 1, R"(
dcl_literal l0, 0.5, 4.0, -1.0, 1.0
sub r0.x, v0.x, l0.x
mad r1.x, r0.x, r0.x, l0.y
mad r1.y, r0.x, r0.x, l0.z
mad r1.z, r0.x, l0.z, l0.w
mul r1.w, r0.x, r0.x
div o0, l0.w, r1)"),
                .outputs = {{.width = 3}},
                .pixels = {0, 0, 3, 1}};
  EXPECT_TRUE(areEqual(run(engine(), job), interpret(job)));
}

TEST_P(Shaders, NormalizedAndLinearResourcesAgree) {
  const std::string il = pixelShader(0, 2, R"(
dcl_resource_id(0)_type(2d)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_resource_id(1)_type(1d,unnorm)_fmtx(float)_fmty(float)_fmtz(float)_fmtw(float)
dcl_literal l0, 0.03, 0.3, 0, 0
mul r0, v0, l0
sample_resource(0)_sampler(0) o0, r0.xy00
sample_resource(1)_sampler(0) r1, v0.xy00
iadd o1, r1, vObjIndex0.x)");
  const Stream output{.width = 40, .height = 5};
  const Job job{il, {noise({}, 9, 7), noise({Channel::Int16, 2}, 30, 2)}, {output, output}, {}, {}, {2, 1, 37, 4}};
  EXPECT_TRUE(areEqual(run(engine(), job), interpret(job)));
}

}  // namespace
}  // namespace brcc::test
