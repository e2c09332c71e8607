#include "runtime/brook/streams/strided_copies.h"

#include <cstring>

#include "runtime/brook/descriptor.h"
#include "runtime/brook/streams/transfer.h"
#include "runtime/device/element.h"
#include "runtime/device/profile.h"
#include "runtime/lift/shader_builder.h"

namespace brcc::runtime {
namespace {

/// Within this, a kernel's arguments suit the least that a driver promises.
constexpr std::size_t fieldsInKernel = 24;

void copyElements(const std::byte* source, std::ptrdiff_t sourceStep, std::byte* target, std::ptrdiff_t targetStep,
                  std::ptrdiff_t count, std::size_t bytes) {
  const auto copyAll = [&](auto size) {
    for (std::ptrdiff_t i = 0; i < count; ++i) std::memcpy(target + i * targetStep, source + i * sourceStep, size);
  };
  // With a size that the compiler knows, each copy is a move or two.
  const auto copiesAs = [&]<std::size_t... Sizes>(std::index_sequence<Sizes...>) {
    return ((bytes == Sizes && (copyAll(std::integral_constant<std::size_t, Sizes>()), true)) || ...);
  };
  if (!copiesAs(std::index_sequence<1, 2, 4, 8, 12, 16>())) copyAll(bytes);
}

/// Fields that are neighbours in an array of structs share a view, so that engines move them together.
std::vector<device::View> viewsOf(const Region& region, unsigned firstField, unsigned endField) {
  std::vector<device::View> views;
  for (unsigned field = firstField, start = field; field < endField; ++field) {
    device::Format format = region.type().fields[field].format.raw();
    const device::Format last = views.empty() ? device::Format() : views.back().format;
    const bool joins = !region.storage->isPlanar() && last.channel == format.channel &&
                       last.lanes + format.lanes <= 4 &&
                       region.storage->layoutOf(start).offset + last.bytes() == region.storage->layoutOf(field).offset;
    if (joins) {
      format.lanes += last.lanes;
      views.pop_back();
    } else {
      start = field;
    }
    views.push_back(region.view(start, format));
  }
  return views;
}

std::string lanesOf(const std::vector<device::View>& views) {
  std::string digits;
  for (const device::View& view : views) digits += static_cast<char>('0' + view.format.lanes);
  return digits;
}

/// Moves the lanes of the inputs, in order, to those of the outputs.
lift::Module copyingShader(const std::vector<device::View>& inputs, const std::vector<device::View>& outputs) {
  lift::ShaderBuilder builder;
  ir::Editor& e = builder.editor();
  const ir::Operands position = builder.position();
  // All the loads come first, since a GPU moves none above a store.
  std::vector<ir::Value> words;
  for (unsigned input = 0; input < inputs.size(); ++input)
    for (unsigned lane = 0; lane < inputs[input].format.lanes; ++lane) words.push_back(e.read(input, lane, position));
  for (unsigned output = 0, word = 0; output < outputs.size(); ++output)
    for (unsigned lane = 0; lane < outputs[output].format.lanes; ++lane)
      e.access(ir::Op::StoreOutput, output, lane, words[word++]);
  return lift::Module(std::move(builder).finish());
}

/// Stores a slot of constants to each output.
lift::Module fillingShader(const std::vector<device::View>& outputs) {
  lift::ShaderBuilder builder;
  for (unsigned output = 0; output < outputs.size(); ++output) {
    for (unsigned lane = 0; lane < outputs[output].format.lanes; ++lane) {
      const ir::Value word = builder.read({lift::Parameter::Kind::ConstantWord, 0, 4 * output + lane});
      builder.editor().access(ir::Op::StoreOutput, output, lane, word);
    }
  }
  return lift::Module(std::move(builder).finish());
}

}  // namespace

void copyOnHost(const Region& source, const Region& target) {
  const auto copyField = [&](unsigned field) {
    std::optional<device::HostAccess> reading, writing;
    const std::byte* from = source.storage->hostDataOf(field, reading);
    std::byte* to = target.storage->hostDataOf(field, writing);
    const std::ptrdiff_t fromStep = source.storage->layoutOf(field).step, toStep = target.storage->layoutOf(field).step;
    forEachPosition(source.shape, 1, [&](const Extent& row) {
      copyElements(from + source.part(row, unitShape).first * fromStep, source.strides[0] * fromStep,
                   to + target.part(row, unitShape).first * toStep, target.strides[0] * toStep, source.shape[0],
                   source.type().fields[field].format.bytes());
    });
  };
  // As a task, since fusion may otherwise move the buffers' memory for another thread's call.
  (source.storage->isOnDevice() ? source : target).device().runTasks(1, [&](std::uint32_t) {
    finishIntact(*source.storage);
    finishIntact(*target.storage);
    const profile::Clock::time_point start = profile::isOn() ? profile::Clock::now() : profile::Clock::time_point();
    for (unsigned field = 0; field < source.type().fields.size(); ++field) copyField(field);
    if (profile::isOn())
      profile::record(profile::Activity::Transfer, "by the host", start,
                      countOf(source.shape) * source.type().hostSize);
  });
}

void copyByKernel(const Region& source, const Region& target) {
  // Never destroyed, since streams with static storage may outlive it.
  static auto* const shaders = new Shader("", "(copy)");
  const std::size_t fields = source.type().fields.size();
  for (unsigned first = 0; first < fields; first += fieldsInKernel) {
    const unsigned end = std::min(fields, first + fieldsInKernel);
    const std::vector<device::View> inputs = viewsOf(source, first, end), outputs = viewsOf(target, first, end);
    Shader& shader =
        shaders->variant(lanesOf(inputs) + ' ' + lanesOf(outputs), [&] { return copyingShader(inputs, outputs); });
    const device::Ticket ticket =
        shader.programOn(target.device()).launch({.inputs = inputs, .outputs = outputs, .threads = {{}, target.shape}});
    source.storage->track(ticket);
    target.storage->track(ticket);
  }
}

void fillByKernel(const Region& target, const std::byte* element) {
  static auto* const shaders = new Shader("", "(fill)");
  const std::vector<Field>& fields = target.type().fields;
  for (unsigned field = 0; field < fields.size();) {
    std::vector<device::View> outputs;
    std::vector<device::ConstantSlot> values;
    for (; field < fields.size() && outputs.size() < fieldsInKernel; ++field) {
      outputs.push_back(target.view(field, fields[field].format.raw()));
      values.push_back(device::loadElement(element + fields[field].hostOffset, outputs.back().format));
    }
    const std::span<const device::ConstantSlot> constants = values;
    Shader& shader = shaders->variant(lanesOf(outputs), [&] { return fillingShader(outputs); });
    target.storage->track(
        shader.programOn(target.device())
            .launch({.outputs = outputs, .constants = {&constants, 1}, .threads = {{}, target.shape}}));
  }
}

bool mayBeWrittenInBands(const Region& target) {
  constexpr unsigned copiesWorthCompiling = 16;
  static std::atomic<std::size_t> copies = 0;
  const Storage& storage = *target.storage;
  return storage.isOnDevice() && storage.wrapped().bytes.empty() &&
         storage.device().info().gainsByBands(storage.buffer(0).size()) && ++copies > copiesWorthCompiling;
}

bool paysToCopyByKernel(const Region& source) {
  constexpr std::size_t shortCopyBytes = 16 << 10, bytesWorthCompiling = 32 << 20;
  static std::atomic<std::size_t> copied = 0;
  const std::size_t bytes = countOf(source.shape) * source.type().hostSize;
  return source.device().info().runsGeneralShaders() && bytes > shortCopyBytes &&
         (copied += bytes) >= bytesWorthCompiling;
}

bool paysToReplayCopy(const Region& source) {
  constexpr unsigned copiesWorthCompiling = 256;
  static std::atomic<std::size_t> copies = 0;
  const device::DeviceInfo& info = source.device().info();
  return info.replaysLaunches && countOf(source.shape) < info.tuning().leastThreadsToDefer &&
         ++copies > copiesWorthCompiling;
}

}  // namespace brcc::runtime
