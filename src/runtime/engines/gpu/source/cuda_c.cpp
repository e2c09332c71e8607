// The spellings of CUDA C, with the functions of OpenCL C that it lacks.
#include "runtime/engines/gpu/source/float_atomics.h"
#include "runtime/engines/gpu/source/translate.h"

namespace brcc::gpu {
namespace {

/// A plain `char` is unsigned beside an Arm host.
constexpr std::string_view basics = R"(typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
#define ulong unsigned long long
#define char signed char
#define INLINE static __device__ __forceinline__
#define AXIS(vector, axis) (axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z)
#define get_local_id(axis) AXIS(threadIdx, axis)
#define get_group_id(axis) AXIS(blockIdx, axis)
#define get_global_id(axis) (AXIS(blockIdx, axis) * AXIS(blockDim, axis) + AXIS(threadIdx, axis))
#define get_global_size(axis) (AXIS(gridDim, axis) * AXIS(blockDim, axis))
#define barrier(fences) __syncthreads()
#define DEVICE_FENCE __threadfence()
#define as_float __uint_as_float
#define as_uint __float_as_uint
#define as_double __longlong_as_double
#define as_long (long long)
#define popcount __popc
#define clz __clz
#define convert_int_sat __float2int_rz
#define convert_uint_sat __float2uint_rz
INLINE ulong as_ulong(double x) { return __double_as_longlong(x); }
INLINE ulong as_ulong(ulong x) { return x; }
INLINE ulong upsample(uint high, uint low) { return (ulong)high << 32 | low; }
INLINE int mul_hi(int a, int b) { return __mulhi(a, b); }
INLINE uint mul_hi(uint a, uint b) { return __umulhi(a, b); }
#define ATOMIC(name, own) \
  template <class T, class... U> INLINE T name(volatile T* word, U... operands) { return own((T*)word, operands...); }
ATOMIC(atomic_add, atomicAdd) ATOMIC(atomic_and, atomicAnd) ATOMIC(atomic_or, atomicOr) ATOMIC(atomic_xor, atomicXor)
ATOMIC(atomic_min, atomicMin) ATOMIC(atomic_max, atomicMax) ATOMIC(atomic_xchg, atomicExch)
ATOMIC(atomic_cmpxchg, atomicCAS) ATOMIC(atom_add, atomicAdd) ATOMIC(atom_cmpxchg, atomicCAS)
)";

/// A launch that leaves room on the device then lets the next one start.
constexpr std::string_view awaiting = R"(#define AWAIT_EARLIER_KERNEL { \
  uint units; \
  asm volatile("mov.u32 %0, %%nsmid; griddepcontrol.wait;" : "=r"(units) :: "memory"); \
  if (gridDim.x * gridDim.y * gridDim.z <= 4 * units) asm volatile("griddepcontrol.launch_dependents;"); }
)";

constexpr std::string_view floatAddition = R"(INLINE uint add_global_float(volatile uint* word, uint addend) {
  if (fabs(as_float(addend)) < TINY) return add_tiny_float(word, addend);
  return as_uint(atomicAdd((float*)word, as_float(addend)));
}
#define add_local_float add_global_float
)";

/// {} is the function for GPUs before Pascal.
constexpr std::string_view doubleAddition = R"(#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 600
INLINE ulong add_global_double(volatile ulong* word, ulong addend) {{
  return as_ulong(atomicAdd((double*)word, as_double(addend)));
}}
#else
INLINE {}#endif
#define add_local_double add_global_double
)";

std::string preambleOf(const Translation& translation, const Dialect& /*dialect*/) {
  std::string text = fmt::format("{}#ifdef __CUDA_ARCH__\n{}INLINE {}#endif\n", basics, awaiting, unknownZeroInPtx);
  if (translation.addsFloats)
    text.append(tinyAddend).append("INLINE " + floatAdditionByExchanging("add_tiny_float", "")).append(floatAddition);
  if (translation.addsDoubles)
    text += fmt::format(doubleAddition, floatAdditionByExchanging("add_global_double", "", true));
  return text;
}

}  // namespace

const Spellings cudaC{.preamble = preambleOf,
                      .kernel = "extern \"C\" __global__",
                      .function = "static __device__ __noinline__",
                      .groupSize = "__launch_bounds__({0})",
                      .shared = "__shared__ ",
                      .restricted = "__restrict__",
                      .vector = "{0}{{{1}}}"};

}  // namespace brcc::gpu
