// Drops the clamps, range tests and divisions that do nothing at the sizes that a kernel is launched with.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// No size is compiled in, so the same code serves every launch in which those instructions do nothing either.
class Assumptions {
public:
  /// Removes from `kernel` what no thread of `launch` needs.
  static Assumptions makeFor(Kernel& kernel, const device::Launch& launch);

  bool holdFor(const device::Launch& launch) const;
  /// Tells the kernels apart that one kernel can become.
  std::string key() const;

private:
  /// What an instruction was taken to give.
  enum class Outcome : std::uint8_t { Unknown, First, Second, Zero, True, Row, Column };
  class Analysis;

  Kernel original_;
  std::vector<std::pair<ir::Value, Outcome>> outcomes_;
};

}  // namespace brcc::lift
