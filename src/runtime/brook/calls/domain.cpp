#include "runtime/brook/calls/domain.h"

#include <algorithm>

namespace brcc::runtime {
namespace {

using device::pixelLimit;

bool reachesBeyond(const Domain& domain, const Extent& shape, unsigned dimension) {
  return std::uint64_t{domain.offset[dimension]} + domain.size[dimension] > shape[dimension];
}

/// A scatter's domain may reach beyond its stream, where a pixel can still say which thread it is.
bool isNumberable(const Domain& domain, const Region& scatter) {
  const bool isTranslated = scatter.isTranslated();
  const unsigned outermost = scatter.rank() - 1;
  Extent end{};
  for (unsigned i = 0; i < maxRank; ++i) {
    const std::uint64_t last = std::uint64_t{domain.offset[i]} + domain.size[i];
    if (last > maxElements) return false;
    if (isTranslated && i != outermost && reachesBeyond(domain, scatter.shape, i)) return false;
    end[i] = isTranslated && i != outermost ? scatter.shape[i] : last;
  }
  return isCountable(end);
}

}  // namespace

bool isInside(const Domain& domain, const Extent& shape) {
  for (unsigned i = 0; i < maxRank; ++i)
    if (reachesBeyond(domain, shape, i)) return false;
  return true;
}

void addRun(std::pmr::vector<device::Rectangle>& rectangles, std::uint32_t first, std::uint32_t count,
            std::uint32_t width) {
  while (count != 0) {
    const std::uint32_t x = first % width, y = first / width;
    const bool isWholeRows = x == 0 && count >= width;
    const device::Rectangle part = isWholeRows ? device::Rectangle{0, y, width, count / width}
                                               : device::Rectangle{x, y, std::min(count, width - x), 1};
    rectangles.push_back(part);
    first += part.width * part.height;
    count -= part.width * part.height;
  }
}

Domain resolveDomain(Call& call, const Argument& leading, const brook::ArgumentInfo* info) {
  const Extent& shape = leading.region.shape;
  const unsigned* offset = info != nullptr ? info->startExecDomain : nullptr;
  const unsigned* size = info != nullptr ? info->domainDimension : nullptr;
  const std::uint32_t threads = leading.stream->threads;
  if (offset == nullptr && size == nullptr && threads == 0) return {{}, shape};

  // Lanes beyond the output's rank mean nothing, but that a scatter of rank 1 may be given rows of threads.
  const bool isScatter = leading.role == Role::Scatter;
  const unsigned rank = std::max(leading.region.rank(), isScatter ? 2U : 1U);
  Domain domain;
  bool isValid = true;
  for (unsigned i = 0; i < rank; ++i) {
    domain.offset[i] = offset != nullptr ? offset[i] : 0;
    domain.size[i] = size != nullptr && size[i] != 0 ? size[i] : i == 0 ? threads : 0;
    if (domain.size[i] == 0 && domain.offset[i] < shape[i]) domain.size[i] = shape[i] - domain.offset[i];
    isValid &= domain.size[i] != 0 && (isScatter || !reachesBeyond(domain, shape, i));
  }
  if (!isValid || (isScatter && !isNumberable(domain, leading.region)))
    throw Failure(brook::BR_ERROR_DOMAIN, "the domain at {} of size {} is outside {}, whose size is {}",
                  toText(domain.offset, rank), toText(domain.size, rank), call.nameOf(leading),
                  leading.region.shapeText());
  return domain;
}

std::pmr::vector<device::Rectangle> pixelsOf(const Domain& domain, const Surface& surface,
                                             std::pmr::memory_resource* memory) {
  std::pmr::vector<device::Rectangle> rectangles(memory);
  if (!surface.isTranslated) {
    const Extent limits = {std::max(surface.width, pixelLimit), std::max(surface.height, pixelLimit)};
    if (reachesBeyond(domain, limits, 0) || reachesBeyond(domain, limits, 1))
      throw Failure(brook::BR_ERROR_DOMAIN, "a domain larger than its scatter must end by {}", pixelLimit);
    rectangles.push_back({domain.offset[0], domain.offset[1], domain.size[0], domain.size[1]});
    return rectangles;
  }
  const unsigned runRank = unbrokenRank(domain.size, surface.shape);
  std::uint32_t runLength = 1;
  for (unsigned i = 0; i < runRank; ++i) runLength *= domain.size[i];
  forEachPosition(domain.size, runRank, [&](const Extent& position) {
    addRun(rectangles, linearIndex(sum(domain.offset, position), surface.shape), runLength, surface.width);
  });
  return rectangles;
}

}  // namespace brcc::runtime
