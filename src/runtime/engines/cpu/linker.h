// Loads compiled kernels into this process.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/engines/cpu/entry.h"

namespace brcc::cpu {

struct LinkedCode {
  EntryPoint run;
  Needs needs;
  std::shared_ptr<void> owner;  ///< Unloads the code.
};

/// Safe to call from several threads. Throws `device::Error`.
LinkedCode link(std::string_view object);

}  // namespace brcc::cpu
