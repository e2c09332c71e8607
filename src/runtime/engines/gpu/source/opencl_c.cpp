// The spellings of OpenCL C 1.2, which has no atomic addition of floats and no fence for a whole device.
#include <fmt/format.h>

#include "runtime/engines/gpu/source/float_atomics.h"
#include "runtime/engines/gpu/source/translate.h"

namespace brcc::gpu {
namespace {

/// {0} is an address space, and {1} its name in PTX.
constexpr std::string_view inPtx = R"(uint add_{0}_float(volatile {0} uint* word, uint addend) {{
  if (fabs(as_float(addend)) < TINY) return add_tiny_{0}_float(word, addend);
  float old;
  asm volatile("atom.{1}.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(word), "f"(as_float(addend)) : "memory");
  return as_uint(old);
}}
)";

/// IL's fence orders memory for the whole device, but `mem_fence` need only do so for the group, and AMD's does.
constexpr std::string_view fenceInPtx = R"(#define DEVICE_FENCE asm volatile("membar.gl;" ::: "memory")
)";
constexpr std::string_view portableFence =
    R"(#if __OPENCL_C_VERSION__ == 200 || (defined(__opencl_c_atomic_scope_device) && defined(__opencl_c_atomic_order_acq_rel))
#define DEVICE_FENCE atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device)
#elif defined(__AMDGCN__)
#define DEVICE_FENCE __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "agent")
#else
#define DEVICE_FENCE mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif
)";

std::string preambleOf(const Translation& translation, const Dialect& dialect) {
  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  if (translation.usesDoubles) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if (dialect.takesPtx) text += unknownZeroInPtx;
  if (translation.hasFences) text += dialect.takesPtx ? fenceInPtx : portableFence;
  if (translation.hasWideAtomics) text += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n";
  if (translation.addsFloats && dialect.takesPtx) text += tinyAddend;
  for (const std::string space : {"global", "local"}) {
    if (translation.addsDoubles) text += floatAdditionByExchanging("add_" + space + "_double", space + ' ', true);
    if (!translation.addsFloats) continue;
    text += floatAdditionByExchanging((dialect.takesPtx ? "add_tiny_" : "add_") + space + "_float", space + ' ');
    if (dialect.takesPtx) text += fmt::format(inPtx, space, space == "local" ? "shared" : "global");
  }
  return text;
}

}  // namespace

const Spellings openClC{.preamble = preambleOf,
                        .kernel = "kernel",
                        .function = "__attribute__((noinline)) static",
                        .groupSize = "__attribute__((reqd_work_group_size({0}, 1, 1)))",
                        .global = "global ",
                        .local = "local ",
                        .shared = "local ",
                        .restricted = "restrict",
                        .vector = "({0})({1})"};

}  // namespace brcc::gpu
