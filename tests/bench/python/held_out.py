#!/usr/bin/env python3
"""Times the programs of held_out.br beside Numba, the library beside code written out, and the cost of a call."""

import functools
import timeit
from pathlib import Path

import held_out_numba as peers
import numpy as np
from stepping import Run, beside_numba, noise, random, speed_of

import brook

SIDES = 160, 700, 3000
k = brook.load(Path(__file__).with_name("held_out.br"), flags=["--fast-math"])


def waves(e, hx, hy):
    k.magnetic(e, hx, hy)
    return k.electric(hx, hy, e), hx, hy


PROGRAMS = {
    "waves": (waves, lambda n: (noise(n, n), noise(n, n), noise(n, n))),
    "phases": (lambda c, mu: (k.separate(k.potential(c, mu), c), mu), lambda n: (noise(n, n) - 0.5, noise(n, n))),
    "transport": (
        lambda dye, wind, moved: (k.advect(dye, wind, moved), wind, dye),
        lambda n: (noise(n, n), 4 * noise(n, n, 2) - 2, noise(n, n)),
    ),
    "ensemble": (lambda points: (k.integrate(points),), lambda n: (noise(n * n, 3),)),
    "pagerank": (
        lambda old, links, new: (k.rank(links, old, new), links, old),
        lambda n: (noise(n * n // 4), random.integers(0, n * n // 4, (n * n // 4, 8), np.int32), noise(n * n // 4)),
    ),
    "histogram": (
        lambda bins, x, weight: (k.drift(x, weight, bins)[1], x, weight),
        lambda n: (np.zeros(1024), noise(n * n), random.random(n * n)),
    ),
}


def library():
    cases = {"solve": noise(3, 200_000, 3) + 2 * np.eye(3, dtype=np.float32)[:, None], "wrap": noise(1, 700, 700)}
    for name, inputs in (cases | {"draw": cases["wrap"]}).items():
        streams = [*map(brook.Stream, inputs)]

        def step(result, kernel, streams=streams):
            kernel(*streams, result).finish()
            return result, kernel

        runs = [Run(step, (streams[0].copy(), k[f"{name}_{how}"])) for how in ("with_library", "by_hand")]
        print(f"{name}: the library has {speed_of(*runs):.2f} times the speed")


def calls():
    add = brook.compile("kernel void f(float2 c, float2 x<>, out float2 o<>) { o = x + c; }").f
    pairs = noise(2, 256, 2)
    kinds = {"streams": [*map(brook.Stream, pairs)], "arrays": pairs, "strided arrays": noise(2, 512, 2)[:, ::2]}
    for kind, arguments in (kinds | {"complex arrays": pairs.view(np.complex64)[..., 0]}).items():
        seconds = min(timeit.repeat(functools.partial(add, (1, 2), *arguments), number=5000)) / 5000
        print(f"A call on 256 elements of {kind}: {seconds * 1e6:.2f} µs")


if __name__ == "__main__":
    print(f"Brook+ on {brook.current_device().name}\n")
    beside_numba({name: (*program, SIDES) for name, program in PROGRAMS.items()}, peers)
    library()
    calls()
