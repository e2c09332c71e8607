// avx512_code FIRST COUNT
//
// Compiles random kernels for AVX-512 at every gang size, on any x86 processor, and looks through the machine code for
// the instruction that LLVM can give a wrong truth table; see engines/cpu/codegen/miscompiles.h. It runs nothing.
#include <fmt/format.h>

#include "differential/generator.h"
#include "runtime/device/shader.h"
#include "runtime/engines/cpu/codegen/compiler.h"
#include "runtime/lift/from_il/lifter.h"

using namespace brcc;

namespace {

/// Whether it has a `vpternlog` that merges under a mask.
constexpr bool hasSuspectInstruction(std::string_view code) {
  for (std::size_t i = 0; i + 4 < code.size(); ++i) {
    const auto byte = [&](std::size_t offset) { return static_cast<std::uint8_t>(code[i + offset]); };
    const bool isTernaryLogic = byte(0) == 0x62 && (byte(1) & 15) == 3 && (byte(2) & 7) == 5 && byte(4) == 0x25;
    const bool merges = (byte(3) & 0x80) == 0 && (byte(3) & 7) != 0;
    if (isTernaryLogic && merges) return true;
  }
  return false;
}

// vpternlogd $0xb8, %zmm1, %zmm8, %zmm7 {%k1}; and the same without its mask.
static_assert(hasSuspectInstruction("\x62\xf3\x3d\x49\x25\xf9\xb8"));
static_assert(!hasSuspectInstruction("\x62\xf3\x3d\x48\x25\xf9\xb8"));

bool isSuspect(const std::string& source) {
  const auto compilation = harness::compile(source, "-w0 -r");
  const lift::Shader shader = lift::lift(device::readShader(compilation->kernels.at(0).general.at(0)));
  lift::Kernel kernel = lift::specialise(shader, {shader, device::Format{.lanes = 1}});
  return std::ranges::any_of(std::array<std::uint8_t, 3>{1, 2, 4}, [&](std::uint8_t parts) {
    return hasSuspectInstruction(cpu::compile(kernel, nullptr, cpu::avx512, {cpu::Gangs::InRows, parts}));
  });
}

std::vector<std::string> bitSelects() {
  std::vector<std::string> sources;
  for (const std::string_view body :
       {"o = c > 0 ? (a & 0xfffffff0u) | (b & 0xfu) : a;", "o = c > 0 ? b : (a & 0xfffffff0u) + (b & 0xfu);",
        "o = a; if (c > 0) o ^= (a ^ b) & 0xff00u;", "o = a ^ ((a ^ b) & (0xff00u & -(c > 0)));",
        "o = asuint(c > 0 ? copysign(asfloat(a), asfloat(b)) : asfloat(a));"})
    sources.push_back(fmt::format("kernel void k(uint a<>, uint b<>, int c<>, out uint o<>) {{ {} }}", body));
  return sources;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("usage: avx512_code FIRST COUNT");
  std::vector<std::string> sources = bitSelects();
  for (std::uint64_t seed = std::stoull(argv[1]), end = seed + std::stoull(argv[2]); seed < end; ++seed)
    sources.push_back(differential::generateIdioms(seed).source);
  std::size_t suspects = 0;
  for (const std::string& source : sources) {
    if (!isSuspect(source)) continue;
    fmt::print("{}\n", source);
    ++suspects;
  }
  fmt::print("{} of {} kernels have the instruction\n", suspects, sources.size());
  return suspects != 0;
} catch (const std::exception& error) {
  std::printf("%s\n", error.what());
  return 2;
}
