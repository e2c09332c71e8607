#!/usr/bin/env python3
"""Times six programs of simulations/simulations.br from Python beside Numba, at the sizes of simulations_bench."""

from pathlib import Path

import numpy as np
import simulations_numba as peers
from stepping import beside_numba, noise, random

import brook

k = brook.load(Path(__file__).parents[1] / "simulations/simulations.br", flags=["--fast-math"])


def zeros(*shape, dtype=np.float32):
    return np.zeros(shape, dtype)


def boltzmann(*lattices):
    now, later = lattices[:3], lattices[3:]
    k.boltzmann(*now, now[0].shape[0], *later)
    return *later, *now


def lattices(n):
    now = 0.4 + 0.1 * noise(n, n), 0.1 + 0.02 * noise(n, n, 4), 0.02 + 0.01 * noise(n, n, 4)
    return *now, *map(np.zeros_like, now)


def gradients(x, b, r, p, ap, terms):
    x[...], r[...], p[...] = 0, b, b
    rr = k.total(k.product(r, r, terms))
    for _ in range(peers.ITERATIONS):
        k.apply(p, 0.01, ap)
        alpha = rr / k.total(k.product(p, ap, terms))
        k.axpy(alpha, p, x, x)
        k.axpy(-alpha, ap, r, r)
        before, rr = rr, k.total(k.product(r, r, terms))
        k.axpy(rr / before, p, r, p)
    return x, b, r, p, ap, terms


def multigrid(u, f, spare, *coarser, shift=0.01):
    k.smooth(k.smooth(u, f, shift, spare), f, shift, u)
    if coarser:
        k.coarsen(k.axpy(-1, k.apply(u, shift, spare), f, spare), coarser[1])
        coarser[0][...] = 0
        multigrid(*coarser, shift=4 * shift)
        k.correct(coarser[0], u)
    k.smooth(k.smooth(u, f, shift, spare), f, shift, u)
    return u, f, spare, *coarser


def levels(n):
    return (zeros(n, n), noise(n, n) - 0.5, zeros(n, n), *levels(n // 2)) if n >= 16 else ()


def particles(cloud, charge, force):
    n = charge.shape[0]
    charge[...] = 0
    k.deposit(cloud, n, charge)
    k.advance(k.field(charge, n, force), n, cloud)
    return cloud, charge, force


def cloud_in_cells(n):
    """Eight to a cell, in the cells' order, and too slow to cross a border while the sides are compared."""
    cell = np.arange(8 * n * n) // 8
    cloud = (noise(len(cell), 4) - 0.5) * np.float32([0.5, 0.5, 0.1, 0.1])
    cloud[:, 0] += cell % n + 0.5
    cloud[:, 1] += cell // n + 0.5
    return cloud, zeros(n, n), zeros(n, n, 2)


def search(depths, starts, sources, later, found):
    k.plant(depths)
    depth, frontier = 0, 1
    while frontier:
        later, depths = depths, k.spread(depths, starts, sources, depth, later, found)[0]
        depth, frontier = depth + 1, k.count(found)
    return depths, starts, sources, later, found


def graph(n):
    starts = np.cumsum([0, *random.integers(4, 13, n)], dtype=np.int32)
    depths, later, found = zeros(3, n, dtype=np.int32)
    return depths, starts, random.integers(0, n, starts[-1], np.int32), later, found


PROGRAMS = {
    "wave": (lambda u, other: (k.wave(u, other), u), lambda n: (noise(n, n, n), noise(n, n, n)), (40, 100, 300)),
    "boltzmann": (boltzmann, lattices, (96, 350, 1600)),
    "gradients": (gradients, lambda n: (zeros(n, n), noise(n, n) - 0.5, *zeros(4, n, n)), (160, 600, 3000)),
    "multigrid": (multigrid, levels, (128, 1024, 4096)),
    "particles": (particles, cloud_in_cells, (64, 256, 1024)),
    "search": (search, graph, (10_000, 200_000, 3_000_000)),
}

if __name__ == "__main__":
    print(f"Brook+ on {brook.current_device().name}\n")
    beside_numba(PROGRAMS, peers)
