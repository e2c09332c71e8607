#include "runtime/engines/opencl/source/float_atomics.h"

#include <fmt/format.h>

namespace brcc::opencl {
namespace {

/// An addition that changes nothing need not win the word.
constexpr std::string_view byExchanging = R"(uint {1}(volatile {0} uint* word, uint addend) {{
  uint expected, found = *word;
  do {{
    expected = found;
    const uint sum = as_uint(as_float(expected) + as_float(addend));
    if (sum != expected) found = atomic_cmpxchg(word, expected, sum);
  }} while (found != expected);
  return found;
}}
)";

/// The instruction flushes denormal operands and sums to 0. Beside an addend of at least 2^-100, a denormal is less
/// than half an ulp, and a sum that cancels is a multiple of 2^-124, so there that changes nothing.
constexpr std::string_view inPtx = R"(uint add_global_float(volatile global uint* word, uint addend) {
  if (fabs(as_float(addend)) < 0x1p-100f) return add_tiny_float(word, addend);
  float old;
  asm volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(word), "f"(as_float(addend)) : "memory");
  return as_uint(old);
}
)";

}  // namespace

std::string floatAdditionsFor(const lift::Kernel& kernel, const Dialect& dialect) {
  bool addsFloats = false;
  kernel.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = kernel.function[value];
    addsFloats |= inst.op == ir::Op::Atomic && static_cast<ir::AtomicKind>(inst.lane) == ir::AtomicKind::FAdd;
  });
  if (!addsFloats) return {};
  const std::string global = dialect.takesPtx ? fmt::format(byExchanging, "global", "add_tiny_float").append(inPtx)
                                              : fmt::format(byExchanging, "global", "add_global_float");
  return global + fmt::format(byExchanging, "local", "add_local_float");
}

}  // namespace brcc::opencl
