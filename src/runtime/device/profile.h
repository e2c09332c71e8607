// BRT_PROFILE: where a program's time goes. While it is off, nothing here does more than test a flag.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "runtime/device/label.h"

namespace brcc::profile {

using device::Clock;

bool isOn();

/// Turns the profile on, whatever the variable says, until the table is ended and returned. Tables nest.
void beginTable();
std::string endTable();

enum class Activity : std::uint8_t { Call, Launch, Compilation, Transfer };

/// Something of this kernel, or of this kind of transfer, has taken from `start` until now.
void record(Activity activity, std::string_view name, Clock::time_point start, std::uint64_t bytes = 0);

/// Reasons are counted by their text.
void recordSlowPath(std::string_view name, std::string_view reason);
/// What became of a launch, or of a chain of them, and why. These are counted alike.
void recordFusion(std::string_view kernels, std::string_view outcome);

/// While one lives, its thread is in a call of that kernel, which may launch any number of shaders. Make one only if
/// the profile is on.
class Call {
public:
  explicit Call(std::string name);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// The innermost of this thread, or null.
  static const Call* current();
  const std::string& name() const { return name_; }

private:
  std::string name_;
  Clock::time_point start_ = Clock::now();
  const Call* outer_;
};

/// On behalf of the current call.
inline void tookSlowPath(std::string_view reason) {
  if (isOn()) recordSlowPath(Call::current() != nullptr ? Call::current()->name() : "(no kernel)", reason);
}

}  // namespace brcc::profile
