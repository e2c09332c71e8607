// What the profile tells a user of why a kernel runs slowly, and at which line of its source.
#pragma once

#include <string>

#include "runtime/engines/cpu/atomics.h"
#include "runtime/engines/cpu/layouts/layout.h"

namespace brcc::cpu {

/// The texts are made once, since each launch repeats them. An empty one means that there is nothing to tell.
class SlowPaths {
public:
  /// The candidates are those of `kernel`, and the atomics those of `withAtomics`.
  SlowPaths(const lift::Kernel& kernel, const Candidates& candidates, const lift::Kernel& withAtomics,
            const Atomics& atomics);

  std::string_view of(Layout layout) const;
  std::string_view ofLocks() const { return locks_; }

private:
  std::string ganged_, alone_, locks_;
};

}  // namespace brcc::cpu
