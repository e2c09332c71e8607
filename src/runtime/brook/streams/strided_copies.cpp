#include "runtime/brook/streams/strided_copies.h"

#include <cstring>

#include "runtime/brook/descriptor.h"
#include "runtime/brook/streams/transfer.h"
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

lift::Module copyingShader(std::size_t fields) {
  lift::ShaderBuilder builder;
  ir::Editor& e = builder.editor();
  const ir::Operands position = builder.position();
  // All the loads come first, since a GPU moves none above a store.
  std::vector<ir::Value> words;
  words.reserve(4 * fields);
  for (unsigned word = 0; word < 4 * fields; ++word) words.push_back(e.read(word / 4, word % 4, position));
  for (unsigned word = 0; word < words.size(); ++word) e.access(ir::Op::StoreOutput, word / 4, word % 4, words[word]);
  return lift::Module(std::move(builder).finish());
}

}  // namespace

void copyOnHost(const Region& source, const Region& target) {
  const auto copyField = [&](unsigned field) {
    const std::byte* from = source.storage->hostDataOf(field);
    std::byte* to = target.storage->hostDataOf(field);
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
    const std::size_t count = std::min(fields - first, fieldsInKernel);
    std::array<device::View, fieldsInKernel> inputs, outputs;
    for (unsigned i = 0; i < count; ++i) {
      inputs[i] = source.view(first + i);
      outputs[i] = target.view(first + i);
      inputs[i].format = outputs[i].format = outputs[i].format.raw();
    }
    Shader& shader = shaders->variant(std::to_string(count), [&] { return copyingShader(count); });
    const device::Ticket ticket = shader.programOn(target.device())
                                      .launch({.inputs = std::span(inputs).first(count),
                                               .outputs = std::span(outputs).first(count),
                                               .threads = {{}, target.shape}});
    source.storage->track(ticket);
    target.storage->track(ticket);
  }
}

bool paysToCopyByKernel(const Region& source) {
  constexpr std::size_t shortCopyBytes = 16 << 10, bytesWorthCompiling = 32 << 20;
  static std::atomic<std::size_t> copied = 0;
  const std::size_t bytes = countOf(source.shape) * source.type().hostSize;
  return source.device().info().runsGeneralShaders() && bytes > shortCopyBytes &&
         (copied += bytes) >= bytesWorthCompiling;
}

}  // namespace brcc::runtime
