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
  /// Only the tables of `kernel` are read.
  Run(const lift::Kernel& kernel, const lift::OrderedLaunch& launch, UnitShape unit, bool bypassesCache);

  std::uint64_t units() const { return unitsPerPlane_ * area_.size[2] * area_.size[3]; }
  std::uint64_t unitsInRow() const { return unitsPerRow_; }
  float threadsInUnit() const {
    return static_cast<float>(countOf(area_.size) * std::max(kernel_.groupSize, 1U)) / static_cast<float>(units());
  }
  /// As the kernel numbers them.
  std::span<MemoryBounds> memories() { return memories_; }
  std::span<const MemoryBounds> memories() const { return memories_; }
  void takeLocks() { takesLocks_ = true; }

  /// Does the units in [begin, end), which are numbered row by row.
  void operator()(const LinkedCode& code, std::uint64_t begin, std::uint64_t end) const;

private:
  void runPlanes(const LinkedCode& code, std::span<std::uint32_t> parameters, std::byte* scratch, std::uint64_t begin,
                 std::uint64_t end) const;
  void runInPlane(const LinkedCode& code, const std::uint32_t* parameters, std::byte* scratch, std::uint64_t begin,
                  std::uint64_t end) const;

  const lift::Kernel& kernel_;
  Box area_;
  /// For a launch that is cut into rows: where its first row starts, and where its last one ends.
  std::uint32_t firstColumn_ = 0, lastRowEnd_ = ~0U;
  UnitShape unit_;
  std::uint64_t unitsPerRow_, unitsPerPlane_;
  llvm::SmallVector<std::uint32_t, 64> parameters_;
  llvm::SmallVector<MemoryBounds, 16> memories_;
  bool bypassesCache_;
  bool takesLocks_ = false;
};

}  // namespace brcc::cpu
