// The memory that a launch reads and writes, with a watch for the mistakes that hardware hides.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "runtime/device/device.h"
#include "runtime/engines/check/races.h"
#include "runtime/engines/check/reporter.h"
#include "runtime/engines/check/value.h"

namespace brcc::check {

std::byte* elementAt(const device::View& view, std::size_t x, std::size_t y);

using Change = std::function<Word(Word)>;

/// `g[]`, a UAV or an SRV, as one row of elements. Bit i of `lanes` stands for lane i.
class GlobalMemory {
public:
  /// `slot` is `g`, or a name in the IL such as `uav0`.
  GlobalMemory(std::string slot, const device::View& view, const Clock& clock, Reporter& reporter)
      : slot_(std::move(slot)), view_(view), clock_(clock), reporter_(reporter) {}

  std::uint32_t size() const { return view_.width(); }
  /// Gives all lanes, but watches only those named.
  Value load(const Access& access, std::uint32_t index, unsigned lanes);
  void store(const Access& access, std::uint32_t index, const Value& value, unsigned lanes, bool isAtomic = false);
  /// Changes lane x atomically, and gives its old value.
  Word update(const Access& access, std::uint32_t index, const Change& change);

private:
  bool contains(const Access& access, std::uint32_t index, const char* consequence);
  AccessHistory& historyOf(std::uint32_t index);
  std::string nameOf(std::uint32_t index) const;

  std::string slot_;
  device::View view_;
  const Clock& clock_;
  Reporter& reporter_;
  /// Made in pages as they are reached, since a buffer may be huge and barely used.
  std::vector<std::unique_ptr<AccessHistory[]>> histories_;
};

/// One group's shared memory, in dwords: the threads' slices, and then the arrays.
class SharedMemory {
public:
  SharedMemory(const il::Program& program, std::uint32_t dwords, const Clock& clock, Reporter& reporter)
      : program_(program), cells_(dwords), clock_(clock), reporter_(reporter) {}

  void clear();
  bool isWritten(std::uint32_t address) const { return cells_[address].isWritten; }
  Word load(const Access& access, std::uint32_t address);
  void store(const Access& access, std::uint32_t address, Word value, bool isAtomic = false);
  /// Changes it atomically, and gives the old value.
  Word update(const Access& access, std::uint32_t address, const Change& change);
  /// For an access to part of a dword, which is no race with one to another part.
  Word& unwatched(std::uint32_t address);

  void reportUninitialised(const Access& access, std::uint32_t address);

private:
  struct Cell {
    Word value = 0;
    bool isWritten = false;
    AccessHistory history;
  };

  std::string nameOf(std::uint32_t address) const;
  void reportRace(const Access& access, std::uint32_t address, const char* verb, Rival rival);

  const il::Program& program_;
  std::vector<Cell> cells_;
  const Clock& clock_;
  Reporter& reporter_;
};

}  // namespace brcc::check
