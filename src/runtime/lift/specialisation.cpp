#include "runtime/lift/specialisation.h"

#include <fmt/format.h>

#include <limits>
#include <set>

namespace brcc::lift {
namespace {

/// Of an element or a thread.
constexpr std::uint64_t maxIndex = std::numeric_limits<std::int32_t>::max();

Binding bindingOf(device::Format format) {
  Binding binding;
  binding.channel = format.channel;
  binding.lastLane = format.lanes - 1;
  return binding;
}

const device::View& boundView(std::span<const device::View> views, std::uint32_t number, char prefix) {
  if (number >= views.size() || views[number].buffer == nullptr || views[number].width == 0 ||
      views[number].height == 0) {
    throw device::Error(fmt::format("nothing is bound to {}{}", prefix, number));
  }
  const device::View& view = views[number];
  if (view.width > maxExtent || view.height > maxExtent ||
      std::uint64_t{view.pitch} * (view.height - 1) + view.width - 1 > maxIndex) {
    throw device::Error(fmt::format("{}{} is too large: {} x {} elements", prefix, number, view.width, view.height));
  }
  return view;
}

bool reachesMissing(const device::View& view, const device::Rectangle& pixels) {
  return view.missing != 0 && pixels.y + pixels.height == view.height &&
         pixels.x + pixels.width > view.width - view.missing;
}

void checkSize(const Shader& shader, const device::Launch& launch) {
  const device::Rectangle& pixels = launch.pixels;
  if (shader.isCompute()
          ? launch.groups > maxIndex / shader.groupSize + 1
          : std::uint64_t{pixels.x} + pixels.width > maxExtent || std::uint64_t{pixels.y} + pixels.height > maxExtent) {
    throw device::Error("the execution domain is too large");
  }
  if (shader.usesGlobal && launch.global.buffer == nullptr) throw device::Error("nothing is bound to g[]");
  if (shader.usesGlobal && launch.global.width > maxIndex) throw device::Error("g[] is too large");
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
  if (std::uint64_t{view.pitch} * view.height > maxIndex) throw refuse("{} is too large");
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

Specialisation::Specialisation(const Shader& shader, const device::Launch& launch) {
  checkSize(shader, launch);
  bool hasShortRows = false;
  for (const InputUse& input : shader.inputs) {
    const device::View& view = boundView(launch.inputs, input.number, 'i');
    Binding binding = bindingOf(view.format);
    binding.hasAllColumns = input.atOwnColumn && launch.pixels.x + launch.pixels.width <= view.width;
    // Rows that are all clamped alike can be shared between the pixels of a column.
    binding.hasAllRows = !input.atOtherRows && launch.pixels.y + launch.pixels.height <= view.height &&
                         !reachesMissing(view, launch.pixels);
    hasShortRows |= view.missing != 0;
    binding.isLinear = input.rowLength && valueOf(*input.rowLength, launch) == view.width && view.pitch == view.width &&
                       view.width > 1 && std::has_single_bit(view.width);
    add(binding);
  }
  for (const std::uint32_t number : shader.outputs) {
    const device::View& view = boundView(launch.outputs, number, 'o');
    if (launch.pixels.x + launch.pixels.width > view.width || launch.pixels.y + launch.pixels.height > view.height ||
        reachesMissing(view, launch.pixels)) {
      throw device::Error(fmt::format("the domain reaches beyond o{}", number));
    }
    add(bindingOf(view.format));
  }
  if (shader.usesGlobal) add(bindingOf(launch.global.format));
  for (const BufferUse& buffer : shader.buffers) add(bindingOf(formatOf(buffer, launch)));
  const bool hasUnitFactor = shader.columnFactor && valueOf(*shader.columnFactor, launch) == 1;
  const bool overlaps = shader.needsLockstep && hasBufferTwice(shader, launch);
  bytes_.push_back(
      static_cast<char>((hasUnitFactor ? unitFactor : 0) | (hasShortRows ? shortRows : 0) | (overlaps ? overlap : 0)));
}

Specialisation::Specialisation(const Shader& shader, device::Format format) {
  Binding binding = bindingOf(format);
  binding.hasAllColumns = binding.hasAllRows = binding.isLinear = true;
  for (std::size_t i = 0; i < shader.inputs.size() + shader.outputs.size() + shader.usesGlobal; ++i) add(binding);
  for (const BufferUse& buffer : shader.buffers)
    add(bindingOf(buffer.isTyped && !buffer.hasAtomics ? format : device::Format{.lanes = buffer.alignedWords}));
  bytes_.push_back(0);
}

std::uint32_t valueOf(const Parameter& parameter, const device::Launch& launch) {
  const auto constants = [&] {
    return parameter.number < launch.constants.size() ? launch.constants[parameter.number]
                                                      : std::span<const device::ConstantSlot>();
  };
  // A shader may ask for the size of a resource and never read it.
  const auto input = [&] {
    return parameter.number < launch.inputs.size() ? launch.inputs[parameter.number] : device::View();
  };
  const auto buffer = [&] { return viewOf({parameter.number, parameter.index != 0}, launch); };
  switch (parameter.kind) {
    using enum Parameter::Kind;
    case ConstantWord:
    case ConstantCoordinate:
      return parameter.index / 4 < constants().size() ? constants()[parameter.index / 4][parameter.index % 4] : 0;
    case ConstantCount: return constants().size();
    case InputWidth: return input().width;
    case InputHeight: return input().height;
    case InputPitch: return input().pitch;
    case InputLast: return input().last();
    case OutputPitch: return launch.outputs[parameter.number].pitch;
    case GlobalSize: return launch.global.width;
    case LaunchX: return launch.pixels.x;
    case LaunchY: return launch.pixels.y;
    case LaunchWidth: return launch.pixels.width;
    case LaunchHeight: return launch.pixels.height;
    case Groups: return launch.groups;
    case GridSide: return launch.gridShape()[parameter.number];
    case BufferWords: return buffer().words();
    case BufferWidth: return buffer().width;
    case BufferHeight: return buffer().height;
    case BufferPitch: return buffer().pitch;
    case Derived: break;
  }
  return 0;
}

}  // namespace brcc::lift
