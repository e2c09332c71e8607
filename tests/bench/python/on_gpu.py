#!/usr/bin/env python3
"""Times four programs of held_out.br on a GPU beside `jax.jit` with `fori_loop`, and beside `torch.compile`."""

import os
import time
from pathlib import Path

import numpy as np

import brook

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
import jax
import torch

STEPS = 400
k = brook.load(Path(__file__).with_name("held_out.br"), flags=["--fast-math"])


# The peers' steps, for `xp` as `torch` or `jax.numpy`.
def waves(xp, e, hx, hy):
    hx = hx - 0.5 * (xp.concatenate([e[1:], e[-1:]], 0) - e)
    hy = hy + 0.5 * (xp.concatenate([e[:, 1:], e[:, -1:]], 1) - e)
    left, above = xp.concatenate([hy[:, :1], hy[:, :-1]], 1), xp.concatenate([hx[:1], hx[:-1]], 0)
    return e + 0.5 * (hy - left - hx + above), hx, hy


def phases(xp, c, mu):
    def laplacian(g):
        return xp.roll(g, 1, 0) + xp.roll(g, -1, 0) + xp.roll(g, 1, 1) + xp.roll(g, -1, 1) - 4 * g

    mu = c * c * c - c - 0.5 * laplacian(c)
    return c + 0.01 * laplacian(mu), mu


def ensemble(xp, p):
    def slope(p):
        return xp.stack(
            [10 * (p[:, 1] - p[:, 0]), p[:, 0] * (28 - p[:, 2]) - p[:, 1], p[:, 0] * p[:, 1] - 8 / 3 * p[:, 2]], 1
        )

    a = slope(p)
    b = slope(p + 0.005 * a)
    c = slope(p + 0.005 * b)
    return (p + 0.01 / 6 * (a + 2 * b + 2 * c + slope(p + 0.01 * c)),)


def pagerank(xp, old, links):
    return 0.15 + 0.85 / 8 * old[links].sum(1), links


def noise(*shape):
    return np.random.default_rng(0).random(shape, np.float32)


PROGRAMS = {
    waves: (lambda e, hx, hy: (k.electric(*k.magnetic(e, hx, hy), e), hx, hy), lambda n: noise(3, n, n)),
    phases: (lambda c, mu: (k.separate(k.potential(c, mu), c), mu), lambda n: noise(2, n, n) - 0.5),
    ensemble: (lambda p: (k.integrate(p),), lambda n: noise(1, n * n, 3)),
    pagerank: (
        lambda old, links: (k.rank.over(len(old))(links, old), links),
        lambda n: (noise(n * n // 4), (noise(n * n // 4, 8) * (n * n // 4 - 1)).astype(np.int32)),
    ),
}


def looping(step, wait):
    def run(state, steps):
        for _ in range(steps):
            state = step(*state)
        wait(state)
        return state

    return run


def measure(run, state):
    """The result of four steps, and the best time of one."""
    state = run(state, 4)
    first = brook.Stream(state[0]).numpy()
    times = []
    for _ in range(5):
        start = time.perf_counter()
        state = run(state, STEPS)
        times.append((time.perf_counter() - start) / STEPS)
    return first, min(times)


def compare(peer, step, arrays):
    loop = jax.jit(lambda state, n: jax.lax.fori_loop(0, n, lambda _, s: peer(jax.numpy, *s), state), static_argnums=1)
    torch.compiler.reset()
    compiled = torch.compile(lambda *state: peer(torch, *state))
    result, ours = measure(looping(step, lambda state: state[0].finish()), [*map(brook.Stream, arrays)])
    others = [
        measure(lambda state, n: jax.block_until_ready(loop(state, n)), tuple(map(jax.numpy.asarray, arrays))),
        measure(looping(compiled, lambda _: torch.cuda.synchronize()), [torch.tensor(a).cuda() for a in arrays]),
    ]
    for theirs, _ in others:
        np.testing.assert_allclose(result, theirs, rtol=1e-3, atol=2e-3)
    return f"{ours * 1e6:.1f} | " + " | ".join(f"{seconds / ours:.2f}" for _, seconds in others)


if __name__ == "__main__":
    print(brook.current_device(), f"JAX {jax.__version__}, PyTorch {torch.__version__}\n")
    print("| Program | Side | Brook+ µs | Speed beside JAX | Beside PyTorch |\n|---|--:|--:|--:|--:|")
    for peer, (step, make) in PROGRAMS.items():
        for side in 256, 4000:
            print(f"| {peer.__name__} | {side} | {compare(peer, step, make(side))} |", flush=True)
