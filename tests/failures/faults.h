// Makes OpenCL calls and allocations fail on demand, by standing in for those functions in the whole process.
#pragma once

#include <cstdint>

namespace brcc::failures {

enum class Fault : std::uint8_t {
  OpenClCall,       ///< One call fails.
  OpenClCallsFrom,  ///< One fails, and all after it.
  LostCommand,      ///< One command is accepted and never runs, which the next wait or query tells.
  Allocation,
  AllocationsFrom,
};

/// While one lives, the fault strikes at its chance number `at`, counted from 0.
class Injection {
public:
  Injection(Fault fault, unsigned at);
  ~Injection();
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;

  static bool hasStruck();
};

/// Makes every OpenCL device look like a card without doubles, whose groups have at most 256 threads.
void poseAsSmallGpu();
/// The same under AMD's driver, which runs larger groups than it says.
void poseAsRadeon();
/// The same, as NVIDIA's hardware under another maker's driver.
void poseAsNvidiaUnderMesa();

/// The kernel commands that the driver has been given so far.
unsigned kernelCommands();

}  // namespace brcc::failures
