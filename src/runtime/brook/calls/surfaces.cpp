#include "runtime/brook/calls/surfaces.h"

#include <algorithm>
#include <bit>

namespace brcc::runtime {
namespace {

/// Adds the rectangles that hold `count` pixels from the `first`, in rows of `width`.
void addRun(std::pmr::vector<Box>& rectangles, std::uint32_t first, std::uint32_t count, std::uint32_t width) {
  while (count != 0) {
    const std::uint32_t x = first % width, y = first / width;
    const Box part = x == 0 && count >= width ? Box::rectangle(0, y, width, count / width)
                                              : Box::rectangle(x, y, std::min(count, width - x), 1);
    rectangles.push_back(part);
    first += countOf(part.size);
    count -= countOf(part.size);
  }
}

bool needsShapeBeforeResize(Call& call, const brook::TechniqueData& technique) {
  return std::ranges::any_of(technique.passes.front().constants, [&](const ConstantBinding& binding) {
    return binding.usage == signature::Usage::SizeBeforeResizing && call.argumentAt(binding.argument).isResized;
  });
}

}  // namespace

bool isTranslated(const Region& region) {
  return region.rank > 2 || (region.rank == 1 && region.shape[0] > region.device().info().maxWidth);
}

bool hasSurface(const Region& region) {
  if (isTranslated(region)) return region.isDense();
  return region.storage->isOnDevice() && region.storage->isPlanar() && region.strides[0] == 1 && region.strides[1] >= 0;
}

device::View surfaceOf(const Region& region, unsigned field) {
  constexpr std::size_t leastWidth = 2, usualWidth = 4096;
  device::View view = region.view(field);
  if (!isTranslated(region)) return view;
  const std::size_t count = countOf(region.shape), needed = (count - 1) / region.device().info().maxHeight + 1;
  const std::uint32_t width = std::bit_ceil(std::max(std::clamp(count, leastWidth, usualWidth), needed)),
                      height = (count - 1) / width + 1;
  view = device::View::rectangle(view.buffer, view.byteOffset, width, height, width, view.format);
  view.missing = std::size_t{width} * height - count;
  return view;
}

std::pmr::vector<Box> pixelsOf(const Box& domain, const Region& leading, std::pmr::memory_resource* memory) {
  std::pmr::vector<Box> rectangles(memory);
  // A scatter's domain may reach beyond its stream, where a pixel can still say which thread it is.
  Extent limits = leading.shape;
  if (!isTranslated(leading)) {
    limits = {std::max(limits[0], device::pixelLimit), std::max(limits[1], device::pixelLimit), 1, 1};
    if (!domain.isInside(limits))
      throw Failure(brook::BR_ERROR_DOMAIN, "a domain larger than its scatter must end by {}", device::pixelLimit);
    rectangles.push_back(domain);
    return rectangles;
  }
  limits[leading.rank - 1] = domain.end(leading.rank - 1);
  if (!domain.isInside(limits) || !isCountable(limits))
    throw Failure(brook::BR_ERROR_DOMAIN,
                  "with address translation, a domain may reach beyond its scatter only along the last axis");
  unsigned runRank = 1;
  std::uint32_t runLength = domain.size[0];
  for (; runRank < maxRank && domain.size[runRank - 1] == limits[runRank - 1]; ++runRank)
    runLength *= domain.size[runRank];
  const std::uint32_t width = surfaceOf(leading, 0).width();
  forEachPosition(domain.size, runRank, [&](const Extent& position) {
    addRun(rectangles, linearIndex(sum(domain.offset, position), limits), runLength, width);
  });
  return rectangles;
}

const brook::TechniqueData& chooseRadeonsTechnique(Call& call, const brook::KernelDescData& kernel,
                                                   const Argument& leading) {
  if (!kernel.plain) {
    if (!kernel.translated) throw Failure(brook::BR_ERROR_KERNEL, "the stub has no IL");
    return *kernel.translated;
  }
  const brook::PassData& pass = kernel.plain->passes.front();
  if (pass.isCompute && !pass.hasExactDomain) {
    if (kernel.translated) return *kernel.translated;
    throw Failure(brook::BR_ERROR_KERNEL, "a compute kernel from brcc 1.4.1 cannot be compiled with -r");
  }
  for (const Argument& argument : call.arguments()) {
    if (!argument.isStream() || !isTranslated(argument.region)) continue;
    if (kernel.translated) return *kernel.translated;
    // g[] is linear anyway; only pixels need decoding.
    if (argument.role == Role::Scatter && (pass.isCompute || &argument != &leading)) continue;
    throw Failure(brook::BR_ERROR_KERNEL, "{}, of size {}, needs address translation; compile the kernel without -r",
                  call.nameOf(argument), argument.region.shapeText());
  }
  return kernel.translated && needsShapeBeforeResize(call, *kernel.translated) ? *kernel.translated : *kernel.plain;
}

}  // namespace brcc::runtime
