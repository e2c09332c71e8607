#include "runtime/brook/calls/shapes.h"

#include <algorithm>

#include "runtime/brook/calls/surfaces.h"
#include "runtime/brook/settings.h"
#include "runtime/brook/streams/transfer.h"

namespace brcc::runtime {
namespace {

bool holdsInEachDimension(const Extent& a, const Extent& b, auto relation) {
  return std::ranges::equal(a, b, relation);
}

std::string differenceOf(Call& call, const Argument& argument, const Argument& leading) {
  return fmt::format("{} has size {}, but {} has size {}", call.nameOf(argument), argument.region.shapeText(),
                     call.nameOf(leading), leading.region.shapeText());
}

}  // namespace

void resize(Call& call, Argument& input, const Region& wanted, bool isGeneral) {
  Region& region = input.region;
  region.rank = wanted.rank;
  for (unsigned axis = 0; axis < maxRank; ++axis) {
    const std::uint32_t size = region.shape[axis];
    if (size == wanted.shape[axis] || (size != 1 && size % wanted.shape[axis] != 0)) continue;
    // Along an axis of one position, any stride will do.
    if (wanted.shape[axis] != 1) region.strides[axis] *= static_cast<std::int32_t>(size / wanted.shape[axis]);
    region.shape[axis] = wanted.shape[axis];
  }
  if (isGeneral || (region.shape == wanted.shape && hasSurface(region))) return;
  call.tookSlowPath(input, "is resized through the host, as this engine needs");
  const Region resized = call.temporary(region, wanted.rank, wanted.shape);
  resample(region, resized);
  region = resized;
}

bool isAddressedByPixel(const Argument& argument, const Argument& leading) {
  return leading.role == Role::Output && (argument.role == Role::Input || argument.role == Role::Output);
}

void matchShape(Call& call, Argument& argument, const Argument& leading) {
  const Region &own = argument.region, &wanted = leading.region;
  // Ranks 1 and 2 are laid out alike.
  const bool areRanksAlike = own.rank == wanted.rank || std::max(own.rank, wanted.rank) <= 2;
  if (areRanksAlike && own.shape == wanted.shape) return;
  if (argument.role == Role::Output && areRanksAlike &&
      holdsInEachDimension(own.shape, wanted.shape, std::greater_equal())) {
    call.report(argument, Failure(brook::BR_ERROR_WARNING, "{}, so only that part is written",
                                  differenceOf(call, argument, leading)));
    argument.region.shape = wanted.shape;
    return;
  }
  const bool isResizable = call.toleratesShapes || (own.rank == wanted.rank && !own.isEmpty());
  if (argument.role != Role::Input || !isResizable || !settings::permitsResizing())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{}", differenceOf(call, argument, leading));
  argument.isResized = true;
  if (own.isEmpty()) call.substituteZero(argument);
}

void noteOddShapes(Call& call, const Argument& leading, const Box& domain) {
  const auto isWholeRatio = [](std::uint32_t a, std::uint32_t b) { return a != 0 && (a % b == 0 || b % a == 0); };
  const Extent end = sum(domain.offset, domain.size);
  for (const Argument& input : call.arguments()) {
    if (input.role != Role::Input) continue;
    const Extent& shape = input.region.shape;
    if (leading.role == Role::Output) {
      if (input.region.rank != leading.region.rank || holdsInEachDimension(shape, leading.region.shape, isWholeRatio))
        continue;
      call.note("ratio",
                differenceOf(call, input, leading) +
                    "; it is resized by a ratio that is not whole, so elements are skipped or repeated unevenly");
    } else if (!holdsInEachDimension(shape, end, std::less_equal())) {
      call.note("length",
                fmt::format("{} has size {}, but the threads end at {}, so the rest is never read; a kernel that "
                            "only scatters runs over its first scatter, unless domainSize() says otherwise",
                            call.nameOf(input), input.region.shapeText(), toText(end, input.region.rank)));
    }
  }
}

}  // namespace brcc::runtime
