#!/usr/bin/env python3
"""Times the programs of held_out.br beside Numba, the library beside code written out, and the cost of a call."""

import functools
import statistics
import time
import timeit
from pathlib import Path

import held_out_numba as peers
import numpy as np

import brook

SIDES, ROUNDS, ROUND_SECONDS = (160, 700, 3000), 5, 0.05
k = brook.load(Path(__file__).with_name("held_out.br"), flags=["--fast-math"])
random = np.random.default_rng(0)


def noise(*shape):
    return random.random(shape, np.float32)


def waves(e, hx, hy):
    k.magnetic(e, hx, hy)
    return k.electric(hx, hy, e), hx, hy


# The first array holds the result.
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


class Run:
    def __init__(self, step, state):
        self.step, self.state = step, state

    def seconds_each(self, steps):
        time.sleep(0.02)  # The other side's threads stop spinning.
        start = time.perf_counter()
        for _ in range(steps):
            self.state = self.step(*self.state)
        if isinstance(self.state[0], brook.Stream):
            self.state[0].finish()
        return (time.perf_counter() - start) / steps


def speed_of(ours, theirs):
    """Checks the first steps, warms both up, and takes the best of some rounds."""
    for run in ours, theirs:
        run.seconds_each(4)
    np.testing.assert_allclose(ours.state[0], theirs.state[0], rtol=1e-3, atol=2e-3)
    steps = max(int(ROUND_SECONDS / theirs.seconds_each(4)), 12)
    rounds = [(ours.seconds_each(steps), theirs.seconds_each(steps)) for _ in range(ROUNDS + 2)]
    return min(each[1] for each in rounds) / min(each[0] for each in rounds)


def beside_numba():
    print(f"| Speed beside Numba | {' | '.join(f'{side}²' for side in SIDES)} |\n|---|--:|--:|--:|")
    speeds = []
    for name, (step, make) in PROGRAMS.items():
        for state in map(make, SIDES):
            speeds.append(speed_of(Run(step, [*map(brook.Stream, state)]), Run(getattr(peers, name), state)))
        print(f"| {name} | {' | '.join(f'{speed:.2f}' for speed in speeds[-len(SIDES) :])} |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(speeds):.2f}, least {min(speeds):.2f}.\n")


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
    beside_numba()
    library()
    calls()
