// From the arguments of a call to launches on a device, as docs/bindings.md lays down.
#pragma once

#include "runtime/brook/calls/call.h"

namespace brcc::runtime {

/// One run of a kernel over the regions that the call's arguments have now.
struct Dispatch {
  const KernelCode& code;
  /// The general technique, or a tiled one. Without any, it runs as on a Radeon, or as C++ on the engine `source`.
  const brook::TechniqueData* technique;
  const Argument& leading;
  Box domain;
  bool tallies = false;        ///< Only the passes that tally run, or else only the others.
  Extent control = unitShape;  ///< The constant that steers a reduction or a tiled shader.
  unsigned fixedControl = 0;   ///< The words of that which are worth compiling in, a bit for each.
};

/// Null unless the kernel has one that suits the device and the call's scatters.
const brook::TechniqueData* generalTechniqueFor(Call& call, const KernelCode& code, const Argument& leading);

/// Copies stand in for the arguments that cannot be bound where they are. Throws if one is not on the leading one's
/// device.
void launch(Call& call, const Dispatch& dispatch);

/// Tells the arguments' storage of work that uses it.
void track(std::span<const Argument> arguments, device::Ticket ticket);

}  // namespace brcc::runtime
