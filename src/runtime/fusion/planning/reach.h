// How far from its own row a thread samples an input.
#pragma once

#include "runtime/fusion/recipe.h"

namespace brcc::fusion {

struct Reach {
  std::uint32_t above = 0, below = 0;
};

/// For a launch of that many rows, with the recipe's constants. Null if no bound can be proved.
std::optional<Reach> reachOf(const Recipe& recipe, unsigned input, std::uint32_t height);

}  // namespace brcc::fusion
