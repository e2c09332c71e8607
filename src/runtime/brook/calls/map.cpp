#include "runtime/brook/calls/map.h"

#include <algorithm>

#include "runtime/brook/calls/domain.h"
#include "runtime/brook/calls/shapes.h"
#include "runtime/brook/calls/tiles.h"
#include "runtime/brook/calls/written_streams.h"
#include "runtime/brook/settings.h"

namespace brcc::runtime {
namespace {

/// An empty scatter still has threads if the program asks for them. An empty input has nothing to scatter.
bool hasThreads(Call& call, const Argument& leading, const brook::ArgumentInfo* info) {
  if (leading.role == Role::Output) return !leading.region.isEmpty();
  const auto isEmptyInput = [](const Argument& input) { return input.role == Role::Input && input.region.isEmpty(); };
  if (std::ranges::any_of(call.arguments(), isEmptyInput)) return false;
  const bool hasOwnSize = info != nullptr && info->domainDimension != nullptr && info->domainDimension[0] != 0;
  return !leading.region.isEmpty() || hasOwnSize || leading.stream->threads != 0;
}

void requireExactPositions(Call& call, const Box& domain) {
  constexpr std::uint32_t mostExact = 1 << 24;
  std::uint32_t longest = std::ranges::max(sum(domain.offset, domain.size));
  for (const Argument& argument : call.arguments())
    if (argument.isResized) longest = std::max(longest, std::ranges::max(argument.shapeBeforeResizing()));
  if (longest <= mostExact) return;
  throw Failure(brook::BR_ERROR_NOT_SUPPORTED,
                "the kernel computes indices from the floats of indexof, which are exact only up to {}, but a stream "
                "has a side of {}; use instance(), which gives ints",
                mostExact, longest);
}

class Map {
public:
  Map(Call& call, const Dispatch& dispatch)
      : call_(call),
        dispatch_(dispatch),
        leading_(dispatch.leading),
        output_(leading_.region),
        hasSeveralPasses_(dispatch.technique == nullptr &&
                          std::ranges::count(call.descriptor().passes(), dispatch.tallies, &brook::PassData::tallies) >
                              1) {}

  void run() {
    for (Argument& argument : call_.arguments())
      if (isAddressedByPixel(argument, leading_)) matchShape(call_, argument, leading_);
    if (call_.descriptor().indexesByFloats) requireExactPositions(call_, dispatch_.domain);
    WrittenStreams written(call_, dispatch_);
    for (Argument& argument : call_.arguments())
      if (argument.isStream() && !argument.region.storage->isOnDevice()) substituteCopy(argument);
    for (Argument& argument : call_.arguments())
      if (argument.isRead()) keepFromWrites(argument);
    for (Argument& argument : call_.arguments()) {
      if (argument.isResized) resize(call_, argument, output_, dispatch_.technique != nullptr);
      if (!hasSeveralPasses_ || !call_.readsOldContents(argument)) continue;
      call_.tookSlowPath(argument, "is copied first, since the kernel has several passes");
      argument.oldContents = call_.copyOf(argument.region);
    }
    launch(call_, accumulatingInTiles(call_, dispatch_).value_or(dispatch_));
    written.writeBack();
  }

private:
  bool isOwnElementOnly(const Argument& argument) const {
    return isAddressedByPixel(argument, leading_) && !argument.isResized;
  }
  Region reachOf(const Argument& argument) const {
    return isOwnElementOnly(argument) ? argument.partIn(dispatch_.domain) : argument.region;
  }
  void substituteCopy(Argument& argument) {
    isOwnElementOnly(argument) ? call_.substituteCopy(argument, dispatch_.domain, dispatch_.technique == nullptr)
                               : call_.substituteCopy(argument);
  }

  /// Whether the kernel could store to an element of `input` before another thread or pass has read it.
  bool overwrites(const Argument& output, const Argument& input) const {
    if (!output.isWritten() || !output.region.storage->mayShareMemoryWith(*input.region.storage)) return false;
    if (!reachOf(input).overlaps(reachOf(output))) return false;
    const bool isInStep =
        input.role == Role::Input && output.role == Role::Output && input.region.coincidesWith(output.region);
    return !isInStep || hasSeveralPasses_;
  }

  /// Either side may be copied. An output is copied there and back, but no more of it than the domain.
  void keepFromWrites(Argument& input) {
    for (Argument& output : call_.arguments()) {
      if (!overwrites(output, input) || settings::permitsAliasing()) continue;
      const bool copiesOutput =
          output.role == Role::Output && 2 * countOf(dispatch_.domain.size) < countOf(reachOf(input).shape);
      call_.tookSlowPath(input, copiesOutput ? "is both read and written, so the domain is written apart and copied"
                                             : "is both read and written, so it is copied first");
      substituteCopy(copiesOutput ? output : input);
    }
  }

  Call& call_;
  const Dispatch& dispatch_;
  const Argument& leading_;
  const Region output_;  ///< The leading one, before anything stands in for it.
  const bool hasSeveralPasses_;
};

}  // namespace

Box runMap(Call& call, const brook::ArgumentInfo* info, bool tallies) {
  const Argument* leading = call.find(Role::Output);
  if (leading == nullptr) leading = call.find(call.descriptor().runsOverInput ? Role::Input : Role::Scatter);
  if (leading == nullptr || !hasThreads(call, *leading, info)) return {};
  const Box domain = resolveDomain(call, *leading, info);
  if (leading->region.device().info().reportsMistakes) noteOddShapes(call, *leading, domain);
  Map(call, {call.code, generalTechniqueFor(call, call.code, *leading), *leading, domain, tallies}).run();
  return domain;
}

}  // namespace brcc::runtime
