#include "runtime/fusion/fusing_program.h"

#include <bit>
#include <numeric>
#include <utility>

#include "runtime/device/profile.h"

namespace brcc::fusion {
namespace {

/// They are copied into the recipe.
constexpr std::size_t mostConstantSlots = 1024;
/// A kernel that nothing has fused with for this many launches is no longer kept waiting, but now and then as a test.
constexpr unsigned unfusedLimit = 3, launchesBetweenTests = 1024;

std::uint64_t bytesOfAnElement(std::span<const device::View> views) {
  const auto add = [](std::uint64_t bytes, const device::View& view) { return bytes + view.format.bytes(); };
  return std::accumulate(views.begin(), views.end(), std::uint64_t{0}, add);
}

/// Whether a `Frame` cannot describe it.
bool isIrregular(const device::View& view) {
  return view.buffer == nullptr || view.missing != 0 || view.countsChannels;
}

bool writesPart(const device::Launch& launch) {
  return !std::ranges::all_of(launch.outputs, [&](const device::View& output) { return launch.coversAllOf(output); });
}

bool isUnstored(const device::View& view) {
  const Stream* stream = StreamBuffer::from(view.buffer);
  return stream != nullptr && !stream->contents->isStored();
}

bool isReadByLingeringRecipe(const device::View& view) {
  const Stream* stream = StreamBuffer::from(view.buffer);
  return stream != nullptr && stream->plainMemory == nullptr &&
         std::cmp_greater(stream->contents.use_count(), 1 + stream->contents->pendingReaders);
}

enum class Role : std::uint8_t { Input, Scatter, Output };

/// A launch with the buffers that `replace` gives for each view and its role. Outputs come last.
class Rebound {
public:
  Rebound(const device::Launch& original, auto replace) : launch(original) {
    const std::size_t count = launch.inputs.size() + launch.uavs.size() + launch.outputs.size();
    if (count > few_.size()) many_.resize(count);
    device::View* next = count > few_.size() ? many_.data() : few_.data();
    const auto rebind = [&](std::span<const device::View> views, device::View* first, Role role) {
      for (device::View* copy = first; const device::View& view : views) {
        *copy = view;
        if (view.buffer != nullptr) copy->buffer = replace(view, role);
        isComplete &= view.buffer == nullptr || copy->buffer != nullptr;
        ++copy;
      }
      return std::span<const device::View>(first, views.size());
    };
    launch.inputs = rebind(original.inputs, next, Role::Input);
    rebind({&original.global, 1}, &launch.global, Role::Scatter);
    launch.uavs = rebind(original.uavs, next += original.inputs.size(), Role::Scatter);
    launch.outputs = rebind(original.outputs, next + original.uavs.size(), Role::Output);
  }

  device::Launch launch;
  bool isComplete = true;  ///< No buffer was replaced by null.

private:
  std::array<device::View, 6> few_;
  std::vector<device::View> many_;
};

class FusingProgram final : public device::Program {
public:
  FusingProgram(Context& context, const lift::Module& module, const device::Label& label)
      : context_(context),
        kernel_(std::make_shared<Kernel>(context.device.load(module, label), label.name, module)),
        isForced_(context.mode == Mode::Always),
        tuning_(context.device.info().tuning()) {}

  bool prepare(const device::Launch& launch, device::Effort effort) override {
    return kernel_->program->prepare(launch, effort);
  }

  device::Ticket launch(const device::Launch& launch) override {
    Gate::Pass pass(context_.gate);
    if ((isSmall(launch) && !profile::isOn()) || !pass.tryLock()) {
      if (const std::optional<device::Ticket> ticket = launchIfPlain(launch)) return *ticket;
    }
    Window& window = pass.lock();
    const std::string_view obstacle = obstacleToRecording(launch, pass);
    if (obstacle.empty()) return record(launch, window);
    const device::Ticket ticket = canBeSink(launch) ? launchAsSink(launch, pass) : launchNow(launch, pass, obstacle);
    kernel_->hasRun.store(true, std::memory_order_relaxed);
    return ticket;
  }

private:
  bool isSmall(const device::Launch& launch) const {
    const std::uint64_t threads = countOf(launch.threads.size);
    if (isForced_) return threads == 0;
    return threads < tuning_.leastThreadsToDefer &&
           threads * (bytesOfAnElement(launch.inputs) + bytesOfAnElement(launch.outputs)) < tuning_.leastBytesToDefer;
  }

  /// For a launch that writes a part. Cores have equal shares of a stream's rows, so it must be most of it or little.
  bool suitsBands(const device::Launch& launch) const {
    const device::DeviceInfo& info = context_.device.info();
    const auto suits = [&](const device::View& output) {
      if (output.buffer == nullptr) return false;
      const std::size_t all = output.buffer->size(), written = countOf(launch.threads.size) * output.format.bytes();
      return isForced_ || (info.gainsByBands(all) && (4 * written >= 3 * all || 32 * written <= all));
    };
    return info.cores != 0 && std::ranges::all_of(launch.outputs, suits);
  }

  /// Takes no lock: a small launch lasts only a few hundred nanoseconds, and none should wait for another thread's.
  std::optional<device::Ticket> launchIfPlain(const device::Launch& launch) const {
    const auto plain = [](const device::View& view, Role) {
      const Stream* stream = StreamBuffer::from(view.buffer);
      return stream != nullptr ? stream->plainMemory.load() : view.buffer;
    };
    const Rebound rebound(launch, plain);
    return rebound.isComplete ? std::optional(kernel_->program->launch(rebound.launch)) : std::nullopt;
  }

  const Traits& traits() {
    if (!kernel_->traits) kernel_->traits = std::make_shared<Traits>(kernel_->name, kernel_->module);
    return *kernel_->traits;
  }

  /// A launch that overwrites what a lingering recipe reads is always kept waiting. To run it could mean storing that
  /// recipe's result, which the next round of a loop mostly replaces unread.
  bool isRarelyFused(const device::Launch& launch) const {
    const unsigned launches = kernel_->unfusedLaunches(launch.threads);
    return !isForced_ && std::ranges::none_of(launch.outputs, isReadByLingeringRecipe) && launches >= unfusedLimit &&
           !std::has_single_bit(launches) && launches % launchesBetweenTests != 0;
  }

  /// If there is none, the launch's streams have been claimed.
  std::string_view obstacleToRecording(const device::Launch& launch, Gate::Pass& pass) {
    constexpr std::string_view company = "several threads are using the device";
    if (pass.hasCompany()) return company;
    Window& window = pass.lock();
    if (launch.foldedInputs != 0) return "it reduces a stream that is already stored";
    if (launch.groups != 0 || launch.global.buffer != nullptr || !launch.uavs.empty() || launch.outputs.empty())
      return profile::isOn() ? reasonForEffects(launch) : "it has effects";
    const bool isPart = writesPart(launch);
    if (isSmall(launch) && (!isPart || countOf(launch.threads.size) == 0 || window.largePending() == 0))
      return "it has too few elements to gain by fusion";
    // So what an engine refuses is refused at the call.
    if (!kernel_->hasRun && !isForced_) return "it is the first call";
    if (isRarelyFused(launch) && !window.hasPending()) {
      ++kernel_->unfusedLaunches(launch.threads);
      return "no later call has fused with it lately";
    }
    if (isPart && !suitsBands(launch)) return "it writes only a part of a stream";
    if (std::ranges::any_of(launch.inputs, isIrregular) || (isPart && std::ranges::any_of(launch.outputs, isIrregular)))
      return "a stream is a field of an array of structs, or its stub is from AMD's compiler";
    const auto isForeign = [](const device::View& view) { return StreamBuffer::from(view.buffer) == nullptr; };
    if (std::ranges::any_of(launch.inputs, isForeign) || std::ranges::any_of(launch.outputs, isForeign))
      return "it works on a copy of a stream, or on the program's own memory";
    const auto mayMove = [&](const device::View& view) {
      return window.mayChangeMemory(*StreamBuffer::from(view.buffer));
    };
    if (!std::ranges::all_of(launch.outputs, mayMove)) return "its output is still being copied to the host";
    if (!hasFewConstants(launch)) return "it has large constant arrays";
    if (!traits().obstacle.empty()) return traits().obstacle;
    if (isAliased(launch)) return "it writes a stream that it also gathers from";
    const auto claim = [&](const device::View& view) { return pass.claim(*StreamBuffer::from(view.buffer)); };
    return std::ranges::all_of(launch.inputs, claim) && std::ranges::all_of(launch.outputs, claim) ? "" : company;
  }

  /// In the terms of the kernel's source.
  std::string_view reasonForEffects(const device::Launch& launch) const {
    if (launch.groups != 0) return "its threads work in groups";
    const bool hasAtomics = std::ranges::any_of(kernel_->module.lifted().buffers, &lift::BufferUse::hasAtomics);
    return hasAtomics ? "it has atomics, printf or assert" : "it has a scatter or a vout";
  }

  static bool hasFewConstants(const device::Launch& launch) {
    const auto add = [](std::size_t slots, const auto& buffer) { return slots + buffer.size(); };
    return std::accumulate(launch.constants.begin(), launch.constants.end(), std::size_t{0}, add) <= mostConstantSlots;
  }

  /// Other than by a thread that reads the element that it replaces, or by one part of a stream that is computed from
  /// another. The caller keeps such parts apart.
  bool isAliased(const device::Launch& launch) {
    for (const device::View& output : launch.outputs) {
      if (std::ranges::count(launch.outputs, output.buffer, &device::View::buffer) > 1) return true;
      for (std::size_t i = 0; i < launch.inputs.size() && launch.coversAllOf(output); ++i) {
        const device::View& input = launch.inputs[i];
        const bool isInStep = traits().input(i).isAtOwnPosition && Frame::of(input) == Frame::of(output);
        if (input.buffer == output.buffer && !isInStep) return true;
      }
    }
    return false;
  }

  bool canBeSink(const device::Launch& launch) {
    // The order of scattered stores could change with the shader.
    const bool scatters = launch.global.buffer != nullptr || !launch.uavs.empty();
    return std::ranges::any_of(launch.inputs, isUnstored) && launch.groups == 0 && !scatters &&
           std::ranges::none_of(launch.inputs, isIrregular) && traits().obstacle.empty();
  }

  std::shared_ptr<Recipe> recipeFor(const device::Launch& launch) const {
    auto recipe = std::make_shared<Recipe>(kernel_);
    recipe->inputs.reserve(launch.inputs.size());
    for (const device::View& view : launch.inputs) {
      const Stream* stream = StreamBuffer::from(view.buffer);
      recipe->inputs.push_back({stream != nullptr ? stream->contents : nullptr, view});
    }
    for (const auto& buffer : launch.constants) recipe->constants.emplace_back(buffer.begin(), buffer.end());
    recipe->threads = launch.threads;
    return recipe;
  }

  device::Ticket record(const device::Launch& launch, Window& window) {
    std::shared_ptr<Recipe> recipe = recipeFor(launch);
    recipe->writesPart = writesPart(launch);
    recipe->isSmall = isSmall(launch);
    std::vector<Stream*> streams;
    for (const device::View& view : launch.outputs) {
      Recipe::Output& output = recipe->outputs.emplace_back(Recipe::Output{.view = view});
      const auto old = std::ranges::find(launch.inputs, view.buffer, &device::View::buffer);
      if (old != launch.inputs.end()) output.replacedInput = old - launch.inputs.begin();
      streams.push_back(StreamBuffer::from(view.buffer));
      if (!recipe->writesPart || output.replacedInput) continue;
      output.replacedInput = recipe->inputs.size();
      recipe->inputs.push_back({streams.back()->contents, view});
    }
    const bool runsNow = !recipe->isSmall && isRarelyFused(launch);
    window.record(std::move(recipe), streams);
    if (runsNow) window.runPending();
    return 0;
  }

  static device::View bound(device::View view, Use use, Gate::Pass& pass) {
    if (view.buffer != nullptr) view.buffer = &memoryOf(*view.buffer, use, pass);
    return view;
  }

  device::Ticket launchAsSink(const device::Launch& launch, Gate::Pass& pass) {
    Recipe::Sink sink{.foldedInputs = launch.foldedInputs};
    for (const device::View& view : launch.outputs) sink.outputs.push_back(bound(view, Use::Change, pass));
    std::shared_ptr<Recipe> recipe = recipeFor(launch);
    recipe->sink = std::move(sink);
    return pass.lock().runWith(std::move(recipe));
  }

  device::Ticket launchNow(const device::Launch& launch, Gate::Pass& pass, std::string_view reason) {
    if (profile::isOn()) profile::recordFusion(kernel_->name, "ran at once, since " + std::string(reason));
    const Rebound rebound(launch, [&](const device::View& view, Role role) {
      const bool isOutput = role == Role::Output, isInput = role == Role::Input;
      const Use use = isInput ? Use::Read : isOutput && overwrites(launch, view) ? Use::Overwrite : Use::Change;
      device::Buffer& memory = memoryOf(*view.buffer, use, pass);
      if (!isOutput) throwIfFailed(view.buffer);
      return &memory;
    });
    pass.unlock();
    return kernel_->program->launch(rebound.launch);
  }

  /// Only a shader that is known not to discard is sure to write all its elements.
  bool overwrites(const device::Launch& launch, const device::View& output) const {
    return kernel_->traits && kernel_->traits->obstacle.empty() && launch.uavs.empty() && launch.coversAllOf(output) &&
           std::ranges::count(launch.inputs, output.buffer, &device::View::buffer) == 0;
  }

  Context& context_;
  std::shared_ptr<Kernel> kernel_;
  const bool isForced_;
  const device::Tuning& tuning_;
};

}  // namespace

std::unique_ptr<device::Program> loadProgram(Context& context, const lift::Module& module, const device::Label& label) {
  return std::make_unique<FusingProgram>(context, module, label);
}

}  // namespace brcc::fusion
