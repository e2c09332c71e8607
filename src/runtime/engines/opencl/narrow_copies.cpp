#include "runtime/engines/opencl/narrow_copies.h"

#include <fmt/format.h>

#include <bit>
#include <climits>

#include "runtime/engines/opencl/source/tiling.h"

namespace brcc::opencl {
namespace {

constexpr std::size_t longestRowBytes = 64, fewestRows = 4096, widestUnitBytes = 16;

/// A layout is the offset and pitch of the source, and those of the target, in units.
constexpr const char* kernelText = R"(
#define COPY(name, Unit) \
  kernel void name(global const Unit* source, global Unit* target, ulong4 layout, uint width, uint count) { \
    const uint i = get_global_id(0), row = i / width, column = i - row * width; \
    if (i < count) target[layout.z + row * layout.w + column] = source[layout.x + row * layout.y + column]; \
  }
COPY(copy1, uchar) COPY(copy2, ushort) COPY(copy4, uint) COPY(copy8, uint2) COPY(copy16, uint4)
)";

}  // namespace

bool NarrowCopies::suit(const device::Transfer& transfer) {
  return transfer.rowBytes <= longestRowBytes && transfer.rows >= fewestRows &&
         transfer.rowBytes * transfer.rows <= INT_MAX;
}

void NarrowCopies::enqueue(cl_mem source, cl_mem target, const device::Transfer& transfer) {
  const std::size_t rowBytes = transfer.rowBytes, sourceOffset = transfer.sourceOffset,
                    sourcePitch = transfer.sourcePitch, targetOffset = transfer.targetOffset,
                    targetPitch = transfer.targetPitch;
  const std::size_t unit =
      1U << std::countr_zero(widestUnitBytes | rowBytes | sourceOffset | sourcePitch | targetOffset | targetPitch);
  const cl_ulong4 layout{{sourceOffset / unit, sourcePitch / unit, targetOffset / unit, targetPitch / unit}};
  const cl_uint width = rowBytes / unit, count = width * transfer.rows;

  constexpr std::string_view action = "copy on the device";
  cl_kernel kernel = kernelFor(unit);
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<const void*>(&source)), action);
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), static_cast<const void*>(&target)), action);
  check(clSetKernelArg(kernel, 2, sizeof layout, &layout), action);
  check(clSetKernelArg(kernel, 3, sizeof width, &width), action);
  check(clSetKernelArg(kernel, 4, sizeof count, &count), action);
  const std::size_t group = std::min(usualGroupSize, session_.capabilities.groupSize);
  const std::size_t items = (count + group - 1) / group * group;
  check(clEnqueueNDRangeKernel(session_.queue.handle(), kernel, 1, nullptr, &items, &group, 0, nullptr, nullptr),
        action);
}

cl_kernel NarrowCopies::kernelFor(std::size_t unitBytes) {
  if (!program_) program_ = session_.build(kernelText);
  KernelObject& kernel = kernels_[unitBytes];
  if (!kernel)
    kernel.reset(create("build a kernel", clCreateKernel, program_.get(), fmt::format("copy{}", unitBytes).c_str()));
  return kernel.get();
}

}  // namespace brcc::opencl
