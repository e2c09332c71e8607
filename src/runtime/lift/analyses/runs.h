// Runs: consecutive elements that a thread reads all of, if it reads one. An engine may load them together.
#pragma once

#include <functional>
#include <unordered_map>

#include "runtime/lift/kernel.h"

namespace brcc::lift {

struct PlaceInRun {
  std::uint32_t run;  ///< Runs are numbered from 0.
  std::uint32_t element, length;
};

/// By the value of each `fetch` that is part of a run. All those of a run are in one block.
using Runs = std::unordered_map<ir::Value, PlaceInRun>;

/// Those that `gains` accepts, by the load of their first element and their length. `withUavs` adds runs of `load`.
Runs findRuns(const Kernel& kernel, const std::function<bool(const ir::Inst& first, std::uint32_t length)>& gains,
              bool withUavs = false);

}  // namespace brcc::lift
