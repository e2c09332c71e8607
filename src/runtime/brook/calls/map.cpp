#include "runtime/brook/calls/map.h"

#include <algorithm>

#include "runtime/brook/calls/launch.h"
#include "runtime/brook/calls/shapes.h"
#include "runtime/brook/calls/technique.h"
#include "runtime/brook/calls/written_streams.h"
#include "runtime/brook/settings.h"
#include "runtime/device/profile.h"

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

void requireOneDevice(Call& call, const Argument& argument, const Argument& leading) {
  if (&argument.region.storage->device() != &leading.region.storage->device())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} are on different devices; use assign() to move one",
                  call.nameOf(argument), call.nameOf(leading));
}

class Map {
public:
  Map(Call& call, const Argument& leading, const Domain& domain)
      : call_(call),
        leading_(leading),
        output_(leading.region),
        domain_(domain),
        isEditable_(canEditShaders(leading.region.storage->device())),
        kept_(isEditable_ && !hasOutputsInUavs(call) ? domain : Domain{{}, output_.shape}) {}

  void run() {
    for (Argument& argument : call_.arguments()) {
      if (!isAddressedByPixel(argument, leading_)) continue;
      matchShape(call_, argument, leading_);
      if (argument.isResized && !isEditable_) substituteResized(call_, argument, output_);
    }
    WrittenStreams written(call_, kept_);
    for (Argument& argument : call_.arguments())
      if (argument.isRead()) keepFromWrites(argument);
    for (Argument& argument : call_.arguments())
      if (argument.isStream()) place(argument);
    launch(call_, leading_, domain_);
    written.writeBack(domain_);
  }

private:
  bool isOwnElementOnly(const Argument& argument) const {
    return isAddressedByPixel(argument, leading_) && !argument.isResized;
  }
  Region reachOf(const Argument& argument) const {
    return isOwnElementOnly(argument) ? argument.partIn(kept_) : argument.region;
  }

  /// Whether the kernel could store to an element of `input` before another thread or pass has read it.
  bool overwrites(const Argument& output, const Argument& input) const {
    if (!output.isWritten() || output.region.storage != input.region.storage) return false;
    if (!reachOf(input).overlaps(reachOf(output))) return false;
    const bool isInStep = input.role == Role::Input && output.role == Role::Output && input.region == output.region;
    return !isInStep || call_.hasSeveralPasses();
  }

  /// Either side may be copied. An output is copied there and back, but no more of it than the domain.
  void keepFromWrites(Argument& input) {
    for (Argument& output : call_.arguments()) {
      if (!overwrites(output, input) || settings::permitsAliasing()) continue;
      if (output.role == Role::Output && 2 * countOf(kept_.size) < countOf(reachOf(input).shape)) {
        profile::tookSlowPath("a stream is both read and written, so the domain is written apart and copied");
        call_.substituteCopy(output, kept_);
      } else {
        profile::tookSlowPath("a stream is both read and written, so it is copied first");
        isOwnElementOnly(input) ? call_.substituteCopy(input, kept_) : call_.substituteCopy(input);
      }
    }
  }

  void place(Argument& argument) {
    const bool isAtPixel = isAddressedByPixel(argument, leading_);
    argument.needsRaster = isEditable_ && isAtPixel &&
                           (argument.isResized || output_.rank() > 2 || argument.region.shape != output_.shape);
    if (argument.needsRaster) {
      requireOneDevice(call_, argument, leading_);
      argument.surface = layoutForRaster();
      argument.surface.storage = argument.region.storage;
    } else {
      placeArgument(call_, argument, leading_);
      if (argument.isResized && argument.region.shape != output_.shape) repeatRow(argument.surface, output_.shape);
    }
    if (argument.role == Role::Output && call_.hasSeveralPasses() && call_.readsOldContents(argument)) {
      profile::tookSlowPath("the kernel has several passes, so an inout stream is copied first");
      argument.oldContents = call_.copyOf(argument.region);
    }
  }

  /// If each row of the stream is one of pixels, only the position's x differs within it.
  Surface layoutForRaster() const {
    Surface layout = output_.surface();
    const device::DeviceInfo& device = output_.storage->device().info();
    const std::uint32_t rows = countOf(output_.shape) / output_.shape[0];
    if (output_.shape[0] <= device.maxWidth && rows <= device.maxHeight) {
      layout.width = output_.shape[0];
      layout.height = rows;
    }
    return layout;
  }

  Call& call_;
  const Argument& leading_;
  const Region output_;  ///< The leading one, before anything stands in for it.
  const Domain& domain_;
  const bool isEditable_;
  const Domain kept_;  ///< What a stand-in holds of a stream that each thread has one element of.
};

}  // namespace

void placeArgument(Call& call, Argument& argument, const Argument& leading) {
  requireOneDevice(call, argument, leading);
  if (argument.region.isEmpty()) call.substituteZero(argument);
  const bool isScatter = argument.role == Role::Scatter;
  const bool hasGaps = isScatter ? !argument.region.isUnbroken() : !argument.region.hasSurface();
  if (hasGaps && !takesStrides(call, argument)) {
    profile::tookSlowPath("a sub-stream has gaps that the shader cannot step over, so it is copied");
    call.substituteCopy(argument);
  }
  argument.surface = isScatter || argument.region.hasSurface() ? argument.region.surface() : argument.region.folded();
}

void runMap(Call& call, const brook::ArgumentInfo* info) {
  const Argument* first = call.find(Role::Output);
  if (first == nullptr) first = call.find(call.descriptor().runsOverInput ? Role::Input : Role::Scatter);
  if (first == nullptr || !hasThreads(call, *first, info)) return;
  const Argument& leading = *first;

  const Domain domain = call.domain = resolveDomain(call, leading, info);
  if (leading.region.storage->device().info().reportsMistakes) noteOddShapes(call, leading, domain);
  call.isDirect = gainsByDirectTechnique(call, leading);
  Map(call, leading, domain).run();
}

}  // namespace brcc::runtime
