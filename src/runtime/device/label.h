// What users call a program, and how its engine tells them where time goes.
#pragma once

#include <chrono>
#include <cstdio>
#include <memory>
#include <string>
#include <string_view>

namespace brcc::ir {
struct Function;
}

namespace brcc::device {

using Clock = std::chrono::steady_clock;

/// Any thread may call it, during a launch or in the background.
class Observer {
public:
  virtual ~Observer() = default;
  virtual void compiled(Clock::time_point /*start*/) {}
  virtual void tookSlowPath(std::string_view /*reason*/) {}
  /// Of a mistake in the program.
  virtual void report(std::string_view line) { std::fwrite(line.data(), 1, line.size(), stderr); }
  virtual bool isProfiling() const { return false; }
  /// With what it has left. `lift/pass_table.h` has the names.
  virtual void ranPass(std::string_view /*pass*/, const ir::Function& /*function*/) {}
};

/// A program keeps a copy.
struct Label {
  std::string name = "shader";         ///< The kernel's, as in its source. Several programs may have one name.
  bool isPartOfCall = false;           ///< Otherwise each launch counts as a call of the kernel, as in CAL.
  std::shared_ptr<Observer> observer;  ///< It may be null.

  /// Code has been made, or taken from a cache, from `start` until now.
  void compiled(Clock::time_point start) const {
    if (observer) observer->compiled(start);
  }
  /// For each launch that takes it. Reasons are counted by their text, so they hold no sizes.
  void tookSlowPath(std::string_view reason) const {
    if (observer) observer->tookSlowPath(reason);
  }
};

}  // namespace brcc::device
