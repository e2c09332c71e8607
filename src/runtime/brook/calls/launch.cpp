#include "runtime/brook/calls/launch.h"

#include <algorithm>
#include <bit>
#include <bitset>

#include "runtime/brook/calls/constant_arrays.h"
#include "runtime/brook/calls/global_buffer.h"
#include "runtime/brook/calls/raster.h"
#include "runtime/brook/calls/source.h"
#include "runtime/brook/calls/technique.h"
#include "runtime/brook/calls/tiles.h"

namespace brcc::runtime {
namespace {

using device::ConstantSlot;
using Views = std::pmr::vector<device::View>;

bool usesPosition(Call& call, const Argument& leading, const brook::TechniqueData& technique) {
  if (leading.role != Role::Output) return true;
  return std::ranges::any_of(technique.passes, [&](const brook::PassData& pass) {
    return pass.shader->usesPosition([&](std::uint32_t resource) {
      return resource < pass.inputs.size() && call.streamFor(pass.inputs[resource]).role != Role::Gather;
    });
  });
}

bool wantsRaster(Call& call, const Argument& leading, const Domain& domain, const brook::TechniqueData& technique) {
  constexpr std::uint32_t longRow = 1024;
  if (technique.passes.front().isCompute) return false;
  if (std::ranges::any_of(call.arguments(), &Argument::needsRaster)) return true;
  const bool hasRows = countOf(domain.size) != domain.size[0];
  if (!hasRows || !isInside(domain, leading.surface.shape)) return false;
  if (leading.region.rank() > 2) return true;
  return domain.size[0] < longRow &&
         Raster::lengthensRows(call, leading, domain, usesPosition(call, leading, technique));
}

/// A translated shader divides an index by the width, which engines undo if that is a power of two.
void widenSingleRows(Call& call, const Argument& leading) {
  for (Argument& argument : call.arguments()) {
    Surface& surface = argument.surface;
    const bool isIndexed =
        argument.role == Role::Gather || (argument.role == Role::Input && leading.role != Role::Output);
    if (!isIndexed || surface.isTranslated || surface.height != 1) continue;
    surface.width = surface.pitch = std::bit_ceil(std::max(surface.shape[0], 2U));
    surface.missing = surface.width - surface.shape[0];
  }
}

void requireExactPositions(Call& call, const Domain& domain) {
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

class Launcher {
public:
  Launcher(Call& call, const Argument& leading, const Domain& domain, const Extent& factor, const Raster* raster,
           const ShaderEdit& edit)
      : call_(call),
        leading_(leading),
        domain_(domain),
        factor_(factor),
        raster_(raster),
        edit_(edit),
        device_(leading.surface.storage->device()) {}

  void run(const brook::TechniqueData& technique) {
    for (const brook::PassData& pass : technique.passes)
      if (pass.tallies == call_.isTallying) run(technique, pass);
  }

private:
  std::uint32_t groupsOf(const brook::PassData& pass) const {
    if (pass.groupBox) return countOf(boxesOver(domain_.size, *pass.groupBox));
    return (countOf(domain_.size) - 1) / pass.shader->threadsPerGroup() + 1;
  }

  void run(const brook::TechniqueData& technique, const brook::PassData& pass) {
    device::Program& program = edit_.shaderFor(pass).programOn(device_);
    const Views inputs = inputsOf(pass);
    Views uavs = uavsOf(pass);
    const Views outputs = outputsOf(pass, uavs);
    const auto constants = constantBuffers(pass);
    std::pmr::vector<ScatterField> scatters(call_.memory());
    for (const FieldBinding& binding : pass.scatters)
      scatters.push_back({call_.streamFor(binding).region, binding.field});
    GlobalBuffer global(device_, scatters);

    device::Launch launch{inputs, outputs, global.view(), constants};
    launch.uavs = uavs;
    if (pass.isCompute) {
      launch.groups = technique.roundLength != 0 ? (factor_[0] - 1) / factor_[1] + 1 : groupsOf(pass);
      track(program.launch(launch));
    } else {
      launch.foldedInputs = foldedInputsOf(pass);
      const auto pixels = raster_ != nullptr ? raster_->pixels() : pixelsOf(domain_, leading_.surface, call_.memory());
      track(program.launchEach(launch, pixels));
    }
    global.writeBack();
  }

  /// Only a shader whose stub knows its order is known to sample each element once.
  std::uint64_t foldedInputsOf(const brook::PassData& pass) const {
    if (call_.type != brook::KERNEL_REDUCE || call_.descriptor().order == Order::Unknown) return 0;
    std::bitset<64> folded;
    for (std::size_t i = 0; i < std::min(pass.inputs.size(), folded.size()); ++i)
      folded[i] = call_.streamFor(pass.inputs[i]).role == Role::Input;
    return folded.to_ullong();
  }

  void track(device::Ticket ticket) const {
    if (ticket == 0) return;
    for (const Argument& argument : call_.arguments())
      if (argument.isStream()) argument.surface.storage->track(ticket);
  }

  const Surface* placementOf(const FieldBinding& binding, bool isRead) const {
    return raster_ != nullptr ? raster_->placementOf(binding.argument, isRead) : nullptr;
  }

  Views inputsOf(const brook::PassData& pass) const {
    Views views(call_.memory());
    views.reserve(pass.inputs.size());
    for (const FieldBinding& binding : pass.inputs) {
      const Argument& bound = call_.streamFor(binding);
      if (const Surface* placement = placementOf(binding, true)) {
        views.push_back(placement->view(binding.field));
      } else {
        views.push_back((bound.oldContents ? bound.oldContents->surface() : bound.surface).view(binding.field));
      }
    }
    return views;
  }

  /// Those that the edit indexes join the UAVs.
  Views outputsOf(const brook::PassData& pass, Views& uavs) const {
    Views views(pass.outputs.size(), call_.memory());
    for (std::size_t i = 0; i < views.size(); ++i) {
      const FieldBinding& binding = pass.outputs[i];
      const Argument& bound = call_.streamFor(binding);
      const Surface* placement = placementOf(binding, false);
      const bool isUav = edit_.redirectsOutput(binding.argument);
      if (isUav) uavs.resize(pass.uavs.size() + i + 1);
      (isUav ? uavs.back() : views[i]) = (placement != nullptr ? *placement : bound.surface).view(binding.field);
      if (edit_.carries()) uavs.push_back(bound.surface.storage->whole().asOneRow().view(binding.field));
    }
    return views;
  }

  Views uavsOf(const brook::PassData& pass) const {
    Views views(call_.memory());
    views.reserve(pass.uavs.size());
    for (const UavBinding& binding : pass.uavs) {
      device::View& view = views.emplace_back(call_.streamFor(binding).region.asOneRow().view(binding.field));
      view.format.lanes /= binding.parts;
      view.pitch = view.width *= binding.parts;
    }
    return views;
  }

  ConstantSlot valueOf(const ConstantBinding& binding, const brook::PassData& pass) const {
    const Argument& from = call_.argumentAt(binding.argument);
    const Surface& surface = from.surface;
    switch (binding.usage) {
      case brook::CONST_STREAMSHAPE: return surface.shape;
      case brook::CONST_BUFFERSHAPE: return {surface.width, surface.height, 1, 1};
      case brook::CONST_BUFFERPITCH: return {surface.shape[0], 0, 0, 0};
      case brook::CONST_REDUCTIONFACTOR: return factor_;
      case brook::CONST_SHAPEBEFORERESIZE: return from.shapeBeforeResizing();
      case brook::CONST_STRIDES:
        return stridesOf(from.isWritten() || surface.isTranslated ? surface.storage->shape() : surface.shape);
      case brook::CONST_USER_PARAM: break;
    }
    // The stub knows nothing of execDomain(), so the resolved domain replaces what it pushed.
    const std::ptrdiff_t fromEnd = std::ssize(call_.arguments()) - binding.argument;
    if (pass.hasExactDomain && fromEnd <= 2) return fromEnd == 2 ? domain_.offset : domain_.size;
    return from.value;
  }

  std::pmr::vector<std::span<const ConstantSlot>> constantBuffers(const brook::PassData& pass) const {
    std::pmr::vector<std::span<const ConstantSlot>> buffers(call_.memory());
    buffers.reserve(pass.constantArrays.size() + 1);
    for (const int index : pass.constantArrays) buffers.push_back(slotsOf(call_.arrayAt(index), buffers.size()));
    const std::size_t count = pass.constants.size() + edit_.constants().size();
    if (count == 0) return buffers;
    ConstantSlot* next = std::pmr::polymorphic_allocator<ConstantSlot>(call_.memory()).allocate(count);
    buffers.emplace_back(next, count);
    for (const ConstantBinding& binding : pass.constants) *next++ = valueOf(binding, pass);
    for (const std::uint32_t value : edit_.constants()) *next++ = {value};
    return buffers;
  }

  Call& call_;
  const Argument& leading_;
  const Domain& domain_;
  const Extent& factor_;
  const Raster* raster_;
  const ShaderEdit& edit_;
  device::Device& device_;
};

}  // namespace

void launch(Call& call, const Argument& leading, const Domain& domain) {
  const device::Device& device = leading.surface.storage->device();
  if (call.descriptor().indexesByFloats) requireExactPositions(call, domain);
  if (runsAsSource(device)) return launchSource(call, domain, unitShape);
  if (const brook::TechniqueData* tiled = accumulatingTechniqueFor(call, leading, domain))
    return launchTiles(call, leading, *tiled, domain,
                       tileLengthFor(TileWork::Accumulation, *tiled, device, countOf(domain.size)));
  const brook::TechniqueData& technique = chooseTechnique(call, leading);
  if (!device.info().hasRadeonLimits) {
    if (technique.isTranslated || technique.isDirect) widenSingleRows(call, leading);
    if (wantsRaster(call, leading, domain, technique)) {
      const Raster raster(call, leading, domain, usesPosition(call, leading, technique));
      return Launcher(call, leading, domain, unitShape, &raster, raster.edit()).run(technique);
    }
  }
  const ShaderEdit none(call.memory());
  Launcher(call, leading, domain, unitShape, nullptr, none).run(technique);
}

void launchFold(Call& call, const Argument& output, const Extent& threads, const Extent& factor,
                const ShaderEdit& edit) {
  const Domain domain{{}, threads};
  if (runsAsSource(output.surface.storage->device())) return launchSource(call, domain, factor);
  Launcher(call, output, domain, factor, nullptr, edit).run(chooseTechnique(call, output));
}

void launchTiles(Call& call, const Argument& leading, const brook::TechniqueData& technique, const Domain& domain,
                 std::uint32_t tileLength) {
  const std::uint32_t count = countOf(domain.size);
  const Extent control{count, tileLength, call.scan && call.scan->first != nullptr, 0};
  const ShaderEdit none(call.memory());
  widenSingleRows(call, leading);
  Launcher(call, leading, domain, control, nullptr, none).run(technique);
}

}  // namespace brcc::runtime
