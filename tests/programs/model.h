// What a program must give, worked out from docs/runtime.md alone.
#pragma once

#include "programs/program.h"

namespace brcc::programs {

/// What the host saw: for each thread its writes and reductions to a value, and at the end each stream's contents.
struct Outcome {
  std::vector<std::vector<Elements>> seenByThread;
  std::vector<Elements> contents;
  std::vector<bool> hasWarning;
  std::string errors;
};

Outcome predict(const Program& program);

}  // namespace brcc::programs
