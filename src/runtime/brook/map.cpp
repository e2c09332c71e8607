#include "runtime/brook/map.h"

#include <algorithm>

#include "runtime/brook/launch.h"
#include "runtime/brook/settings.h"
#include "runtime/brook/shapes.h"
#include "runtime/brook/written_streams.h"

namespace brcc::runtime {
namespace {

bool hasSeveralPasses(const Call& call) { return call.descriptor().passes().size() > 1; }

/// Whether the kernel could store to an element of `input` before another thread or pass has read it.
bool isOverwritten(Call& call, const Argument& input) {
  return std::ranges::any_of(call.arguments(), [&](const Argument& output) {
    if (!output.isWritten() || !input.region.overlaps(output.region)) return false;
    const bool isInStep = input.role == Role::Input && output.role == Role::Output && input.region == output.region;
    return !isInStep || hasSeveralPasses(call);
  });
}

/// An empty scatter still has threads if the program asks for them. An empty input has nothing to scatter.
bool hasThreads(Call& call, const Argument& leading, const brook::ArgumentInfo* info) {
  if (leading.role == Role::Output) return !leading.region.isEmpty();
  const auto isEmptyInput = [](const Argument& input) { return input.role == Role::Input && input.region.isEmpty(); };
  if (std::ranges::any_of(call.arguments(), isEmptyInput)) return false;
  const bool hasOwnSize = info != nullptr && info->domainDimension != nullptr && info->domainDimension[0] != 0;
  return !leading.region.isEmpty() || hasOwnSize || leading.stream->threads != 0;
}

void requireOneDevice(Call& call, const Argument& argument, const Argument& leading) {
  if (&argument.region.storage->device() != &leading.region.storage->device())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} are on different devices; use assign() to move one",
                  call.nameOf(argument), call.nameOf(leading));
}

}  // namespace

void placeArgument(Call& call, Argument& argument, const Argument& leading) {
  requireOneDevice(call, argument, leading);
  if (argument.region.isEmpty()) call.substituteZero(argument);
  if (argument.role == Role::Scatter ? !argument.region.isUnbroken() : !argument.region.hasSurface())
    call.substituteCopy(argument);
  argument.surface = argument.region.surface();
}

void runMap(Call& call, const brook::ArgumentInfo* info) {
  const Argument* first = call.find(Role::Output);
  if (first == nullptr) first = call.find(Role::Scatter);
  if (first == nullptr || !hasThreads(call, *first, info)) return;
  const Argument& leading = *first;

  const Domain domain = resolveDomain(call, leading, info);
  if (leading.region.storage->device().info().reportsMistakes) noteOddShapes(call, leading, domain);
  for (Argument& argument : call.arguments())
    if (isAddressedByPixel(argument, leading)) matchShape(call, argument, leading);

  WrittenStreams written(call);
  for (Argument& argument : call.arguments()) {
    if (!argument.isStream()) continue;
    if (argument.isRead() && isOverwritten(call, argument) && !settings::permitsAliasing())
      call.substituteCopy(argument);
    placeArgument(call, argument, leading);
    if (argument.isResized && argument.region.shape != leading.region.shape)
      repeatRow(argument.surface, leading.region.shape);
    if (hasSeveralPasses(call) && call.readsOldContents(argument))
      argument.oldContents = call.copyOf(argument.region).surface();
  }
  launch(call, leading, domain);
  written.writeBack(domain);
}

}  // namespace brcc::runtime
