#!/usr/bin/env python3
"""Times the large programs of programs.cpp under torch.compile on a GPU, at the same sizes.

Only a sum that ends a program is brought to the host.
"""

import time
from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn.functional import pad

SIDE = 8000
ROUNDS = 5
TIMES = 100


def shifter(a: Tensor, reach: int) -> Callable[[int, int], Tensor]:
    """Gives `a` as seen from so many rows down and columns across, clamped at the edges."""
    padded = pad(a[None], (reach,) * 4, mode="replicate")[0]
    return lambda y, x: padded[reach + y : reach + y + SIDE, reach + x : reach + x + SIDE]


def neighbours(u: Tensor) -> Tensor:
    at = shifter(u, 1)
    return at(0, -1) + at(0, 1) + at(-1, 0) + at(1, 0)


def normal(d: Tensor) -> Tensor:
    k = 1 / (1 + 0.2316419 * d.abs())
    series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.39894228 * torch.exp(-0.5 * d * d) * series
    return torch.where(d > 0, 1 - tail, tail)


@torch.compile
def distance(a: Tensor, b: Tensor) -> Tensor:
    return ((a - b) ** 2).sum()


@torch.compile
def formula(a: Tensor, b: Tensor) -> Tensor:
    return ((2 * a - 0.5 * b) ** 2).clamp(0.25, 2)


@torch.compile
def price(spot: Tensor, strike: Tensor, years: Tensor) -> Tensor:
    spread = 0.3 * years.sqrt()
    d1 = ((spot / strike).log() + 0.065 * years) / spread
    return spot * normal(d1) - strike * (-0.02 * years).exp() * normal(d1 - spread)


@torch.compile
def normalise(a: Tensor) -> Tensor:
    return a * (a * a).sum().rsqrt()


@torch.compile
def conjugate_gradients(x: Tensor, r: Tensor, p: Tensor, rr: Tensor, beta: Tensor) -> tuple[Tensor, ...]:
    p = r + beta * p
    ap = 4.0001 * p - neighbours(p)
    alpha = rr / (p * ap).sum()
    r = r - alpha * ap
    return x + alpha * p, r, p, (r * r).sum()


@torch.compile
def jacobi(u: Tensor, source: Tensor) -> tuple[Tensor, Tensor]:
    after = 0.25 * (neighbours(u) + source)
    return after, ((after - u) ** 2).sum()


@torch.compile
def wave(u: Tensor, speed: Tensor) -> tuple[Tensor, Tensor]:
    speed = speed + 0.2 * (neighbours(u) - 4 * u)
    return u + speed, speed


@torch.compile
def sharpen(a: Tensor) -> Tensor:
    at = shifter(a, 2)
    at = shifter(0.0625 * (at(0, -2) + at(0, 2)) + 0.25 * (at(0, -1) + at(0, 1)) + 0.375 * a, 2)
    blurred = 0.0625 * (at(-2, 0) + at(2, 0)) + 0.25 * (at(-1, 0) + at(1, 0)) + 0.375 * at(0, 0)
    return (a + 1.5 * (a - blurred)).clamp(0, 1)


@torch.compile
def edges(colours: Tensor) -> Tensor:
    at = shifter(0.299 * colours[..., 0] + 0.587 * colours[..., 1] + 0.114 * colours[..., 2], 1)
    first, *others = (at(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1))
    at = shifter(sum(others, first) / 9, 1)
    across = at(-1, 1) + 2 * at(0, 1) + at(1, 1) - at(-1, -1) - 2 * at(0, -1) - at(1, -1)
    down = at(1, -1) + 2 * at(1, 0) + at(1, 1) - at(-1, -1) - 2 * at(-1, 0) - at(-1, 1)
    return ((across * across + down * down).sqrt() > 60).float()


def milliseconds(run: Callable[[], object]) -> float:
    best = float("inf")
    for _ in range(ROUNDS):
        start = time.perf_counter()
        for _ in range(TIMES):
            run()
        torch.cuda.synchronize()
        best = min(best, time.perf_counter() - start)
    return best / TIMES * 1e3


def main() -> None:
    a, b, c = (torch.rand(SIDE, SIDE, device="cuda") + 0.5 for _ in range(3))
    one, half = (torch.tensor(value, device="cuda") for value in (1.0, 0.5))
    colours = torch.randint(0, 255, (SIDE, SIDE, 4), dtype=torch.uint8, device="cuda")
    programs: dict[str, Callable[[], object]] = {
        "distance": lambda: distance(a, b).item(),
        "four element-wise kernels": lambda: formula(a, b),
        "option pricer": lambda: price(a, b, c),
        "normalisation": lambda: normalise(a),
        "conjugate gradients": lambda: conjugate_gradients(a, b, c, one, half)[-1].item(),
        "Jacobi with a residual": lambda: jacobi(a, b)[1].item(),
        "wave equation": lambda: wave(a, b),
        "separable blur, sharpen, clamp": lambda: sharpen(a),
        "grey, blur, edges, threshold": lambda: edges(colours),
    }
    print(f"PyTorch {torch.__version__} on {torch.cuda.get_device_name()}\n\n| Program | torch.compile ms |\n|---|--:|")
    for name, run in programs.items():
        print(f"| {name} | {milliseconds(run):.4g} |", flush=True)


if __name__ == "__main__":
    main()
