#include "runtime/brook/launch.h"

#include <algorithm>

#include "runtime/brook/global_buffer.h"
#include "runtime/brook/source.h"
#include "runtime/device/element.h"

namespace brcc::runtime {
namespace {

using device::ConstantSlot;

[[noreturn]] void failMismatch() { throw Failure(brook::BR_ERROR_KERNEL, "the arguments do not match the descriptor"); }

bool needsShapeBeforeResize(Call& call, const brook::TechniqueData& technique) {
  return std::ranges::any_of(technique.passes.front().constants, [&](const ConstantBinding& binding) {
    if (binding.usage != brook::CONST_SHAPEBEFORERESIZE || binding.argument < 0 ||
        binding.argument >= std::ssize(call.arguments()))
      return false;
    return call.arguments()[binding.argument].isResized;
  });
}

const brook::TechniqueData& chooseTechnique(Call& call, const Argument& leading) {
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

class PassLauncher {
public:
  PassLauncher(Call& call, const Argument& leading, const Domain& domain, const Extent& factor)
      : call_(call), leading_(leading), domain_(domain), factor_(factor), device_(leading.surface.storage->device()) {}

  void run(const brook::PassData& pass) {
    device::Program& program = pass.shader->programOn(device_);
    const std::pmr::vector<device::View> inputs = views(pass.inputs, true), outputs = views(pass.outputs, false);
    const auto constants = constantBuffers(pass);
    std::pmr::vector<ScatterField> scatters(call_.memory());
    for (const FieldBinding& binding : pass.scatters) scatters.push_back({stream(binding).region, binding.field});
    GlobalBuffer global(device_, scatters);

    device::Launch launch{inputs, outputs, global.view(), constants};
    if (pass.isCompute) {
      launch.groups = (countOf(domain_.size) - 1) / pass.shader->threadsPerGroup() + 1;
      track(program.launch(launch));
    } else {
      for (const device::Rectangle& pixels : pixelsOf(domain_, leading_.surface, call_.memory())) {
        launch.pixels = pixels;
        track(program.launch(launch));
      }
    }
    global.writeBack();
  }

private:
  void track(device::Ticket ticket) const {
    if (ticket == 0) return;
    for (const Argument& argument : call_.arguments())
      if (argument.isStream()) argument.surface.storage->track(ticket);
  }

  const Argument& argument(int index) const {
    if (index < 0 || index >= std::ssize(call_.arguments())) failMismatch();
    return call_.arguments()[index];
  }

  const Argument& stream(const FieldBinding& binding) const {
    const Argument& found = argument(binding.argument);
    if (!found.isStream() || binding.field >= found.surface.storage->type().fields.size()) failMismatch();
    return found;
  }

  std::pmr::vector<device::View> views(const std::vector<FieldBinding>& bindings, bool areRead) const {
    std::pmr::vector<device::View> result(call_.memory());
    result.reserve(bindings.size());
    for (const FieldBinding& binding : bindings) {
      const Argument& bound = stream(binding);
      result.push_back((areRead && bound.oldContents ? *bound.oldContents : bound.surface).view(binding.field));
    }
    return result;
  }

  std::span<ConstantSlot> allocateSlots(std::size_t count) const {
    return {std::pmr::polymorphic_allocator<ConstantSlot>(call_.memory()).allocate(count), count};
  }

  std::span<const ConstantSlot> slotsOf(const ConstImpl& array) const {
    const device::Format format = formatOf(array.format);
    if (format.bytes() == sizeof(ConstantSlot)) return {static_cast<const ConstantSlot*>(array.data), array.count};
    const std::span<ConstantSlot> slots = allocateSlots(array.count);
    for (std::size_t i = 0; i < slots.size(); ++i)
      slots[i] = device::loadElement(static_cast<const std::byte*>(array.data) + i * format.bytes(), format);
    return slots;
  }

  ConstantSlot valueOf(const ConstantBinding& binding, const brook::PassData& pass) const {
    const Argument& from = argument(binding.argument);
    const Surface& surface = from.surface;
    switch (binding.usage) {
      case brook::CONST_STREAMSHAPE: return surface.shape;
      case brook::CONST_BUFFERSHAPE: return {surface.width, surface.height, 1, 1};
      case brook::CONST_BUFFERPITCH: return {surface.shape[0], 0, 0, 0};
      case brook::CONST_REDUCTIONFACTOR: return factor_;
      case brook::CONST_SHAPEBEFORERESIZE: return from.shapeBeforeResizing();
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
    for (const int index : pass.constantArrays) {
      if (argument(index).role != Role::ConstantArray) failMismatch();
      buffers.push_back(slotsOf(argument(index).array));
    }
    if (pass.constants.empty()) return buffers;
    const std::span<ConstantSlot> slots = allocateSlots(pass.constants.size());
    for (std::size_t i = 0; i < slots.size(); ++i) slots[i] = valueOf(pass.constants[i], pass);
    buffers.emplace_back(slots);
    return buffers;
  }

  Call& call_;
  const Argument& leading_;
  const Domain& domain_;
  const Extent& factor_;
  device::Device& device_;
};

}  // namespace

void launch(Call& call, const Argument& leading, const Domain& domain, const Extent& factor) {
  if (leading.surface.storage->device().info().engine == std::string_view("source"))
    return launchSource(call, domain, factor);
  PassLauncher launcher(call, leading, domain, factor);
  for (const brook::PassData& pass : chooseTechnique(call, leading).passes)
    if (pass.countsPushes == call.isCountingPushes) launcher.run(pass);
}

}  // namespace brcc::runtime
