#include "runtime/lift/specialisation.h"

#include <fmt/format.h>

#include <limits>
#include <set>

namespace brcc::lift {
namespace {

/// Engines load whole vectors for a stride of up to this many channels, and pick them apart.
constexpr std::int32_t longestLiteralStride = 8;

Binding bindingOf(device::Format format) {
  Binding binding;
  binding.channel = format.channel;
  binding.lastLane = format.lanes - 1;
  return binding;
}

Binding bindingOf(const device::View& view, const OrderedLaunch& launch) {
  Binding binding = bindingOf(view.format);
  const std::int32_t inner = view.strides[launch.axes[0]];
  binding.countsChannels = view.countsChannels;
  binding.hasFirst = view.first != 0;
  binding.hasUnitRows = view.strides[0] == 1;
  binding.innerStride = inner >= 0 && inner <= longestLiteralStride ? inner : Binding::anyStride;
  if (launch.shortRow != 0 && inner == 1 && view.strides[1] == launch.shortRow)
    binding.innerStride = Binding::joinedRows;
  return binding;
}

/// The last row does not count if the launch reaches the part that it lacks.
unsigned axesCoveredBy(const device::View& view, const Box& threads) {
  unsigned axes = 0;
  for (unsigned axis = 0; axis < maxRank; ++axis) axes |= threads.end(axis) <= view.size[axis] ? 1U << axis : 0;
  const bool reachesMissing =
      view.missing != 0 && threads.end(1) == view.height() && threads.end(0) > view.width() - view.missing;
  return reachesMissing ? axes & ~2U : axes;
}

const device::View& boundView(const Shader& shader, std::span<const device::View> views, std::uint32_t number,
                              char prefix) {
  if (number >= views.size() || views[number].buffer == nullptr || countOf(views[number].size) == 0)
    throw device::Error(fmt::format("nothing is bound to {}{}", prefix, number));
  const device::View& view = views[number];
  if (std::ranges::max(view.size) > shader.largestSide || view.last() + view.missing > maxElements)
    throw device::Error(
        fmt::format("{}{} is too large: {} x {} elements", prefix, number, view.width(), view.height()));
  return view;
}

void checkSize(const Shader& shader, const device::Launch& launch) {
  const std::uint32_t side = shader.largestSide;
  if (shader.isCompute() ? launch.groups > maxElements / shader.groupSize + 1
                         : !launch.threads.isInside({side, side, side, side}))
    throw device::Error("the execution domain is too large");
  if (shader.usesGlobal && launch.global.buffer == nullptr) throw device::Error("nothing is bound to g[]");
  if (shader.usesGlobal && launch.global.width() > maxElements) throw device::Error("g[] is too large");
}

device::Format formatOf(const BufferUse& buffer, const device::Launch& launch) {
  const device::View view = viewOf(buffer, launch);
  const auto refuse = [&](std::string_view why) {
    return device::Error(
        fmt::format(fmt::runtime(why), fmt::format("{}{}", buffer.isSrv ? "i" : "uav", buffer.number)));
  };
  if (view.buffer == nullptr) throw refuse("nothing is bound to {}");
  if (!buffer.isTyped) {
    if (view.byteOffset % 4 != 0) throw refuse("{} must start at a multiple of 4 bytes");
    const std::size_t counts = buffer.alignedWords | view.words() | view.byteOffset / 4;
    return {device::Channel::Word, static_cast<std::uint8_t>(1U << std::countr_zero(counts))};
  }
  if (std::uint64_t{view.pitch()} * view.height() > maxElements) throw refuse("{} is too large");
  if (buffer.hasAtomics && view.format != device::Format{device::Channel::Word, 1})
    throw refuse("atomics need elements of one 32-bit channel in {}");
  return view.format;
}

bool hasBufferTwice(const Shader& shader, const device::Launch& launch) {
  std::set<const device::Buffer*> seen{shader.usesGlobal ? launch.global.buffer : nullptr};
  return std::ranges::any_of(shader.buffers, [&](const BufferUse& buffer) {
    return !buffer.isSrv && !seen.insert(viewOf(buffer, launch).buffer).second;
  });
}

}  // namespace

device::View viewOf(const BufferUse& buffer, const device::Launch& launch) {
  const std::span<const device::View> views = buffer.isSrv ? launch.inputs : launch.uavs;
  return buffer.number < views.size() ? views[buffer.number] : device::View();
}

Specialisation::Specialisation(const Shader& shader, const OrderedLaunch& launch) : foldedInputs(launch.foldedInputs) {
  checkSize(shader, launch);
  const auto noteSize = [&](const Extent& size) {
    common.rank = std::max<unsigned>(common.rank, size[3] > 1 ? 4 : size[2] > 1 ? 3 : 2);
    common.isLarge |= std::ranges::max(size) > maxExtent;
  };
  noteSize(sum(launch.threads.offset, launch.threads.size));
  common.isLarge |= std::ranges::max(sum(launch.loops.offset, launch.loops.size)) > maxExtent;
  for (const InputUse& input : shader.inputs) {
    const device::View& view = boundView(shader, launch.inputs, input.number, 'i');
    Binding binding = bindingOf(view, launch);
    if (input.isAtOwnPosition() || shader.usesPosition) binding.coveredAxes = axesCoveredBy(view, launch.threads);
    common.hasShortRows |= view.missing != 0;
    noteSize(view.size);
    add(binding);
  }
  for (const std::uint32_t number : shader.outputs) {
    const device::View& view = boundView(shader, launch.outputs, number, 'o');
    if (axesCoveredBy(view, launch.threads) != 0xF)
      throw device::Error(fmt::format("the domain reaches beyond o{}", number));
    add(bindingOf(view, launch));
  }
  if (shader.usesGlobal) add(bindingOf(launch.global.format));
  for (const BufferUse& buffer : shader.buffers) add(bindingOf(formatOf(buffer, launch)));
  common.axes = launch.axes[0] | launch.axes[1] << 2 | launch.axes[2] << 4 | launch.axes[3] << 6;
  common.depth = launch.depth;
  common.shortRow = launch.shortRow;
  common.isCutIntoRows = launch.isCutIntoRows;
  common.buffersOverlap = shader.needsLockstep && hasBufferTwice(shader, launch);
  add(common);
  if (foldedInputs != 0) add(foldedInputs);
}

Specialisation::Specialisation(const Shader& shader, device::Format format) {
  for (std::size_t i = 0; i < shader.inputs.size() + shader.outputs.size() + shader.usesGlobal; ++i)
    add(bindingOf(format));
  for (const BufferUse& buffer : shader.buffers)
    add(bindingOf(buffer.isTyped && !buffer.hasAtomics ? format : device::Format{.lanes = buffer.alignedWords}));
}

std::uint32_t valueOf(const Parameter& parameter, const OrderedLaunch& launch) {
  const auto constants = [&] {
    return parameter.number < launch.constants.size() ? launch.constants[parameter.number]
                                                      : std::span<const device::ConstantSlot>();
  };
  // A shader may ask for the size of a resource and never read it.
  static constexpr device::View unbound;
  const auto input = [&]() -> const device::View& {
    return parameter.number < launch.inputs.size() ? launch.inputs[parameter.number] : unbound;
  };
  const auto buffer = [&] { return viewOf({parameter.number, parameter.index != 0}, launch); };
  switch (parameter.kind) {
    using enum Parameter::Kind;
    case ConstantWord:
      return parameter.index / 4 < constants().size() ? constants()[parameter.index / 4][parameter.index % 4] : 0;
    case ConstantCount: return constants().size();
    case InputSize: return input().size[parameter.index];
    case InputStride: return input().strides[parameter.index];
    case InputFirst: return input().first;
    case InputLast: return input().last();
    case OutputStride: return launch.outputs[parameter.number].strides[parameter.index];
    case OutputFirst: return launch.outputs[parameter.number].first;
    case GlobalSize: return launch.global.width();
    case BoxStart: return launch.threads.offset[parameter.number];
    case BoxSize: return launch.threads.size[parameter.number];
    case LoopStart: return launch.loops.offset[parameter.number];
    case LoopSize: return launch.loops.size[parameter.number];
    case InteriorStart: return launch.interior.offset[parameter.number];
    case InteriorSize: return launch.interior.size[parameter.number];
    case Groups: return launch.groups;
    case GridSide: return launch.gridShape()[parameter.number];
    case BufferWords: return buffer().words();
    case BufferWidth: return buffer().width();
    case BufferHeight: return buffer().height();
    case BufferPitch: return buffer().pitch();
    case Derived: break;
  }
  return 0;
}

}  // namespace brcc::lift
