#include "runtime/engines/check/memory.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/device/element.h"

namespace brcc::check {
namespace {

/// As Brook+ writes them: the last dimension first.
std::string subscripts(const Value& numbers, unsigned rank, Word addend) {
  std::string text;
  while (rank-- != 0) text += fmt::format("[{}]", asInt(numbers[rank] + addend));
  return text;
}

}  // namespace

std::byte* elementAt(const device::View& view, std::size_t x, std::size_t y) {
  return view.buffer->hostData() + view.byteOffset + std::min(y * view.pitch + x, view.last()) * view.format.bytes();
}

void checkGather(Reporter& reporter, const Access& access, const Value& indices, const Value& last, unsigned rank) {
  auto fits = [&](const Value& tried) {
    return std::equal(tried.begin(), tried.begin() + rank, last.begin(), std::less_equal());
  };
  if (fits(indices)) return;
  reporter.report(Finding::ClampedGather, access.instruction, access.thread, [&] {
    Value swapped = indices;
    std::reverse(swapped.begin(), swapped.begin() + rank);
    return fmt::format(
        "the gather at {} is outside its stream of size {}, and was clamped{}", subscripts(indices, rank, 0),
        subscripts(last, rank, 1),
        fits(swapped) ? "; swapping the indices would fit: a stream of {width, height} is indexed [y][x]" : "");
  });
}

bool GlobalMemory::contains(const Access& access, std::uint32_t index, const char* consequence) {
  if (index < view_.width) return true;
  reporter_.report(Finding::ScatterRange, access.instruction, access.thread,
                   [&] { return fmt::format("{} is out of range, so {}", name_, consequence); });
  return false;
}

Value GlobalMemory::load(const Access& access, std::uint32_t index) {
  if (!contains(access, index, "the read gives 0")) return {};
  return device::loadElement(elementAt(view_, index, 0), view_.format);
}

bool GlobalMemory::isOrdered(const LastStore& earlier, const Access& later) const {
  if (earlier.thread == later.thread) return true;
  return threadsPerGroup_ != 0 && earlier.thread / threadsPerGroup_ == later.thread / threadsPerGroup_ &&
         earlier.phase != later.phase;
}

void GlobalMemory::store(const Access& access, std::uint32_t index, const Value& value, unsigned lanes, bool isAtomic) {
  if (!contains(access, index, "the store is dropped")) return;
  if (!stores_) stores_.reset(static_cast<LastStore*>(std::calloc(view_.width, sizeof(LastStore))));
  if (!stores_) throw device::Error("there is not enough memory to watch the scatter");

  std::byte* element = elementAt(view_, index, 0);
  const Value before = device::loadElement(element, view_.format);
  Value after = before;
  for (unsigned lane = 0; lane < 4; ++lane)
    if ((lanes >> lane & 1) != 0) after[lane] = value[lane];
  device::storeElement(element, view_.format, after);
  after = device::loadElement(element, view_.format);

  LastStore& last = stores_[index];
  bool overwrites = false;
  for (unsigned lane = 0; lane < 4; ++lane) overwrites |= (last.lanes >> lane & 1) != 0 && after[lane] != before[lane];
  if (overwrites && !(isAtomic && last.isAtomic) && !isOrdered(last, access))
    reporter_.report(Finding::ScatterConflict, access.instruction, access.thread, [&] {
      return fmt::format("stores to element {} of {}, where {} stored a different value", index, name_,
                         reporter_.nameThread(last.thread));
    });
  last = {access.thread, access.phase, isAtomic, last.thread == access.thread ? last.lanes | lanes : lanes};
}

Word GlobalMemory::update(const Access& access, std::uint32_t index, const Change& change) {
  if (!contains(access, index, "nothing is changed")) return 0;
  const Word old = load(access, index)[0];
  store(access, index, {change(old)}, 1, true);
  return old;
}

void SharedMemory::clear() { std::ranges::fill(cells_, Cell{}); }

void SharedMemory::reportRace(const Access& access, const char* verb, std::uint32_t other, const char* otherVerb) {
  reporter_.report(Finding::SharedRace, access.instruction, access.thread, [&] {
    return fmt::format("race on shared memory: {} what {} {}, with no syncGroup() between", verb,
                       reporter_.nameThread(other), otherVerb);
  });
}

Word SharedMemory::load(const Access& access, std::uint32_t address) {
  Cell& cell = cells_[address];
  if (cell.writePhase == access.phase && cell.writer != access.thread)
    reportRace(access, "reads", cell.writer, "writes");
  if (std::exchange(cell.readPhase, access.phase) != access.phase) cell.firstReader = access.thread;
  return cell.value;
}

void SharedMemory::store(const Access& access, std::uint32_t address, Word value) {
  Cell& cell = cells_[address];
  const bool isChange = value != cell.value;
  if (cell.writePhase == access.phase && cell.writer != access.thread && isChange)
    reportRace(access, "writes", cell.writer, "also writes");
  if (cell.readPhase == access.phase && cell.firstReader != access.thread && (isChange || cell.writePhase == 0))
    reportRace(access, "writes", cell.firstReader, "reads");
  if (!isChange && cell.writePhase != 0) return;
  cell.value = value;
  cell.writer = access.thread;
  cell.writePhase = access.phase;
  cell.isAtomic = false;
}

Word SharedMemory::update(const Access& access, std::uint32_t address, const Change& change) {
  Cell& cell = cells_[address];
  if (cell.writePhase == access.phase && cell.writer != access.thread && !cell.isAtomic)
    reportRace(access, "updates", cell.writer, "writes");
  const Word old = std::exchange(cell.value, change(cell.value));
  if (old == cell.value && cell.writePhase != 0) return old;
  if (cell.readPhase == access.phase && cell.firstReader != access.thread)
    reportRace(access, "updates", cell.firstReader, "reads");
  cell.writer = access.thread;
  cell.writePhase = access.phase;
  cell.isAtomic = true;
  return old;
}

Word& SharedMemory::unwatched(std::uint32_t address) {
  Cell& cell = cells_[address];
  if (cell.writePhase == 0) cell.writePhase = ~0U;
  return cell.value;
}

}  // namespace brcc::check
