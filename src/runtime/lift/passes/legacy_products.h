// Makes IL's `mul` and `mad`, in which 0 times anything is 0, nearly as fast as IEEE's.
#pragma once

#include "runtime/lift/kernel.h"

namespace brcc::lift {

/// For a device with fused multiply-adds. Every result keeps its bits.
void speculateLegacyProducts(Kernel& kernel);

}  // namespace brcc::lift
