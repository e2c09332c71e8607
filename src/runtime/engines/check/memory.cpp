#include "runtime/engines/check/memory.h"

#include <algorithm>

#include "runtime/device/element.h"

namespace brcc::check {
namespace {

constexpr std::uint32_t historiesInPage = 1024;

/// Tells why lockstep did not order the two, if it could have.
const char* excuseOfLockstep(const Clock& clock, const Access& access, Rival rival) {
  return clock.areInLockstep(access.thread, rival.thread)
             ? "; lockstep orders them only across an instruction that their whole wavefront runs"
             : "";
}

}  // namespace

std::byte* elementAt(const device::View& view, std::size_t x, std::size_t y) {
  return view.buffer->hostData() + view.byteOffset + std::min(y * view.pitch() + x, view.last()) * view.format.bytes();
}

std::string GlobalMemory::nameOf(std::uint32_t index) const {
  return reporter_.names().scatterElement(slot_, index, reporter_.launch());
}

bool GlobalMemory::contains(const Access& access, std::uint32_t index, const char* consequence) {
  if (index < view_.width()) return true;
  reporter_.report(Finding::ScatterRange, access,
                   [&] { return fmt::format("a scatter is out of range at {}, so {}", nameOf(index), consequence); });
  return false;
}

AccessHistory& GlobalMemory::historyOf(std::uint32_t index) {
  histories_.resize(view_.width() / historiesInPage + 1);
  std::unique_ptr<AccessHistory[]>& page = histories_[index / historiesInPage];
  if (!page) page = std::make_unique<AccessHistory[]>(historiesInPage);
  return page[index % historiesInPage];
}

Value GlobalMemory::load(const Access& access, std::uint32_t index, unsigned lanes) {
  if (!contains(access, index, "the read gives 0")) return {};
  if (const auto rival = lanes != 0 ? historyOf(index).read(clock_, access.thread, lanes) : std::nullopt) {
    reporter_.report(Finding::ScatterRace, access, [&] {
      return fmt::format("race on a scatter: reads {}, which {} writes{}", nameOf(index),
                         reporter_.nameThread(rival->thread), excuseOfLockstep(clock_, access, *rival));
    });
  }
  return device::loadElement(elementAt(view_, index, 0), view_.format);
}

void GlobalMemory::store(const Access& access, std::uint32_t index, const Value& value, unsigned lanes, bool isAtomic) {
  if (!contains(access, index, "the store is dropped")) return;
  std::byte* element = elementAt(view_, index, 0);
  const Value before = device::loadElement(element, view_.format);
  Value after = before;
  for (unsigned lane = 0; lane < 4; ++lane)
    if (hasLane(lanes, lane)) after[lane] = value[lane];
  device::storeElement(element, view_.format, after);
  after = device::loadElement(element, view_.format);

  unsigned changed = 0;
  for (unsigned lane = 0; lane < 4; ++lane) changed |= after[lane] != before[lane] ? 1U << lane : 0;
  const std::optional<Rival> rival = historyOf(index).write(clock_, access.thread, lanes, changed, isAtomic);
  if (!rival) return;
  reporter_.report(rival->wrote ? Finding::ScatterConflict : Finding::ScatterRace, access, [&] {
    return fmt::format("race on a scatter: stores to {}, {} {} {}{}", nameOf(index), rival->wrote ? "where" : "which",
                       reporter_.nameThread(rival->thread), rival->wrote ? "stored a different value" : "reads",
                       excuseOfLockstep(clock_, access, *rival));
  });
}

Word GlobalMemory::update(const Access& access, std::uint32_t index, const Change& change) {
  if (!contains(access, index, "nothing is changed")) return 0;
  const Word old = load(access, index, 0)[0];
  store(access, index, {change(old)}, 1, true);
  return old;
}

void SharedMemory::clear() { std::ranges::fill(cells_, Cell{}); }

std::string SharedMemory::nameOf(std::uint32_t address) const {
  const std::uint32_t slice = program_.ldsDwordsPerThread, inSlices = slice * program_.threadsPerGroup;
  return address < inSlices ? reporter_.names().sharedElement(address / slice, address % slice)
                            : reporter_.names().sharedElement({}, address - inSlices);
}

void SharedMemory::reportRace(const Access& access, std::uint32_t address, const char* verb, Rival rival) {
  reporter_.report(Finding::SharedRace, access, [&] {
    return fmt::format("race on shared memory: {} {}, which {} {}, with no syncGroup() between{}", verb,
                       nameOf(address), reporter_.nameThread(rival.thread), rival.wrote ? "writes" : "reads",
                       excuseOfLockstep(clock_, access, rival));
  });
}

void SharedMemory::reportUninitialised(const Access& access, std::uint32_t address) {
  reporter_.report(Finding::SharedUninitialised, access,
                   [&] { return fmt::format("reads shared memory that is uninitialised, at {}", nameOf(address)); });
}

Word SharedMemory::load(const Access& access, std::uint32_t address) {
  Cell& cell = cells_[address];
  if (const auto rival = cell.history.read(clock_, access.thread, 1)) reportRace(access, address, "reads", *rival);
  return cell.value;
}

void SharedMemory::store(const Access& access, std::uint32_t address, Word value, bool isAtomic) {
  Cell& cell = cells_[address];
  const bool isChange = value != cell.value || !cell.isWritten;
  if (const auto rival = cell.history.write(clock_, access.thread, 1, isChange, isAtomic))
    reportRace(access, address, isAtomic ? "updates" : "writes", *rival);
  cell.value = value;
  cell.isWritten = true;
}

Word SharedMemory::update(const Access& access, std::uint32_t address, const Change& change) {
  const Word old = cells_[address].value;
  store(access, address, change(old), true);
  return old;
}

Word& SharedMemory::unwatched(std::uint32_t address) {
  cells_[address].isWritten = true;
  return cells_[address].value;
}

}  // namespace brcc::check
