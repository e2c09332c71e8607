"""Numba at its best, for all the peers that use it."""

import numba

# It prefers oneTBB where that is installed, with which each of its parallel loops takes 25 times as long to start.
numba.config.THREADING_LAYER = "omp"

jit = numba.njit(parallel=True, fastmath=True, error_model="numpy")
inline = numba.njit(fastmath=True, error_model="numpy", inline="always")
