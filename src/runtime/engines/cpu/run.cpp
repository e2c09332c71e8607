#include "runtime/engines/cpu/run.h"

#include "core/ir/editor.h"
#include "core/support/standard_arithmetic.h"
#include "runtime/engines/cpu/host_buffer.h"
#include "runtime/engines/cpu/interruption.h"
#include "runtime/engines/cpu/planes/vector_buffer.h"

namespace brcc::cpu {
namespace {

/// Holds any shared memory, and still fits the small stacks that some programs give their threads.
constexpr std::size_t maxScratchOnStack = 64 << 10;

void drainStores() {
#if defined(__x86_64__)
  _mm_sfence();
#endif
}

MemoryBounds boundsOf(const lift::Memory& memory, const device::Launch& launch) {
  // Threads whose index is not valid read the first element, and drop it.
  static constexpr device::ConstantSlot spare{};
  const MemoryBounds nothing{std::as_bytes(std::span(spare)).data(), std::as_bytes(std::span(spare)).data()};
  if (!memory.isBound()) return nothing;
  if (!memory.isStream()) {
    const std::span<const std::byte> slots = std::as_bytes(lift::slotsOf(memory, launch));
    return slots.empty() ? nothing : MemoryBounds{slots.data(), slots.data() + slots.size()};
  }
  const device::View& view = lift::viewOf(memory, launch);
  const std::size_t size = view.buffer->size();
  if (view.byteOffset + memory.format.bytes() > size) return nothing;
  const std::size_t end = memory.isScattered()
                              ? std::min<std::size_t>(view.byteOffset + (view.last() + 1) * view.format.bytes(), size)
                              : size;
  VectorBuffer* vectors = VectorBuffer::from(view.buffer);
  const std::byte* data = vectors != nullptr ? vectors->plane(memory.plane.value_or(0)) : view.buffer->hostData();
  if (!memory.plane) return {data + view.byteOffset, data + end};
  return {data + view.byteOffset / view.format.lanes, data + end / view.format.lanes};
}

}  // namespace

void passPlanesAsParameters(lift::Kernel& kernel) {
  if (kernel.loops <= 2) return;
  ir::Editor editor(kernel.function);
  editor.rewrite([&](const ir::Inst& inst) -> std::optional<ir::Value> {
    if (inst.op != ir::Op::Pixel || inst.lane < 2) return std::nullopt;
    return kernel.read(editor, {lift::Parameter::Kind::Derived, inst.lane});
  });
}

Run::Run(const lift::Kernel& kernel, const lift::OrderedLaunch& launch, UnitShape unit, bool bypassesCache)
    : kernel_(kernel),
      area_(kernel.isCompute() ? Box::rectangle(0, 0, 1, launch.groups) : launch.loops),
      unit_(unit),
      unitsPerRow_((area_.size[0] + unit.width - 1) / unit.width),
      unitsPerPlane_(unitsPerRow_ * ((area_.size[1] + unit.height - 1) / unit.height)),
      bypassesCache_(bypassesCache) {
  if (launch.isCutIntoRows) {
    firstColumn_ = launch.threads.offset[0] % area_.size[0];
    lastRowEnd_ = (launch.threads.end(0) - 1) % area_.size[0] + 1;
  }
  for (const lift::Parameter& parameter : kernel.parameters) parameters_.push_back(lift::valueOf(parameter, launch));
  for (const lift::Memory& memory : kernel.memories) memories_.push_back(boundsOf(memory, launch));
}

void Run::operator()(const LinkedCode& code, std::uint64_t begin, std::uint64_t end) const {
  const StandardArithmetic arithmetic;
  alignas(vectorAlignment) std::array<std::byte, maxScratchOnStack> nearby;
  std::optional<HostBuffer> large;
  std::byte* scratch = code.needs.scratchBytes <= nearby.size()
                           ? nearby.data()
                           : large.emplace(code.needs.scratchBytes, HostBuffer::Contents::Any).hostData();
  // Before the call, since an interruption runs no destructors.
  decltype(parameters_) inPlane;
  if (kernel_.loops > 2) inPlane = parameters_;
  runInterruptibly([&] {
    kernel_.loops > 2 ? runPlanes(code, inPlane, scratch, begin, end)
                      : runInPlane(code, parameters_.data(), scratch, begin, end);
  });
  // Stores that bypass the cache are ordered by nothing weaker.
  if (bypassesCache_) drainStores();
}

void Run::runPlanes(const LinkedCode& code, std::span<std::uint32_t> parameters, std::byte* scratch,
                    std::uint64_t begin, std::uint64_t end) const {
  // The kernel may use neither position.
  std::uint32_t unused = 0;
  const auto positionAlong = [&](unsigned loop) -> std::uint32_t& {
    const auto found = std::ranges::find(kernel_.parameters, lift::Parameter{lift::Parameter::Kind::Derived, loop});
    return found != kernel_.parameters.end() ? parameters[found - kernel_.parameters.begin()] : unused;
  };
  std::uint32_t &z = positionAlong(2), &w = positionAlong(3);
  const std::uint64_t plane = begin / unitsPerPlane_;
  Extent position = sum(area_.offset, positionOf(plane, {1, 1, area_.size[2], area_.size[3]}));
  for (std::uint64_t first = plane * unitsPerPlane_; first < end; first += unitsPerPlane_) {
    z = position[2];
    w = position[3];
    runInPlane(code, parameters.data(), scratch, std::max(begin, first) - first, std::min(end - first, unitsPerPlane_));
    if (++position[2] == area_.end(2)) position = {0, 0, area_.offset[2], position[3] + 1};
  }
}

void Run::runInPlane(const LinkedCode& code, const std::uint32_t* parameters, std::byte* scratch, std::uint64_t begin,
                     std::uint64_t end) const {
  const auto x = [&](std::uint64_t units) {
    return area_.offset[0] + std::min<std::uint64_t>(units * unit_.width, area_.size[0]);
  };
  const auto y = [&](std::uint64_t units) {
    return area_.offset[1] + std::min<std::uint64_t>(units * unit_.height, area_.size[1]);
  };
  // Gangs that go down columns must find the rows still in the cache.
  constexpr std::uint64_t threadsInCache = 1 << 14, leastRows = 4;
  const auto runRectangle = [&](std::uint32_t x0, std::uint32_t x1, std::uint32_t y0, std::uint32_t y1) {
    const auto run = [&](std::uint32_t from, std::uint32_t to, std::uint32_t top, std::uint32_t bottom) {
      if (from < to && top < bottom)
        code.run(parameters, memories_.data(), scratch, takesLocks_, from, to, top, bottom);
    };
    const bool startsLate = y0 == area_.offset[1] && x0 < firstColumn_,
               endsEarly = y1 == area_.end(1) && x1 > lastRowEnd_;
    if (startsLate) run(firstColumn_, x1, y0, y0 + 1);
    run(x0, x1, y0 + startsLate, y1 - endsEarly);
    if (endsEarly) run(x0, lastRowEnd_, y1 - 1, y1);
  };
  // A plane of few threads would spend longer on the divisions below.
  if (begin == 0 && end == unitsPerPlane_ && unit_.height == 1 && area_.size[1] <= leastRows)
    return runRectangle(area_.offset[0], area_.end(0), area_.offset[1], area_.end(1));
  const std::uint64_t mostRows = std::max(threadsInCache / area_.size[0], leastRows);
  while (begin != end) {
    const std::uint64_t row = begin / unitsPerRow_;
    const std::uint64_t first = begin % unitsPerRow_;
    // Units are joined into one call where that keeps the order of their pixels.
    const std::uint64_t count = unit_.height == 1 ? std::min(end - begin, unitsPerRow_ - first) : 1;
    const std::uint64_t rows = count == unitsPerRow_ ? std::min((end - begin) / count, mostRows) : 1;
    runRectangle(x(first), x(first + count), y(row), y(row + rows));
    begin += count * rows;
  }
}

}  // namespace brcc::cpu
