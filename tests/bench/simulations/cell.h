// A cell of a square or cubic grid, for the peers' stencils.
#pragma once

namespace bench {

enum Border : bool { Clamped, Periodic };

/// The steps to the two neighbours of position `i` on a side of `n`.
template <Border Kind>
ANYWHERE int stepBefore(int i, int n) {
  return i != 0 ? -1 : Kind == Periodic ? n - 1 : 0;
}
template <Border Kind>
ANYWHERE int stepAfter(int i, int n) {
  return i != n - 1 ? 1 : Kind == Periodic ? 1 - n : 0;
}

/// An index, and what to add to it for each neighbour.
struct Cell {
  template <Border Kind>
  ANYWHERE static Cell in(int n, int x, int y, int z) {
    return {(z * n + y) * n + x,          stepBefore<Kind>(x, n),    stepAfter<Kind>(x, n),
            stepBefore<Kind>(y, n) * n,   stepAfter<Kind>(y, n) * n, stepBefore<Kind>(z, n) * n * n,
            stepAfter<Kind>(z, n) * n * n};
  }
  ANYWHERE float around(const float* u) const { return u[at + left] + u[at + right] + u[at + up] + u[at + down]; }

  int at, left, right, up, down, front, back;
};

}  // namespace bench
