#include "runtime/engines/cpu/cpu_program.h"

#include <fmt/format.h>
#include <llvm/ADT/SmallVector.h>

#include <cfenv>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

#include "runtime/device/shader.h"
#include "runtime/engines/cache/variants.h"
#include "runtime/engines/cpu/compiler.h"
#include "runtime/engines/cpu/gang_size.h"
#include "runtime/engines/cpu/host_buffer.h"
#include "runtime/engines/cpu/linker.h"
#include "runtime/lift/legacy_products.h"

namespace brcc::cpu {
namespace {

/// Holds any shared memory, and still fits the small stacks that some programs give their threads.
constexpr std::size_t maxScratchOnStack = 64 << 10;

/// Keeps denormals and rounds to nearest, whatever the host program has chosen for itself.
class StandardArithmetic {
public:
#if defined(__x86_64__)
  StandardArithmetic() {
    if (isChanged()) _mm_setcsr(_MM_MASK_MASK);
  }
  ~StandardArithmetic() {
    if (isChanged()) _mm_setcsr(saved_);
  }

private:
  bool isChanged() const { return (saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK; }

  unsigned saved_ = _mm_getcsr();
#else
  StandardArithmetic() {
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~StandardArithmetic() { std::fesetenv(&saved_); }

private:
  std::fenv_t saved_{};
#endif
};

struct Variant {
  Variant(const lift::Kernel& kernel, LinkedCode code)
      : parameters(kernel.parameters), memories(kernel.memories), code(std::move(code)) {}

  std::vector<lift::Parameter> parameters;
  std::vector<lift::Memory> memories;
  LinkedCode code;
  Workers::Cost cost = Workers::unknownCost;
};

/// One launch, cut into units of work: groups, or gangs row by row.
class Run {
public:
  Run(const Machine& machine, const Variant& variant, const device::Launch& launch, bool isCompute)
      : code_(variant.code),
        area_(isCompute ? device::Rectangle{0, 0, 1, launch.groups} : launch.pixels),
        unitsPerRow_((area_.width + code_.needs.gangSize - 1) / code_.needs.gangSize) {
    for (const lift::Parameter& parameter : variant.parameters) parameters_.push_back(lift::valueOf(parameter, launch));
    std::uint64_t bytes = 0;
    for (const lift::Memory& memory : variant.memories) {
      memories_.push_back(addressOf(memory, launch));
      if (memory.isStream())
        bytes += lift::viewOf(memory, launch).height * std::uint64_t{lift::viewOf(memory, launch).width} *
                 memory.format.bytes();
    }
    exceedsCache_ = bytes > machine.cacheBytes;
  }

  std::uint64_t units() const { return unitsPerRow_ * area_.height; }

  void operator()(std::uint64_t begin, std::uint64_t end) const {
    const StandardArithmetic arithmetic;
    alignas(vectorAlignment) std::array<std::byte, maxScratchOnStack> nearby;
    std::optional<HostBuffer> large;
    std::byte* scratch =
        code_.needs.scratchBytes <= nearby.size() ? nearby.data() : large.emplace(code_.needs.scratchBytes).hostData();
    while (begin != end) {
      const std::uint64_t row = begin / unitsPerRow_;
      const std::uint64_t first = begin % unitsPerRow_;
      const std::uint64_t count = std::min(end - begin, unitsPerRow_ - first);
      const std::uint64_t rows = count == unitsPerRow_ ? (end - begin) / count : 1;
      const std::uint64_t gangSize = code_.needs.gangSize;
      code_.run(parameters_.data(), memories_.data(), scratch, exceedsCache_, area_.x + first * gangSize,
                area_.x + std::min<std::uint64_t>((first + count) * gangSize, area_.width), area_.y + row,
                area_.y + row + rows);
      begin += count * rows;
    }
    // Stores that bypass the cache are ordered by nothing weaker.
    if (exceedsCache_) drainStores();
  }

private:
  static void drainStores() {
#if defined(__x86_64__)
    _mm_sfence();
#endif
  }

  static void* addressOf(const lift::Memory& memory, const device::Launch& launch) {
    if (!memory.isBound()) return nullptr;
    if (memory.isStream()) {
      const device::View& view = lift::viewOf(memory, launch);
      return view.buffer->hostData() + view.byteOffset;
    }
    // Threads whose index is not valid read the first slot, and drop it.
    static constexpr device::ConstantSlot spare{};
    const std::span<const device::ConstantSlot> slots = lift::slotsOf(memory, launch);
    return const_cast<device::ConstantSlot*>(slots.empty() ? &spare : slots.data());
  }

  const LinkedCode& code_;
  device::Rectangle area_;
  std::uint64_t unitsPerRow_;
  llvm::SmallVector<std::uint32_t, 64> parameters_;
  llvm::SmallVector<void*, 16> memories_;
  bool exceedsCache_ = false;
};

class CpuProgram final : public device::Program {
public:
  CpuProgram(Machine& machine, std::string_view il, const device::Label& label)
      : machine_(machine), il_(il), label_(label), shader_(lift::lift(device::readShader(il))) {}

  device::Ticket launch(const device::Launch& launch) override {
    if (shader_.isCompute() ? launch.groups == 0 : launch.pixels.width == 0 || launch.pixels.height == 0) return 0;
    const lift::Specialisation specialisation(shader_, launch);
    const unsigned parts = usefulParts(machine_.target, shader_.isCompute() ? shader_.groupSize : launch.pixels.width);
    Variant& variant =
        variants_.get(specialisation.key() + static_cast<char>(parts), [&] { return build(specialisation, parts); });
    const Run run(machine_, variant, launch, shader_.isCompute());
    machine_.workers.run(run.units(), variant.cost, run);
    return 0;
  }

private:
  std::unique_ptr<Variant> build(const lift::Specialisation& specialisation, unsigned parts) const {
    const StandardArithmetic arithmetic;
    const device::Clock::time_point start = device::Clock::now();
    lift::Kernel kernel = lift::specialise(shader_, specialisation);
    if (machine_.target.hasFma) lift::speculateLegacyProducts(kernel);
    const std::string key =
        fmt::format("{} {} {} {}\n{}", machine_.target.name, hostProcessor(), parts, specialisation.key(), il_);
    std::optional<std::string> object = machine_.cache.find(key);
    if (!object) {
      object = compile(kernel, machine_.target, parts);
      machine_.cache.store(key, *object);
    }
    auto variant = std::make_unique<Variant>(kernel, link(*object));
    label_.compiled(start);
    return variant;
  }

  Machine& machine_;
  std::string il_;
  device::Label label_;
  lift::Shader shader_;
  cache::Variants<Variant> variants_;
};

}  // namespace

std::unique_ptr<device::Program> loadProgram(Machine& machine, std::string_view il, const device::Label& label) {
  const StandardArithmetic arithmetic;
  return std::make_unique<CpuProgram>(machine, il, label);
}

}  // namespace brcc::cpu
