// Integer work that is the same for a whole launch, moved from every work-item to the host.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::gpu {

class Prelude {
public:
  /// Replaces such work in `kernel` by derived parameters, and a division by such a value by a multiply and shifts.
  static Prelude extractFrom(lift::Kernel& kernel);

  /// Appends the value of each of the kernel's `parameters` to `words`.
  void evaluate(std::span<const lift::Parameter> parameters, const lift::OrderedLaunch& launch,
                std::vector<std::uint32_t>& words) const;

private:
  class Extractor;

  /// Operands number earlier steps; step 0 stands for none.
  std::vector<ir::Inst> steps_{1};
  std::vector<lift::Parameter> inputs_;
};

}  // namespace brcc::gpu
