// One launch of compiled code, cut into units of work: groups, or small rectangles of pixels.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "runtime/engines/cpu/linker.h"
#include "runtime/lift/kernel.h"

namespace brcc::cpu {

struct UnitShape {
  std::uint32_t width = 1, height = 1;
};

class Run {
public:
  /// Only the tables of `kernel` are read. `cacheBytes` is the size of the processor's largest cache.
  Run(const lift::Kernel& kernel, const device::Launch& launch, UnitShape unit, std::size_t cacheBytes);

  std::uint64_t units() const { return unitsPerRow_ * ((area_.height + unit_.height - 1) / unit_.height); }
  /// Of all the streams.
  std::uint64_t bytes() const { return bytes_; }

  /// Does the units in [begin, end), which are numbered row by row.
  void operator()(const LinkedCode& code, std::uint64_t begin, std::uint64_t end) const;

private:
  device::Rectangle area_;
  UnitShape unit_;
  std::uint64_t unitsPerRow_;
  llvm::SmallVector<std::uint32_t, 64> parameters_;
  llvm::SmallVector<Extent, 16> memories_;
  std::uint64_t bytes_ = 0;
  bool exceedsCache_ = false;
};

}  // namespace brcc::cpu
