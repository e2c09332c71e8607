#include "runtime/brook/calls/domain.h"

#include <algorithm>

namespace brcc::runtime {

Box resolveDomain(Call& call, const Argument& leading, const brook::ArgumentInfo* info) {
  const Extent& shape = leading.region.shape;
  const unsigned* offset = info != nullptr ? info->startExecDomain : nullptr;
  const unsigned* size = info != nullptr ? info->domainDimension : nullptr;
  const std::uint32_t threads = leading.stream->threads;
  if (offset == nullptr && size == nullptr && threads == 0) return {{}, shape};

  // Lanes beyond the output's rank mean nothing, but that a scatter of rank 1 may be given rows of threads.
  const bool isScatter = leading.role == Role::Scatter;
  const unsigned rank = std::max(leading.region.rank, isScatter ? 2U : 1U);
  Box domain;
  // A scatter's domain may reach beyond its stream.
  bool isValid = true;
  for (unsigned i = 0; i < rank; ++i) {
    domain.offset[i] = offset != nullptr ? offset[i] : 0;
    domain.size[i] = size != nullptr && size[i] != 0 ? size[i] : i == 0 ? threads : 0;
    if (domain.size[i] == 0 && domain.offset[i] < shape[i]) domain.size[i] = shape[i] - domain.offset[i];
    isValid &= domain.size[i] != 0 && domain.end(i) <= (isScatter ? maxElements : shape[i]);
  }
  if (!isValid || !isCountable(domain.size))
    throw Failure(brook::BR_ERROR_DOMAIN, "the domain at {} of size {} is outside {}, whose size is {}",
                  toText(domain.offset, rank), toText(domain.size, rank), call.nameOf(leading),
                  leading.region.shapeText());
  return domain;
}

}  // namespace brcc::runtime
