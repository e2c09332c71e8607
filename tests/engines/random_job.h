// Random shaders whose results do not depend on the order of their threads.
#pragma once

#include "engines/harness.h"

namespace brcc::test {

struct JobKind {
  bool isTileable = false;  ///< Shorter, and run on enough threads to be cut into tiles.
  bool hasDoubles = true;
  bool isLarge = false;  ///< Long enough for the cpu engine to start on quick code, and to cut it into pieces.
};

/// They favour what the engines treat specially: indices that are nearly consecutive, and threads that part.
Job randomJob(std::uint32_t seed, JobKind kind);

/// The first `count` seeds. `BROOK_FIRST_SEED` and `BROOK_SEEDS` choose others, for a long run.
std::vector<std::uint32_t> seeds(std::uint32_t count);

}  // namespace brcc::test
