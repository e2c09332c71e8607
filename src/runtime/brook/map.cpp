#include "runtime/brook/map.h"

#include <algorithm>

#include "runtime/brook/launch.h"
#include "runtime/brook/settings.h"
#include "runtime/brook/transfer.h"

namespace brcc::runtime {
namespace {

bool hasSeveralPasses(const brook::KernelDescData& descriptor) {
  return (descriptor.plain && descriptor.plain->passes.size() > 1) ||
         (descriptor.translated && descriptor.translated->passes.size() > 1);
}

/// Whether the kernel could store to an element of `input` before another thread or pass has read it.
bool isOverwritten(Call& call, const Argument& input) {
  return std::ranges::any_of(call.arguments(), [&](const Argument& output) {
    if (!output.isWritten() || !input.region.overlaps(output.region)) return false;
    const bool isInStep = input.role == Role::Input && output.role == Role::Output && input.region == output.region;
    return !isInStep || hasSeveralPasses(call.descriptor());
  });
}

bool isOneRowOf(const Region& input, const Region& output) {
  return input.rank() == 2 && input.shape == Extent{output.shape[0], 1, 1, 1};
}

/// Streams that a pixel addresses must agree in shape, and so in layout. An input is resized to make it so, but a
/// single row is left for `repeatRow`.
void matchShape(Call& call, Argument& argument, const Argument& leading) {
  const Region &own = argument.region, &wanted = leading.region;
  const bool areRanksAlike = own.rank() == wanted.rank() || std::max(own.rank(), wanted.rank()) <= 2;
  if (own.shape == wanted.shape && areRanksAlike) return;
  if (argument.role != Role::Input || own.rank() != wanted.rank() || !settings::permitsResizing())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} has size {}, but {} has size {}", call.nameOf(argument),
                  own.shapeText(), call.nameOf(leading), wanted.shapeText());
  if (isOneRowOf(own, wanted)) return;
  const Region resized = call.temporary(own, wanted.rank(), wanted.shape);
  resample(own, resized);
  argument.region = resized;
}

/// With a pitch of 0, every row is the first.
void repeatRow(Surface& surface, const Extent& shape) {
  surface.shape = shape;
  surface.height = shape[1];
  surface.pitch = 0;
}

}  // namespace

void placeArgument(Call& call, Argument& argument, const Argument& leading) {
  if (&argument.region.storage->device() != &leading.region.storage->device())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} are on different devices; use assign() to move one",
                  call.nameOf(argument), call.nameOf(leading));
  if (argument.role == Role::Scatter ? !argument.region.isUnbroken() : !argument.region.hasSurface())
    call.substituteCopy(argument);
  argument.surface = argument.region.surface();
}

void runMap(Call& call, const brook::ArgumentInfo* info) {
  const Argument* leading = call.find(Role::Output);
  if (leading == nullptr) leading = call.find(Role::Scatter);
  if (leading == nullptr || countOf(leading->region.shape) == 0) return;
  call.requireElements();

  for (Argument& argument : call.arguments()) {
    const bool isAddressedByPixel =
        leading->role == Role::Output && (argument.role == Role::Input || argument.role == Role::Output);
    if (isAddressedByPixel) matchShape(call, argument, *leading);
    if (argument.isRead() && isOverwritten(call, argument) && !settings::permitsAliasing())
      call.substituteCopy(argument);
    if (argument.isStream()) placeArgument(call, argument, *leading);
    if (isAddressedByPixel && argument.region.shape != leading->region.shape)
      repeatRow(argument.surface, leading->region.shape);
  }
  launch(call, *leading, resolveDomain(call, *leading, info));
  for (const Argument& argument : call.arguments())
    if (argument.isWritten() && argument.region != argument.stream->elements)
      copy(argument.region, argument.stream->elements);
}

}  // namespace brcc::runtime
