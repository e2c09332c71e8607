// The programs of programs_kernels.br as someone would fuse them by hand.
#pragma once

#include "bench/kernels/peer.h"

namespace bench {

/// Each reads the arrays that its comment names and writes those after the arrow. Some also give a sum.
enum class Pass : std::uint8_t {
  Distance,   ///< a, b
  Formula,    ///< a, b -> c
  Sharpen,    ///< a -> b
  Edges,      ///< colours -> threshold
  Price,      ///< spot, strike, years -> price
  Relax,      ///< u, source -> next u, and the squared change
  Direction,  ///< r, p -> next p, Ap, and their product
  Descend,    ///< p, Ap, x, r -> x, r in place, and the square of r
  Wave,       ///< u, v -> v in place, next u
  Squares,    ///< a
  Scale,      ///< a -> b
};

struct Arrays {
  float *a, *b, *c, *d;
  int width, height;
  float k;
};

class FusedPeer {
public:
  virtual ~FusedPeer() = default;
  virtual Peer& machine() = 0;
  /// One that gives a sum has finished when it returns.
  virtual float runPass(Pass pass, const Arrays& arrays) = 0;
};

}  // namespace bench

/// Null if the peer needs a GPU and there is none.
extern "C" __attribute__((visibility("default"))) bench::FusedPeer* makeFusedPeer();
