#include "runtime/engines/check/check_device.h"

#include <algorithm>
#include <atomic>

#include "core/il/printer.h"
#include "core/support/standard_arithmetic.h"
#include "runtime/device/element.h"
#include "runtime/device/host_device.h"
#include "runtime/engines/check/groups.h"
#include "runtime/lift/module.h"

namespace brcc::check {
namespace {

using State = Thread::State;

const device::View& bound(std::span<const device::View> views, std::string_view prefix, std::uint32_t number) {
  if (number >= views.size() || views[number].buffer == nullptr || views[number].width() == 0 ||
      views[number].height() == 0)
    throw device::Error(fmt::format("nothing is bound to {}{}", prefix, number));
  return views[number];
}

void checkBindings(const il::Program& program, const device::Launch& launch) {
  for (const il::Resource& resource : program.resources) bound(launch.inputs, "i", resource.number);
  const Box& pixels = launch.threads;
  for (const il::Output& output : program.outputs) {
    const device::View& view = bound(launch.outputs, "o", output.number);
    if (!pixels.isInside(view.size)) throw device::Error(fmt::format("the domain reaches beyond o{}", output.number));
  }
}

/// A buffer as one row of its elements, or of words.
device::View rowOf(const il::Buffer& buffer, device::View view, std::string_view name) {
  if (buffer.isTyped()) {
    view.size[0] += (view.height() - 1) * view.pitch();
    return view;
  }
  if (view.byteOffset % 4 != 0) throw device::Error(fmt::format("{} must start at a multiple of 4 bytes", name));
  return device::View::rectangle(view.buffer, view.byteOffset, view.words(), 1, view.words(), {.lanes = 1});
}

void bindBuffers(Environment& environment) {
  const il::Program& program = environment.shader.program;
  const auto bind = [&](const il::Buffer& buffer, std::span<const device::View> views, std::string_view prefix,
                        auto& memories) {
    const std::string name = fmt::format("{}{}", prefix, buffer.number);
    memories.try_emplace(buffer.number, name, rowOf(buffer, bound(views, prefix, buffer.number), name),
                         environment.clock, environment.reporter);
  };
  for (const il::Buffer& srv : program.srvs) bind(srv, environment.launch.inputs, "i", environment.srvs);
  for (const std::uint32_t number : environment.shader.usedUavs)
    bind(*il::find(program.uavs, number), environment.launch.uavs, "uav", environment.uavs);
  for (const std::uint32_t number : environment.shader.typedUavsWithAtomics) {
    if (environment.launch.uavs[number].format != device::Format{.lanes = 1})
      throw device::Error(fmt::format("atomics need elements of one 32-bit channel in uav{}", number));
  }
}

void runPixels(Environment& environment) {
  const device::Launch& launch = environment.launch;
  const Box& pixels = launch.threads;
  Thread thread(environment);
  for (std::uint32_t y = 0; y < pixels.size[1]; ++y) {
    for (std::uint32_t x = 0; x < pixels.size[0]; ++x) {
      thread.start(y * pixels.size[0] + x);
      thread.run();
      if (thread.state() == State::Discarded) continue;
      for (const il::Output& output : environment.shader.program.outputs) {
        const device::View& view = launch.outputs[output.number];
        device::storeElement(elementAt(view, pixels.offset[0] + x, pixels.offset[1] + y), view.format,
                             thread.output(output.number));
      }
    }
  }
}

class CheckDevice final : public device::HostDevice {
public:
  CheckDevice()
      : HostDevice({.engine = "check",
                    .name = "IL interpreter",
                    .hasRadeonLimits = true,
                    .reportsMistakes = true,
                    .parallelThreads = 64}) {}

  std::unique_ptr<device::Program> load(const lift::Module& module, const device::Label& label) override;
  std::optional<std::uint64_t> instructionsExecuted() const override { return instructionsExecuted_; }

  void run(const Shader& shader, const std::string& shaderKey, const device::Launch& launch,
           device::Observer& observer) {
    checkBindings(shader.program, launch);
    Reporter reporter(history_, shaderKey, shader.program, shader.names, launch, observer);
    Clock clock(shader.program);
    Environment environment{shader,
                            launch,
                            reporter,
                            clock,
                            GatherWatch(shader, reporter),
                            GlobalMemory("g", launch.global, clock, reporter),
                            SharedMemory(shader.program, shader.sharedDwords, clock, reporter)};
    bindBuffers(environment);
    shader.program.stage == il::Stage::Pixel ? runPixels(environment) : runGroups(environment);
    environment.gathers.report();
    instructionsExecuted_ += environment.instructionsExecuted;
  }

private:
  History history_;
  std::atomic<std::uint64_t> instructionsExecuted_ = 0;
};

class CheckProgram final : public device::Program {
public:
  CheckProgram(CheckDevice& device, const il::Program& program, const device::Label& label)
      : device_(device),
        observer_(label.observer ? label.observer : std::make_shared<device::Observer>()),
        shader_(program),
        key_(std::to_string(std::hash<std::string>()(il::print(program)))) {}

  device::Ticket launch(const device::Launch& launch) override {
    const StandardArithmetic arithmetic;
    device_.run(shader_, key_, launch, *observer_);
    return 0;
  }

private:
  CheckDevice& device_;
  std::shared_ptr<device::Observer> observer_;
  Shader shader_;
  std::string key_;
};

std::unique_ptr<device::Program> CheckDevice::load(const lift::Module& module, const device::Label& label) {
  if (module.program().isGeneral) throw device::Error("check keeps to a Radeon's shaders, and this is a general one");
  return std::make_unique<CheckProgram>(*this, module.program(), label);
}

}  // namespace

std::unique_ptr<device::Device> makeDevice() { return std::make_unique<CheckDevice>(); }

}  // namespace brcc::check
