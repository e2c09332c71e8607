// The memory that a launch reads and writes, with a watch for the mistakes that hardware hides.
#pragma once

#include <cstdlib>
#include <functional>
#include <memory>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/engines/check/reporter.h"
#include "runtime/engines/check/value.h"

namespace brcc::check {

/// Who touches memory, and when.
struct Access {
  const il::Instruction& instruction;
  std::uint32_t thread;
  std::uint32_t phase;  ///< Starts at 1 in each group, and rises at each barrier.
};

std::byte* elementAt(const device::View& view, std::size_t x, std::size_t y);

/// Notes a gather whose `indices` are not all from 0 to `last`. They are x first, and `rank` of them count.
void checkGather(Reporter& reporter, const Access& access, const Value& indices, const Value& last, unsigned rank);

using Change = std::function<Word(Word)>;

/// `g[]`, a UAV or an SRV, as one row of elements.
class GlobalMemory {
public:
  GlobalMemory(std::string name, const device::View& view, std::uint32_t threadsPerGroup, Reporter& reporter)
      : name_(std::move(name)), view_(view), threadsPerGroup_(threadsPerGroup), reporter_(reporter) {}

  std::uint32_t size() const { return view_.width; }
  Value load(const Access& access, std::uint32_t index);
  /// Bit i of `lanes` stores lane i.
  void store(const Access& access, std::uint32_t index, const Value& value, unsigned lanes, bool isAtomic = false);
  /// Changes lane x atomically, and gives its old value.
  Word update(const Access& access, std::uint32_t index, const Change& change);

private:
  struct LastStore {
    std::uint32_t thread;
    std::uint32_t phase : 27;
    std::uint32_t isAtomic : 1;
    std::uint32_t lanes : 4;
  };

  bool contains(const Access& access, std::uint32_t index, const char* consequence);
  bool isOrdered(const LastStore& earlier, const Access& later) const;

  std::string name_;
  device::View view_;
  std::uint32_t threadsPerGroup_;
  Reporter& reporter_;
  /// From `calloc`, so that a large buffer costs only the pages that are touched.
  std::unique_ptr<LastStore[], void (*)(void*)> stores_{nullptr, std::free};
};

/// One group's shared memory, in dwords.
class SharedMemory {
public:
  SharedMemory(std::uint32_t dwords, Reporter& reporter) : cells_(dwords), reporter_(reporter) {}

  void clear();
  bool isWritten(std::uint32_t address) const { return cells_[address].writePhase != 0; }
  Word load(const Access& access, std::uint32_t address);
  void store(const Access& access, std::uint32_t address, Word value);
  /// Changes it atomically, and gives the old value.
  Word update(const Access& access, std::uint32_t address, const Change& change);
  /// For an access to part of a dword, which is no race with one to another part.
  Word& unwatched(std::uint32_t address);

private:
  struct Cell {
    Word value = 0;
    std::uint32_t writer = 0, writePhase = 0;
    /// Threads take turns, so only the first reader of a phase can be another thread than a later writer.
    std::uint32_t firstReader = 0, readPhase = 0;
    bool isAtomic = false;  ///< Whether the last write was.
  };

  void reportRace(const Access& access, const char* verb, std::uint32_t other, const char* otherVerb);

  std::vector<Cell> cells_;
  Reporter& reporter_;
};

}  // namespace brcc::check
