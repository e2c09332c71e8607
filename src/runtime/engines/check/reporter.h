// Tells the user what a shader did wrong.
#pragma once

#include <fmt/format.h>

#include <mutex>
#include <set>
#include <string>
#include <tuple>

#include "core/il/program.h"
#include "runtime/device/device.h"

namespace brcc::check {

enum class Finding : std::uint8_t {
  ClampedGather,
  ScatterRange,
  ScatterConflict,
  ArrayRange,
  SharedRange,
  SharedRace,
  SharedUninitialised,
  PartialBarrier,
};

/// Remembers what has been reported, so that each line reports each kind of finding once.
class History {
public:
  /// `origin` is the source file, or else stands for the shader.
  bool isNew(const std::string& origin, std::uint32_t line, Finding finding);

private:
  std::mutex mutex_;
  std::set<std::tuple<std::string, std::uint32_t, Finding>> seen_;
};

/// Reports on one launch, to stderr. Threads are numbered as `vaTid0` and `vObjIndex0` number them.
class Reporter {
public:
  Reporter(History& history, const std::string& shaderKey, const il::Program& program, device::Rectangle pixels)
      : history_(history), shaderKey_(shaderKey), program_(program), pixels_(pixels) {}

  /// `describe` gives the message; it is not called for a repeat.
  void report(Finding finding, const il::Instruction& instruction, std::uint32_t thread, auto describe) {
    if (isNew(finding, instruction)) print(finding, instruction, thread, describe());
  }

  std::string nameThread(std::uint32_t thread) const;

private:
  bool isNew(Finding finding, const il::Instruction& instruction);
  void print(Finding finding, const il::Instruction& instruction, std::uint32_t thread, const std::string& message);

  History& history_;
  const std::string& shaderKey_;
  const il::Program& program_;
  device::Rectangle pixels_;
  std::set<std::pair<const il::Instruction*, Finding>> seenInLaunch_;  ///< Spares the history's lock.
};

}  // namespace brcc::check
