// How each sample ends.
#pragma once

#include <cstdio>

#include "brook/Stream.h"

/// Prints the verdict and returns the exit status. Errors flow from inputs to outputs, so it is enough to ask the last
/// stream of a computation.
template <class T>
int verdict(const brook::Stream<T>& result, bool isRight) {
  if (result.error() != brook::BR_NO_ERROR) {
    std::fprintf(stderr, "%s", result.errorLog());
    return 1;
  }
  std::puts(isRight ? "The result agrees with the host's." : "The result is WRONG.");
  return isRight ? 0 : 1;
}
