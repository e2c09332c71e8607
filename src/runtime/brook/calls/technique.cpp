#include "runtime/brook/calls/technique.h"

#include <algorithm>

#include "runtime/brook/calls/shapes.h"

namespace brcc::runtime {
namespace {

bool needsShapeBeforeResize(Call& call, const brook::TechniqueData& technique) {
  return std::ranges::any_of(technique.passes.front().constants, [&](const ConstantBinding& binding) {
    if (binding.usage != brook::CONST_SHAPEBEFORERESIZE || binding.argument < 0 ||
        binding.argument >= std::ssize(call.arguments()))
      return false;
    return call.arguments()[binding.argument].isResized;
  });
}

const brook::TechniqueData& chooseRadeonsTechnique(Call& call, const Argument& leading) {
  const brook::KernelDescData& descriptor = call.descriptor();
  if (!descriptor.plain) {
    if (!descriptor.translated) throw Failure(brook::BR_ERROR_KERNEL, "the stub has no IL");
    return *descriptor.translated;
  }
  const brook::PassData& pass = descriptor.plain->passes.front();
  if (pass.isCompute && !pass.hasExactDomain) {
    if (descriptor.translated) return *descriptor.translated;
    throw Failure(brook::BR_ERROR_KERNEL, "a compute kernel from brcc 1.4.1 cannot be compiled with -r");
  }
  for (const Argument& argument : call.arguments()) {
    if (!argument.surface.isTranslated) continue;
    if (descriptor.translated) return *descriptor.translated;
    // g[] is linear anyway; only pixels need decoding.
    if (argument.role == Role::Scatter && (pass.isCompute || &argument != &leading)) continue;
    throw Failure(brook::BR_ERROR_KERNEL, "{}, of size {}, needs address translation; compile the kernel without -r",
                  call.nameOf(argument), argument.region.shapeText());
  }
  return descriptor.translated && needsShapeBeforeResize(call, *descriptor.translated) ? *descriptor.translated
                                                                                       : *descriptor.plain;
}

/// Stanford's API lets a stream have other components than the kernel declares.
bool canBind(Call& call, const UavBinding& uav) {
  if (uav.parts == 1) return true;
  const Region& region = call.streamFor(uav).region;
  return region.storage->type().fields[uav.field].width() == uav.parts &&
         countOf(region.storage->shape()) * uav.parts <= maxElements;
}

bool hasGaps(const Argument& argument, const Argument& leading) {
  if (!argument.isStream() || isAddressedByPixel(argument, leading)) return false;
  return argument.role == Role::Scatter ? !argument.region.isUnbroken() : !argument.region.hasSurface();
}

}  // namespace

bool runsAsSource(const device::Device& device) { return !device.info().runsShaders; }

bool canEditShaders(const device::Device& device) { return !device.info().hasRadeonLimits && !runsAsSource(device); }

bool gainsByDirectTechnique(Call& call, const Argument& leading) {
  const brook::KernelDescData& descriptor = call.descriptor();
  const device::Device& device = leading.region.storage->device();
  if (!descriptor.direct || runsAsSource(device)) return false;
  if (!descriptor.plain && !descriptor.translated) return true;
  if (device.info().hasRadeonLimits) return false;
  for (const brook::PassData& pass : descriptor.direct->passes)
    if (!std::ranges::all_of(pass.uavs, [&](const UavBinding& uav) { return canBind(call, uav); })) return false;
  const std::span<const brook::PassData> passes = descriptor.passes();
  return passes.size() > descriptor.direct->passes.size() || passes.back().scatters.size() > 1 ||
         std::ranges::any_of(call.arguments(), [&](const Argument& argument) { return hasGaps(argument, leading); });
}

bool takesStrides(Call& call, const Argument& argument) {
  if (!call.isDirect || argument.role == Role::Output) return false;
  if (argument.role == Role::Input) return call.find(Role::Output) == nullptr;
  // An index of lower rank than the stream's runs on through its rows.
  return std::ranges::none_of(call.descriptor().direct->passes.back().uavs, [&](const UavBinding& uav) {
    return &call.streamFor(uav) == &argument && uav.rank != argument.region.rank();
  });
}

bool hasOutputsInUavs(const Call& call) {
  return call.isDirect && std::ranges::any_of(call.descriptor().direct->passes, [](const brook::PassData& pass) {
           return std::ranges::count(pass.uavs, 0, &UavBinding::rank) != 0;
         });
}

const brook::TechniqueData& chooseTechnique(Call& call, const Argument& leading) {
  if (!call.isDirect) return chooseRadeonsTechnique(call, leading);
  // What a Radeon's shaders refuse is refused on every device.
  if (call.descriptor().plain) chooseRadeonsTechnique(call, leading);
  return *call.descriptor().direct;
}

}  // namespace brcc::runtime
