// One launch of compiled code, cut into units of work: groups, or small rectangles of pixels.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include "runtime/engines/cpu/linker.h"
#include "runtime/lift/kernel.h"

namespace brcc::cpu {

struct UnitShape {
  std::uint32_t width = 1, height = 1;
};

/// Makes the positions of the two outer loops derived parameters, so that compiled code runs one plane at a time.
void passPlanesAsParameters(lift::Kernel& kernel);

class Run {
public:
  /// Only the tables of `kernel` are read. `cacheBytes` is the size of the processor's largest cache.
  Run(const lift::Kernel& kernel, const lift::OrderedLaunch& launch, UnitShape unit, std::size_t cacheBytes);

  std::uint64_t units() const { return unitsPerPlane_ * area_.size[2] * area_.size[3]; }
  /// Of all the streams.
  std::uint64_t bytes() const { return bytes_; }

  /// Does the units in [begin, end), which are numbered row by row.
  void operator()(const LinkedCode& code, std::uint64_t begin, std::uint64_t end) const;

private:
  void runInPlane(const LinkedCode& code, const std::uint32_t* parameters, std::byte* scratch, std::uint64_t begin,
                  std::uint64_t end) const;

  const lift::Kernel& kernel_;
  Box area_;
  UnitShape unit_;
  std::uint64_t unitsPerRow_, unitsPerPlane_;
  llvm::SmallVector<std::uint32_t, 64> parameters_;
  llvm::SmallVector<MemoryBounds, 16> memories_;
  std::uint64_t bytes_ = 0;
  bool exceedsCache_ = false;
};

}  // namespace brcc::cpu
