// The host API of Stanford's Brook and of early Brook+. A process may use both APIs, but a source file only one.
#ifndef BROOK_BROOK_HPP
#define BROOK_BROOK_HPP

#ifdef BROOK_STREAM_H
#error "brook/brook.hpp and brook/Stream.h each define brook::Stream; use them in different source files"
#endif

// Programs count on getting these from here.
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#ifndef _WIN32
#include <pthread.h>
#endif

#include <iostream>
#include <vector>

#include "stanford/Masks.h"
#include "stanford/Streams.h"
#include "stanford/System.h"

// The intrinsics' helpers, with which host code looks for sentinels. They test bits, since programs build with
// -ffast-math.
namespace brook {
namespace stanford {
inline uint64_t magnitudeBits(double x) {
  uint64_t bits;
  memcpy(&bits, &x, sizeof bits);
  return bits << 1 >> 1;
}
const uint64_t infinityBits = static_cast<uint64_t>(0x7FF) << 52;
}  // namespace stanford
}  // namespace brook

inline float finite_float(double x) {
  return brook::stanford::magnitudeBits(x) < brook::stanford::infinityBits ? 1 : 0;
}
inline float isinf_float(double x) {
  return brook::stanford::magnitudeBits(x) == brook::stanford::infinityBits ? 1 : 0;
}
inline float isnan_float(double x) { return brook::stanford::magnitudeBits(x) > brook::stanford::infinityBits ? 1 : 0; }

#endif
