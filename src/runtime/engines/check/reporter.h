// Tells the user what a shader did wrong.
#pragma once

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "core/il/program.h"
#include "runtime/device/device.h"
#include "runtime/device/fork.h"
#include "runtime/engines/check/names.h"

namespace brcc::check {

enum class Finding : std::uint8_t {
  ClampedGather,
  ScatterRange,
  ScatterConflict,
  ScatterRace,
  ArrayRange,
  ArrayUninitialised,
  SharedRange,
  SharedRace,
  SharedUninitialised,
  PartialBarrier,
};

/// Who does something, and with which instruction. Threads are numbered as `vaTid0` and `vObjIndex0` number them.
struct Access {
  const il::Instruction& instruction;
  std::uint32_t thread;
};

/// Remembers what has been reported, so that each line reports each kind of finding once for each array.
class History {
public:
  /// The source file or what stands for the shader, the line, the finding, and the array.
  using Key = std::tuple<std::string, std::uint32_t, Finding, std::string>;

  /// Whether all earlier reports of it were of a lower degree, which is at least 1.
  bool isWorse(const Key& key, unsigned degree);

private:
  device::ForkSafeMutex mutex_;
  std::map<Key, unsigned> degrees_;
};

/// Reports on one launch.
class Reporter {
public:
  Reporter(History& history, const std::string& shaderKey, const il::Program& program, const Names& names,
           const device::Launch& launch, device::Observer& observer)
      : observer_(observer),
        history_(history),
        shaderKey_(shaderKey),
        program_(program),
        names_(names),
        launch_(launch) {}

  /// `describe` gives the message; it is not called for an instruction that has had the finding in this launch.
  void report(Finding finding, const Access& access, auto describe) {
    if (!seenInLaunch_.insert({&access.instruction, finding}).second) return;
    const std::string message = describe();
    reportIfWorse(finding, access, withoutNumbers(message), 1, message);
  }
  void reportIfWorse(Finding finding, const Access& access, const std::string& array, unsigned degree,
                     const std::string& message);

  std::string nameThread(std::uint32_t thread) const;
  const Names& names() const { return names_; }
  const device::Launch& launch() const { return launch_; }

private:
  /// What remains of a message tells its array from others.
  static std::string withoutNumbers(std::string_view message);

  device::Observer& observer_;
  History& history_;
  const std::string& shaderKey_;
  const il::Program& program_;
  const Names& names_;
  const device::Launch& launch_;
  std::set<std::pair<const il::Instruction*, Finding>> seenInLaunch_;  ///< Spares the history's lock.
};

}  // namespace brcc::check
