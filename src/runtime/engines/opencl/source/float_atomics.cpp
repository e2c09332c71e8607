#include "runtime/engines/opencl/source/float_atomics.h"

#include <fmt/format.h>

namespace brcc::opencl {
namespace {

constexpr std::string_view byExchanging = R"(uint add_{0}_float(volatile {0} uint* word, uint addend) {{
  uint expected, found = *word;
  do {{
    expected = found;
    found = atomic_cmpxchg(word, expected, as_uint(as_float(expected) + as_float(addend)));
  }} while (found != expected);
  return found;
}}
)";

constexpr std::string_view inPtx = R"(uint add_{0}_float(volatile {0} uint* word, uint addend) {{
  float old;
  asm volatile("atom.{0}.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(word), "f"(as_float(addend)) : "memory");
  return as_uint(old);
}}
)";

}  // namespace

std::string floatAdditionsFor(const lift::Kernel& kernel, const Dialect& dialect) {
  bool addsFloats = false;
  kernel.function.walk(ir::Function::entry, [&](ir::Value value) {
    const ir::Inst& inst = kernel.function[value];
    addsFloats |= inst.op == ir::Op::Atomic && static_cast<ir::AtomicKind>(inst.lane) == ir::AtomicKind::FAdd;
  });
  if (!addsFloats) return {};
  return fmt::format(fmt::runtime(dialect.takesPtx ? inPtx : byExchanging), "global") +
         fmt::format(byExchanging, "local");
}

}  // namespace brcc::opencl
