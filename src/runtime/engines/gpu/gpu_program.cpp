#include "runtime/engines/gpu/gpu_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/engines/cache/memo.h"
#include "runtime/engines/cache/variants.h"
#include "runtime/engines/gpu/variant.h"
#include "runtime/lift/module.h"
#include "runtime/lift/overwritten.h"

namespace brcc::gpu {
namespace {

/// All of it but its constants and buffers. Of the latter, it says which are missing and which are the same.
void describe(const device::Launch& launch, cache::MemoKey& key) {
  // These bindings stop compiling when either struct gets another member.
  const auto& [inputs, outputs, global, constants, threads, groups, gridHeight, gridDepth, uavs, foldedInputs] = launch;
  key.add(threads);
  key.add(Extent{groups, gridHeight, gridDepth});
  key.add(foldedInputs);
  std::array<const device::Buffer*, cache::MemoKey::mostWords> seen;
  seen[0] = nullptr;
  auto* end = seen.data() + 1;
  for (const std::span<const device::View> views : {inputs, outputs, uavs, {&global, global.buffer != nullptr}}) {
    key.add(std::uint64_t{views.size()});
    for (const auto& [buffer, byteOffset, size, strides, format, first, missing, countsChannels] : views) {
      if (!key.isValid()) return;
      *end = buffer;
      const std::uint32_t firstUse = std::find(seen.data(), end++, buffer) - seen.data();
      key.add(size);
      key.add(strides);
      key.add(std::uint64_t{byteOffset});
      key.add(first, missing);
      key.add(firstUse, static_cast<unsigned>(format.channel) << 16 | format.lanes << 8 | countsChannels);
    }
  }
}

class GpuProgram final : public device::Program {
public:
  GpuProgram(Session& session, const lift::Module& module, const device::Label& label)
      : session_(session), label_(label), module_(module), shader_(module.lifted()) {
    const Capabilities& limits = session.capabilities;
    if (const std::size_t most = std::min(limits.groupSize, limits.groupExtents[0]); shader_.groupSize > most) {
      throw device::Unsupported(fmt::format("the kernel has groups of {}, but {} runs at most {}", shader_.groupSize,
                                            limits.info.name, most));
    }
  }

  device::Ticket launch(const device::Launch& given) override {
    requireDriver();
    cache::MemoKey key;
    describe(given, key);
    device::Ticket ticket = 0;
    const auto submitKnown = [&](Plan& known) {
      if (takeConstants(known, given)) ticket = submit(known, given);
      return ticket != 0;
    };
    if (plans_.use(key, submitKnown)) return ticket;
    lift::OrderedLaunch launch(shader_, given);
    if (launch.isEmpty()) return 0;
    Variant& variant = variantFor(launch, device::Effort::Compile);
    Plan plan{&variant};
    plan.bind(launch);
    ticket = submit(plan, given);
    plans_.keep(key, std::move(plan));
    return ticket;
  }

  bool prepare(const device::Launch& given, device::Effort effort) override try {
    lift::OrderedLaunch launch(shader_, given);
    variantFor(launch, effort);
    return true;
  } catch (const cache::NotCached&) {
    return false;
  }

private:
  /// What a launch comes to. A later one with the same key takes it over.
  struct Plan {
    bool hasConstantsOf(const device::Launch& launch) const {
      return isBound && std::ranges::equal(constants, launch.constants, [](const auto& kept, const auto& given) {
               return kept.size() == given.size() &&
                      (kept.empty() || std::memcmp(kept.data(), given.data(), given.size_bytes()) == 0);
             });
    }

    void bind(const lift::OrderedLaunch& launch) {
      isBound = false;
      variant->findArguments(launch, arguments);
      constants.resize(launch.constants.size());
      for (std::size_t i = 0; i < constants.size(); ++i)
        constants[i].assign(launch.constants[i].begin(), launch.constants[i].end());
      isBound = true;
    }

    Variant* variant = nullptr;
    Arguments arguments;
    std::vector<std::vector<device::ConstantSlot>> constants;  ///< Those that gave the arguments.
    bool isBound = false;                                      ///< Not after a `bind` that failed.
  };

  /// False if the launch needs another plan.
  bool takeConstants(Plan& plan, const device::Launch& given) const {
    if (plan.hasConstantsOf(given)) return true;
    lift::OrderedLaunch launch(shader_, given);
    if (!plan.variant->canRun(launch)) return false;
    plan.bind(launch);
    return true;
  }

  device::Ticket submit(const Plan& plan, const device::Launch& launch) {
    lift::forgetOverwritten(shader_, launch);
    Variant& variant = *plan.variant;
    std::array<std::byte, 32 * sizeof(Use)> room;
    std::pmr::monotonic_buffer_resource arena(room.data(), room.size());
    const std::pmr::vector<Use> uses = variant.usesOf(launch, arena);
    const bool isPaced = variant.needsPacing(plan.arguments);
    if (isPaced) label_.tookSlowPath("ran in timed slices, since the GPU has a watchdog and the kernel may be long");
    // Only a launch tells whether the driver takes a compute shader's groups, and the caller must hear if it does not.
    if (!isPaced || (shader_.isCompute() && !variant.hasRun())) {
      const auto run = [&] { return variant.run(plan.arguments, uses, isPaced); };
      if (const device::Ticket ticket = session_.queue.submitIfDirect(uses, run)) return ticket;
    }
    return session_.queue.submitInBackground(
        uses, [owner = variants_, &variant, arguments = plan.arguments, uses = std::vector(uses.begin(), uses.end()),
               isPaced] { return variant.run(arguments, uses, isPaced); });
  }

  /// A long launch tries the code that was made for the first such launch, and else takes code that assumes nothing.
  Variant& variantFor(lift::OrderedLaunch& launch, device::Effort effort) {
    requireDriver();
    const lift::Specialisation specialisation(shader_, launch);
    const Placement placement = placementOf(shader_, hasLoops_, launch, session_.capabilities.info.parallelThreads);
    const auto get = [&](const lift::OrderedLaunch* example) -> Variant& {
      return variants_->get(specialisation.key() + placement.key() + (example != nullptr ? "+" : ""), [&] {
        const device::Clock::time_point start = device::Clock::now();
        auto built = std::make_unique<Variant>(session_,
                                               translate(shader_, specialisation, placement,
                                                         session_.capabilities.dialect, example, label_.observer.get()),
                                               shader_.groupSize, effort);
        label_.compiled(start);
        return built;
      });
    };
    Variant& first = get(placement.isLong ? &launch : nullptr);
    return first.canRun(launch) ? first : get(nullptr);
  }

  Session& session_;
  device::Label label_;
  lift::Module module_;
  const lift::Shader& shader_;
  bool hasLoops_ = shader_.has(ir::Op::Loop);
  /// Shared with launches that are still waiting.
  std::shared_ptr<cache::Variants<Variant>> variants_ = std::make_shared<cache::Variants<Variant>>();
  cache::Memo<Plan> plans_;
};

}  // namespace

std::unique_ptr<device::Program> loadProgram(Session& session, const lift::Module& module, const device::Label& label) {
  return std::make_unique<GpuProgram>(session, module, label);
}

}  // namespace brcc::gpu
