#include "runtime/engines/cpu/cpu_program.h"

#include <fmt/format.h>

#include "core/support/standard_arithmetic.h"
#include "runtime/device/fork.h"
#include "runtime/engines/cache/variants.h"
#include "runtime/engines/cpu/atomics.h"
#include "runtime/engines/cpu/autotuner.h"
#include "runtime/engines/cpu/codegen/compiler.h"
#include "runtime/engines/cpu/layouts/flattening.h"
#include "runtime/engines/cpu/perf_map.h"
#include "runtime/engines/cpu/planes/plane_chooser.h"
#include "runtime/engines/cpu/run.h"
#include "runtime/engines/cpu/slow_paths.h"
#include "runtime/lift/module.h"
#include "runtime/lift/overwritten.h"
#include "runtime/lift/passes/interior.h"
#include "runtime/lift/passes/legacy_products.h"
#include "runtime/lift/passes/loop_versions.h"
#include "runtime/lift/passes/unrolling.h"

namespace brcc::cpu {
namespace {

/// A unit of narrow rows has this many, so that it is a whole number of gangs whatever their width.
constexpr std::uint32_t rowsAcross = 64;
/// A gang that walks down its columns fills several tiles before the next one starts.
constexpr std::uint32_t rowsDown = 64;
/// LLVM would take long over the loads of a longer loop. The second is enough for five by five.
constexpr std::size_t unrolledSteps = 300, unrolledStepsOfStencil = 800;
/// The interior is looked up for each launch.
constexpr std::uint64_t threadsWorthAssuming = 2048;
/// Launches that lack the interior of the first get that of their own, but only so often.
constexpr char mostExamples = 2;

/// Why a variant is made. Only a launch is in a hurry.
enum class Purpose : std::uint8_t { Launch, Prepare, LoadFromCache };

/// What the variants of a program share.
struct Source {
  Machine& machine;
  lift::Module module;
  device::Label label;
};

/// A shader for one set of facts, in each of its layouts. Only the first is compiled until the others are wanted.
class Variant {
public:
  Variant(const Source& source, const lift::Shader& shader, const lift::Specialisation& specialisation, Room room,
          const lift::OrderedLaunch* example, Purpose purpose)
      : source_(source),
        machine_(source.machine),
        room_(room),
        kernel_(kernelFor(shader, specialisation, example)),
        facts_(specialisation.key() + (interior_ ? interior_->key() + (border_ ? "|" : "") : "")),
        candidates_(candidatesFor(kernel_, machine_.target, room_, machine_.choice)) {
    std::uint32_t widest = 1;
    for (const Layout& layout : candidates_.layouts) widest = std::max(widest, layout.parts * machine_.target.lanes);
    unit_ = {widest, room.gangs == Gangs::AcrossRows ? rowsAcross : candidates_.walksDownRows ? rowsDown : 1};

    std::optional<std::string> object = machine_.cache.find(keyOf(candidates_.layouts[0]));
    if (!object && purpose == Purpose::LoadFromCache) throw cache::NotCached();
    if (!object && purpose == Purpose::Launch && machine_.choice == Choice::Best)
      addQuickStart(candidates_, kernel_, machine_.target);
    versions_[0].code = load(candidates_.layouts[0], std::move(object));
    if (candidates_.layouts.size() > 1) autotuner_.emplace(candidates_.layouts.size(), candidates_.timeBeforeTuning);
  }

  /// If so, it has given the launch its interior.
  bool canRun(lift::OrderedLaunch& launch) const {
    launch.interior = interior_ ? interior_->of(launch) : launch.loops;
    return !interior_ || countOf(launch.interior.size) != 0;
  }

  void launch(const lift::OrderedLaunch& launch) {
    Launch workload(*this, launch);
    const Atomics::Turn turn(atomics_, workload.run);
    const std::uint64_t units = workload.run.units();
    if (!autotuner_) workload.share(0, 0, units);
    const Layout& best =
        candidates_.layouts[autotuner_ ? autotuner_->run(workload, units, units * 31 + launch.bytes) : 0];
    if (const std::string_view reason = slowPaths_.of(best); !reason.empty() && (units > 1 || best.isQuick))
      source_.label.tookSlowPath(reason);
  }

  void compileAlternatives() {
    const std::scoped_lock lock(mutex_);
    for (; prepared_ < candidates_.layouts.size(); ++prepared_) {
      const device::Clock::time_point start = device::Clock::now();
      versions_[prepared_].code = load(candidates_.layouts[prepared_]);
      source_.label.compiled(start);
    }
  }

private:
  struct Version {
    LinkedCode code;
    /// Apart from the code, which other cores read.
    alignas(64) Workers::Cost cost = Schedule::unknownCost;
  };

  struct Launch final : Workload {
    Launch(Variant& variant, const lift::OrderedLaunch& launch)
        : variant(variant),
          run(variant.kernel_, launch, variant.unit_, variant.room_.exceedsCache),
          bytesInUnit(static_cast<float>(launch.bytes) / static_cast<float>(run.units())) {}

    void share(unsigned number, std::uint64_t begin, std::uint64_t end) const {
      Version& version = variant.versions_[number];
      Workers& workers = variant.machine_.workers;
      if (variant.atomics_.isEmpty()) {
        // Without loops, other arguments cannot make a kernel much slower.
        workers.run(end - begin, version.cost, bytesInUnit, variant.hasLoops_,
                    [this, &code = version.code, begin](std::uint64_t from, std::uint64_t to) {
                      run(code, begin + from, begin + to);
                    });
      } else if (variant.atomics_.run(run, version.code, begin, end, workers, version.cost)) {
        variant.source_.label.tookSlowPath(variant.slowPaths_.ofLocks());
      }
    }

    void compileAlternatives() override { variant.compileAlternatives(); }
    float runAlone(unsigned version, std::uint64_t begin, std::uint64_t end) override {
      const device::Clock::time_point start = device::Clock::now();
      run(variant.versions_[version].code, begin, end);
      return nanosecondsSince(start);
    }
    std::uint64_t unitsInRow() const override { return run.unitsInRow(); }
    void runUntimed(unsigned version) override { share(version, 0, run.units()); }
    float runOnAllCores(unsigned version, std::uint64_t begin, std::uint64_t end) override {
      const device::Clock::time_point start = device::Clock::now();
      share(version, begin, end);
      return nanosecondsSince(start);
    }

    Variant& variant;
    const Run run;
    const float bytesInUnit;
  };

  lift::Kernel kernelFor(const lift::Shader& shader, const lift::Specialisation& specialisation,
                         const lift::OrderedLaunch* example) {
    const StandardArithmetic arithmetic;
    lift::Kernel kernel = lift::specialise(shader, specialisation, source_.label.observer.get());
    lift::unrollShortLoops(kernel, unrolledSteps);
    lift::unrollStencils(kernel, unrolledStepsOfStencil);
    const bool isWhole = suitsWholeGangs(kernel, room_, machine_.choice);
    using enum lift::Interior::Border;
    if (example != nullptr)
      interior_ =
          lift::Interior::find(kernel, *example, isWhole && room_.ifWhole == Gangs::Whole ? AtEndsOfRows : None);
    const auto finish = [&](lift::Kernel& part) {
      passPlanesAsParameters(part);
      if (machine_.target.hasFma) lift::speculateLegacyProducts(part);
    };
    if (interior_ && interior_->hasBorder()) finish(border_.emplace(kernel));
    if (interior_) interior_->specialise(kernel);
    if (specialisation.foldedInputs == 0) flattenDivergentBranches(kernel, machine_.target);
    finish(kernel);
    if (isWhole) {
      using enum lift::Parameter::Kind;
      room_.gangs = room_.ifWhole;
      if (room_.gangs == Gangs::DownColumns) room_.parts = 1;
      kernel.parameters.insert(kernel.parameters.end(), {{InteriorStart}, {InteriorSize}, {LoopStart}, {LoopSize}});
    }
    if (border_) lift::joinTables(kernel, *border_);
    return kernel;
  }

  /// A gang makes one test for many threads, but a thread alone would spend more on tests than on its work.
  lift::Kernel kernelIn(Layout layout) const {
    lift::Kernel kernel = border_ && layout.gangs != Gangs::Whole ? *border_ : kernel_;
    if (layout.gangs == Gangs::None && !layout.isQuick && kernel.has(ir::Op::Loop))
      lift::addUncheckedLoops(kernel, kernel.groupSize == 1 ? lift::Loops::All : lift::Loops::BoundByLaunch);
    if (layout.isBatched) lift::addUncheckedLoops(kernel, lift::Loops::AlsoUnchecked);
    return kernel;
  }

  std::string keyOf(Layout layout) const {
    return fmt::format("{} {} {} {} {} {} {} {}\n{}", machine_.target.name, hostProcessor(),
                       static_cast<int>(layout.gangs), layout.parts, layout.isQuick, layout.isBatched,
                       room_.exceedsCache, facts_, source_.module.key());
  }

  LinkedCode load(Layout layout, std::optional<std::string> object = {}) const {
    const StandardArithmetic arithmetic;
    if (!object) object = machine_.cache.find(keyOf(layout));
    if (!object) {
      layout.exceedsCache = room_.exceedsCache;
      object = compile(kernelIn(layout), border_ ? &*border_ : nullptr, machine_.target, layout);
      machine_.cache.store(keyOf(layout), *object);
    }
    LinkedCode code = link(*object);
    nameForPerf(*object, code.run, source_.label);
    return code;
  }

  const Source& source_;
  Machine& machine_;
  Room room_;
  std::unique_ptr<lift::Interior> interior_;
  std::optional<lift::Kernel> border_;  ///< It suits every thread, where `kernel_` suits only the interior.
  lift::Kernel kernel_;
  const Atomics atomics_{border_ ? *border_ : kernel_};
  const bool hasLoops_ = kernel_.has(ir::Op::Loop);
  std::string facts_;
  Candidates candidates_;
  const SlowPaths slowPaths_{kernel_, candidates_, border_ ? *border_ : kernel_, atomics_};
  UnitShape unit_;
  std::array<Version, Autotuner::maxVersions> versions_;
  device::ForkSafeMutex mutex_;
  std::size_t prepared_ = 1;
  std::optional<Autotuner> autotuner_;
};

class CpuProgram final : public device::Program {
public:
  CpuProgram(Machine& machine, const lift::Module& module, const device::Label& label)
      : source_{machine, module, label}, shader_(module.lifted()), planes_(shader_, machine) {}

  device::Ticket launch(const device::Launch& given) override {
    lift::OrderedLaunch launch(shader_, given, true);
    if (launch.isEmpty()) return 0;
    lift::Specialisation specialisation(shader_, launch);
    const PlaneChooser::Use use(planes_, launch, specialisation);
    Variant& variant = variantFor(launch, specialisation, Purpose::Launch);
    lift::forgetOverwritten(shader_, given);
    variant.launch(launch);
    return 0;
  }

  bool prepare(const device::Launch& given, device::Effort effort) override try {
    const bool mayCompile = effort == device::Effort::Compile;
    lift::OrderedLaunch launch(shader_, given, true);
    Variant& variant = variantFor(launch, {shader_, launch}, mayCompile ? Purpose::Prepare : Purpose::LoadFromCache);
    if (mayCompile) variant.compileAlternatives();
    return true;
  } catch (const cache::NotCached&) {
    return false;
  }

private:
  Variant& variantFor(lift::OrderedLaunch& launch, const lift::Specialisation& specialisation, Purpose purpose) {
    const Target& target = source_.machine.target;
    Room room = shader_.isCompute() ? Room::of(target, shader_.groupSize, 1)
                                    : Room::of(target, launch.loops.size[0], launch.loops.size[1]);
    room.exceedsCache = launch.bytes > source_.machine.cacheBytes;
    const bool isLarge =
        countOf(launch.wholeLoops.size) + std::size_t{launch.groups} * shader_.groupSize >= threadsWorthAssuming;
    // A group of one thread works through a whole tile.
    const bool mayAssume =
        (isLarge && (shader_.isCompute() ? divides_ : shader_.usesPosition)) || shader_.groupSize == 1;
    std::string key = specialisation.key();
    key += {static_cast<char>(room.gangs), static_cast<char>(room.parts),
            static_cast<char>(2 * static_cast<int>(room.ifWhole) + room.exceedsCache), 0};
    // The last of the variants assumes nothing.
    for (key.back() = mayAssume ? mostExamples : 0;; --key.back()) {
      Variant& variant = variants_.get(key, [&] {
        const device::Clock::time_point start = device::Clock::now();
        auto made = std::make_unique<Variant>(source_, shader_, specialisation, room,
                                              key.back() != 0 ? &launch : nullptr, purpose);
        source_.label.compiled(start);
        return made;
      });
      if (variant.canRun(launch)) return variant;
    }
  }

  Source source_;
  const lift::Shader& shader_;
  /// As the threads of a compute shader do to find their position, mostly for nothing.
  bool divides_ = shader_.has(ir::Op::URem);
  PlaneChooser planes_;
  cache::Variants<Variant> variants_;
};

}  // namespace

std::unique_ptr<device::Program> loadProgram(Machine& machine, const lift::Module& module, const device::Label& label) {
  return std::make_unique<CpuProgram>(machine, module, label);
}

}  // namespace brcc::cpu
