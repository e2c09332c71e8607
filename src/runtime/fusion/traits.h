// What fusion must know of a shader, whichever compiler wrote it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/fusion/reach.h"
#include "runtime/lift/module.h"

namespace brcc::fusion {

struct InputTraits {
  unsigned sites = 0;           ///< The places that read it.
  double samples = 0;           ///< By one thread, roughly.
  bool isAtOwnPosition = true;  ///< Each thread reads only its own element.
  bool isScattered = false;     ///< Some coordinate comes from a stream.
};

struct Traits {
  Traits(std::string name, lift::Module module);

  InputTraits input(std::size_t number) const { return number < inputs.size() ? inputs[number] : InputTraits(); }

  std::string name;
  lift::Module module;
  /// Why it can take no part in a fused shader; empty if it can. If not, the rest is unset.
  std::string_view obstacle;
  std::vector<InputTraits> inputs;  ///< By resource, up to the last that is read.
  /// As an input has them, but for all inputs together, where reads at the same coordinates count once.
  unsigned sites = 0;
  double samples = 0;
  bool approximates = false;
  std::size_t size = 0;  ///< In operations.
  double work = 0;       ///< Of one thread, in simple operations, roughly.
  std::optional<ReachAnalysis> reach;
};

/// As the profile shows kernels that run together: "a+b*3".
std::string joinedName(std::span<const std::string_view> names, std::string_view separator);

}  // namespace brcc::fusion
