// What fusion must know of a shader, whichever compiler wrote it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/lift/module.h"

namespace brcc::fusion {

struct InputTraits {
  unsigned sites = 0;        ///< The places that sample it.
  double samples = 0;        ///< By one thread, roughly.
  bool isAtOwnPixel = true;  ///< Each thread reads only the element under it.
  bool isScattered = false;  ///< Some coordinate comes from a stream.
};

struct Traits {
  std::string name;
  lift::Module module;
  /// Why it can take no part in a fused shader; empty if it can. If not, the rest is unset.
  std::string_view obstacle;

  std::vector<InputTraits> inputs;  ///< By resource, up to the last that is sampled.
  bool usesPosition = false;        ///< For more than to read its own elements.
  bool approximates = false;
  std::size_t size = 0;  ///< In operations.
  double work = 0;       ///< Of one thread, in simple operations, roughly.

  InputTraits input(std::size_t number) const { return number < inputs.size() ? inputs[number] : InputTraits(); }
};

Traits traitsOf(std::string name, const lift::Module& module);

}  // namespace brcc::fusion
