#include "runtime/engines/cpu/run.h"

#include "core/support/standard_arithmetic.h"
#include "runtime/engines/cpu/host_buffer.h"

namespace brcc::cpu {
namespace {

/// Holds any shared memory, and still fits the small stacks that some programs give their threads.
constexpr std::size_t maxScratchOnStack = 64 << 10;

void drainStores() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

Extent extentOf(const lift::Memory& memory, const device::Launch& launch) {
  // Threads whose index is not valid read the first element, and drop it.
  static constexpr device::ConstantSlot spare{};
  const Extent nothing{&spare, &spare};
  if (!memory.isBound()) return nothing;
  if (!memory.isStream()) {
    const std::span<const device::ConstantSlot> slots = lift::slotsOf(memory, launch);
    return slots.empty() ? nothing : Extent{slots.data(), slots.data() + slots.size()};
  }
  const device::View& view = lift::viewOf(memory, launch);
  const std::size_t size = view.buffer->size();
  if (view.byteOffset + memory.format.bytes() > size) return nothing;
  const std::byte* data = view.buffer->hostData();
  return {data + view.byteOffset, data + size};
}

}  // namespace

Run::Run(const lift::Kernel& kernel, const device::Launch& launch, UnitShape unit, std::size_t cacheBytes)
    : area_(kernel.isCompute() ? device::Rectangle{0, 0, 1, launch.groups} : launch.pixels),
      unit_(unit),
      unitsPerRow_((area_.width + unit.width - 1) / unit.width) {
  for (const lift::Parameter& parameter : kernel.parameters) parameters_.push_back(lift::valueOf(parameter, launch));
  for (const lift::Memory& memory : kernel.memories) {
    memories_.push_back(extentOf(memory, launch));
    if (!memory.isStream()) continue;
    const device::View& view = lift::viewOf(memory, launch);
    bytes_ += std::uint64_t{view.height} * view.width * view.format.bytes();
  }
  exceedsCache_ = bytes_ > cacheBytes;
}

void Run::operator()(const LinkedCode& code, std::uint64_t begin, std::uint64_t end) const {
  const StandardArithmetic arithmetic;
  alignas(vectorAlignment) std::array<std::byte, maxScratchOnStack> nearby;
  std::optional<HostBuffer> large;
  std::byte* scratch = code.needs.scratchBytes <= nearby.size()
                           ? nearby.data()
                           : large.emplace(code.needs.scratchBytes, HostBuffer::Contents::Any).hostData();
  while (begin != end) {
    const std::uint64_t row = begin / unitsPerRow_;
    const std::uint64_t first = begin % unitsPerRow_;
    // Units are joined into one call where that keeps the order of their pixels.
    const std::uint64_t count = unit_.height == 1 ? std::min(end - begin, unitsPerRow_ - first) : 1;
    const std::uint64_t rows = count == unitsPerRow_ ? (end - begin) / count : 1;
    const auto x = [&](std::uint64_t units) {
      return area_.x + std::min<std::uint64_t>(units * unit_.width, area_.width);
    };
    const auto y = [&](std::uint64_t units) {
      return area_.y + std::min<std::uint64_t>(units * unit_.height, area_.height);
    };
    code.run(parameters_.data(), memories_.data(), scratch, exceedsCache_, x(first), x(first + count), y(row),
             y(row + rows));
    begin += count * rows;
  }
  // Stores that bypass the cache are ordered by nothing weaker.
  if (exceedsCache_) drainStores();
}

}  // namespace brcc::cpu
