#include "runtime/brook/calls/launch.h"

#include <algorithm>

#include "runtime/brook/calls/constant_arrays.h"
#include "runtime/brook/calls/global_buffer.h"
#include "runtime/brook/calls/source.h"
#include "runtime/brook/calls/surfaces.h"
#include "runtime/brook/calls/variation.h"

namespace brcc::runtime {
namespace {

using device::ConstantSlot;
using signature::Usage;
using Views = std::pmr::vector<device::View>;

/// As the kernel declares the scatter; 0 for any other argument.
unsigned declaredRankOf(Call& call, const brook::TechniqueData& technique, const Argument& argument) {
  for (const UavBinding& uav : technique.passes.back().uavs)
    if (&call.argumentAt(uav.argument) == &argument) return uav.rank;
  return 0;
}

/// A UAV has whole elements, and no negative index. An index of lower rank than the stream's runs on through its rows.
bool canBind(Call& call, const Dispatch& dispatch, const Argument& argument) {
  const Region& region = argument.region;
  if (dispatch.technique == nullptr) return argument.role == Role::Scatter ? region.isDense() : hasSurface(region);
  if (argument.role != Role::Scatter || !region.storage->isOnDevice()) return region.storage->isOnDevice();
  return region.storage->isPlanar() && Span(region.shape, region.strides).before == 0 &&
         (declaredRankOf(call, *dispatch.technique, argument) >= region.rank || region.isUnbroken());
}

void place(Call& call, const Dispatch& dispatch, Argument& argument) {
  if (&argument.region.device() != &dispatch.leading.region.device())
    throw Failure(brook::BR_ERROR_INVALID_PARAMATER, "{} and {} are on different devices; use assign() to move one",
                  call.nameOf(argument), call.nameOf(dispatch.leading));
  if (argument.region.isEmpty()) call.substituteZero(argument);
  if (Region& region = argument.region;
      dispatch.technique == nullptr &&
      std::ranges::count(call.descriptor().planeGathers, &argument - call.arguments().data()) != 0) {
    region.shape[2] = region.shape[3] = 1;
    region.rank = 2;
  }
  if (canBind(call, dispatch, argument)) return;
  if (argument.region.storage->isOnDevice())
    call.tookSlowPath(argument, "has gaps that the shader cannot step over, so it is copied");
  call.substituteCopy(argument);
}

class Launcher {
public:
  Launcher(Call& call, const Dispatch& dispatch, const brook::TechniqueData& technique, const brook::PassData& pass)
      : call_(call), d_(dispatch), technique_(technique), pass_(pass), variation_(pass, call.memory()) {}

  void run() {
    device::Device& device = d_.leading.region.device();
    const Views inputs = viewsOf(pass_.inputs, true), outputs = viewsOf(pass_.outputs, false), uavs = uavViews();
    std::pmr::vector<std::span<const ConstantSlot>> constants(call_.memory());
    for (const int index : pass_.constantArrays) constants.push_back(slotsOf(call_.arrayAt(index), constants.size()));
    const std::pmr::vector<ConstantSlot> slots = constantSlots();
    constants.emplace_back(slots);
    device::Program& program = variation_.shader().programOn(device);

    std::pmr::vector<ScatterField> scatters(call_.memory());
    for (const FieldBinding& binding : pass_.scatters)
      scatters.push_back({call_.streamFor(binding).region, binding.field});
    GlobalBuffer global(device, scatters);

    device::Launch launch{
        .inputs = inputs, .outputs = outputs, .global = global.view(), .constants = constants, .uavs = uavs};
    if (pass_.isCompute) {
      launch.groups = groupCount();
      track(call_.arguments(), program.launch(launch));
    } else {
      launch.foldedInputs = foldedInputs();
      for (const Box& box : isGeneral() ? std::pmr::vector<Box>({d_.domain}, call_.memory())
                                        : pixelsOf(d_.domain, d_.leading.region, call_.memory())) {
        launch.threads = box;
        track(call_.arguments(), program.launch(launch));
      }
    }
    global.writeBack();
    if (!isGeneral() || !scatters.empty()) call_.launches.reset();
    if (call_.launches) keep(program, launch);
  }

private:
  bool isGeneral() const { return d_.technique != nullptr; }

  std::uint32_t groupCount() const {
    if (technique_.roundLength != 0) return (d_.control[0] - 1) / d_.control[1] + 1;
    if (pass_.groupBox) return countOf(boxesOver(d_.domain.size, *pass_.groupBox));
    return (countOf(d_.domain.size) - 1) / pass_.shader->threadsPerGroup() + 1;
  }

  /// Only our own shaders are known to read each element once.
  std::uint64_t foldedInputs() const {
    std::uint64_t folded = 0;
    for (std::size_t i = 0; d_.leading.role >= Role::Reduce && !d_.code.descriptor->isFromAmd() &&
                            i < std::min<std::size_t>(pass_.inputs.size(), 64);
         ++i)
      folded |= std::uint64_t{call_.streamFor(pass_.inputs[i]).role == Role::Input} << i;
    return folded;
  }

  void keep(device::Program& program, const device::Launch& launch) const {
    const auto copyOf = [](auto span) { return std::vector(span.begin(), span.end()); };
    std::vector<unsigned> slotsOfArguments;
    for (unsigned slot = 0; slot < pass_.constants.size(); ++slot)
      if (isArgumentsValue(pass_.constants[slot])) slotsOfArguments.push_back(slot);
    call_.launches->push_back({&pass_, &program, copyOf(launch.inputs), copyOf(launch.outputs), copyOf(launch.uavs),
                               copyOf(launch.constants.back()), std::move(slotsOfArguments), d_.domain, launch.threads,
                               launch.groups});
  }

  Views viewsOf(const std::vector<FieldBinding>& bindings, bool areRead) const {
    Views views(call_.memory());
    views.reserve(bindings.size());
    for (const FieldBinding& binding : bindings) {
      const Argument& bound = call_.streamFor(binding);
      const Region& region = areRead && bound.oldContents ? *bound.oldContents : bound.region;
      device::View& view =
          views.emplace_back(isGeneral() ? region.view(binding.field) : surfaceOf(region, binding.field));
      view.first -= static_cast<std::int32_t>(offsetOf(bound.origin, view.strides));
      view.size = sum(view.size, bound.origin);
    }
    return views;
  }

  /// Each is one row, with all from the first element to the last.
  Views uavViews() const {
    Views views(call_.memory());
    views.reserve(pass_.uavs.size());
    for (const UavBinding& binding : pass_.uavs) {
      device::View view = call_.streamFor(binding).region.view(binding.field);
      const std::uint32_t length = (view.last() + 1) * binding.parts;
      view.format.lanes /= binding.parts;
      views.push_back(device::View::rectangle(view.buffer, view.byteOffset, length, 1, length, view.format));
    }
    return views;
  }

  std::pmr::vector<ConstantSlot> constantSlots() {
    std::pmr::vector<ConstantSlot> slots(call_.memory());
    slots.reserve(pass_.constants.size());
    for (const ConstantBinding& binding : pass_.constants) {
      const ConstantSlot value = valueOf(binding);
      const bool isUsual = (binding.usage == Usage::Strides && value[0] == 1) ||
                           (binding.usage == Usage::SizeBeforeResizing && value[0] == 0);
      const unsigned fixed = isControl(binding.usage) ? d_.fixedControl : isGeneral() && isUsual ? 1 : 0;
      for (unsigned lane = 0; fixed >> lane != 0; ++lane)
        if ((fixed >> lane & 1) != 0) variation_.fix(slots.size(), lane, value[lane]);
      slots.push_back(value);
    }
    const Extent threads = d_.leading.wholeShape();
    for (int number = 0; const Argument& input : call_.arguments()) {
      for (unsigned axis = 0; input.isResized && axis < maxRank; ++axis)
        if (input.region.shape[axis] != threads[axis])
          slots.push_back(variation_.resize(number, axis, input.region.shape[axis], threads[axis], slots.size()));
      ++number;
    }
    return slots;
  }

  static bool isControl(Usage usage) {
    return usage == Usage::ReductionFactor || usage == Usage::Fold || usage == Usage::Tiles;
  }

  /// In a general shader, a scatter has the rank that the kernel declares.
  Region regionOf(const Argument& argument) const {
    const unsigned rank =
        isGeneral() && argument.role == Role::Scatter ? declaredRankOf(call_, technique_, argument) : maxRank;
    Extent shape = argument.region.shape;
    for (unsigned axis = rank; axis < argument.region.rank && rank != 0; ++axis)
      shape[rank - 1] *= std::exchange(shape[axis], 1);
    return shape != argument.region.shape ? argument.region.reshaped(rank, shape) : argument.region;
  }

  /// The stub knows nothing of execDomain(), so the resolved domain replaces the last two constants that it pushed.
  bool isArgumentsValue(const ConstantBinding& binding) const {
    const bool isPushed =
        binding.usage == Usage::Value || binding.usage == Usage::DomainOffset || binding.usage == Usage::DomainSize;
    return isPushed && !(pass_.hasExactDomain && binding.argument + 2 >= std::ssize(call_.arguments()));
  }

  ConstantSlot valueOf(const ConstantBinding& binding) const {
    const Argument& from = call_.argumentAt(binding.argument);
    switch (binding.usage) {
      case Usage::Value: break;
      case Usage::StreamShape: return from.role == Role::Scatter ? regionOf(from).shape : from.wholeShape();
      case Usage::BufferShape: return from.isStream() ? surfaceOf(from.region, 0).size : unitShape;
      case Usage::Pitch: return {from.region.shape[0], 0, 0, 0};
      case Usage::SizeBeforeResizing: return isGeneral() && !from.isResized ? Extent() : from.shapeBeforeResizing();
      case Usage::Strides:
        return std::bit_cast<ConstantSlot>(from.isWritten() ? regionOf(from).strides : stridesOf(from.region.shape));
      case Usage::ReductionFactor:
      case Usage::Fold:
      case Usage::Tiles: return d_.control;
      case Usage::DomainOffset:
      case Usage::DomainSize: break;
    }
    if (isArgumentsValue(binding)) return from.value;
    return &from == &call_.arguments().back() ? d_.domain.size : d_.domain.offset;
  }

  Call& call_;
  const Dispatch& d_;
  const brook::TechniqueData& technique_;
  const brook::PassData& pass_;
  Variation variation_;
};

}  // namespace

const brook::TechniqueData* generalTechniqueFor(Call& call, const KernelCode& code, const Argument& leading) {
  const std::optional<brook::TechniqueData>& general = code.descriptor->general;
  if (!general || !leading.region.device().info().runsGeneralShaders()) return nullptr;
  const auto suits = [&](const UavBinding& uav) {
    const Argument& scatter = call.streamFor(uav);
    const Region& region = scatter.region;
    // The threads would be numbered as a translated shader's pixels are.
    if (&scatter == &leading && region.rank > std::max(uav.rank, 2U)) return false;
    // Stanford's API lets a stream have other components than the kernel declares.
    if (uav.parts == 1) return true;
    const Field& field = region.type().fields[uav.field];
    return (field.width() == uav.parts || field.format.lanes == uav.parts) &&
           std::cmp_less_equal(Span(region.shape, region.strides).length() * uav.parts, maxElements);
  };
  return std::ranges::all_of(general->passes.back().uavs, suits) ? &*general : nullptr;
}

void launch(Call& call, const Dispatch& dispatch) {
  for (Argument& argument : call.arguments())
    if (argument.isStream()) place(call, dispatch, argument);
  if (!dispatch.leading.region.device().info().runsShaders) return launchSource(call, dispatch);
  const brook::TechniqueData& technique =
      dispatch.technique != nullptr ? *dispatch.technique
                                    : chooseRadeonsTechnique(call, *dispatch.code.descriptor, dispatch.leading);
  for (const brook::PassData& pass : technique.passes)
    if (pass.tallies == dispatch.tallies) Launcher(call, dispatch, technique, pass).run();
}

void track(std::span<const Argument> arguments, device::Ticket ticket) {
  if (ticket == 0) return;
  for (const Argument& argument : arguments)
    if (argument.isStream()) argument.region.storage->track(ticket);
}

}  // namespace brcc::runtime
