#!/usr/bin/env python3
"""Times kernels in Brook+, Numba, Taichi and NumPy, in turns, and checks that their results agree.

Usage: compare.py [KERNEL ...]. Each library has a process of its own, since their threads spin when idle.
"""

import functools
import importlib
import math
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from workloads import SMALL_CALL, WORKLOADS

LIBRARIES = ["brook", "numba", "taichi", "numpy"]
ROUNDS = 7
ROUND_SECONDS = 0.05

FIRST_RESULT = """
import time
start = time.perf_counter()
import numpy as np
{}
x = np.ones(256, np.float32)
saxpy(2.0, x, x, x)
assert x[0] == 3
print(time.perf_counter() - start)
"""
DEFINITIONS = {
    "brook": """import brook
saxpy = brook.compile("kernel void f(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }").f""",
    "numba": """import numba
@numba.njit(parallel=True)
def saxpy(a, x, y, r):
    for i in numba.prange(len(x)): r[i] = a * x[i] + y[i]""",
    "taichi": """import taichi as ti
ti.init(ti.cpu, offline_cache=False)
@ti.kernel
def saxpy(a: ti.f32, x: ti.types.ndarray(), y: ti.types.ndarray(), r: ti.types.ndarray()):
    for i in x: r[i] = a * x[i] + y[i]""",
}


def about(library):
    return importlib.import_module(f"with_{library}").ABOUT


@functools.lru_cache(maxsize=1)
def prepare(library, workload):
    """The call, how often a round repeats it, and its output."""
    name, arguments = (workload, WORKLOADS[workload]()) if workload else ("saxpy", SMALL_CALL)
    call = functools.partial(getattr(importlib.import_module(f"with_{library}"), name), *arguments)
    call()
    return call, math.ceil(ROUND_SECONDS / timeit.timeit(call, number=1)), arguments[-1]


def time_round(library, workload):
    call, count, _ = prepare(library, workload)
    return timeit.timeit(call, number=count) / count


def result_of(library, workload):
    return prepare(library, workload)[2].astype(np.float64)


def best_times(pools, workload):
    best = dict.fromkeys(pools, math.inf)
    for _ in range(ROUNDS):
        for library, pool in pools.items():
            time.sleep(0.15)
            best[library] = min(best[library], pool.apply(time_round, (library, workload)))
    results = {library: pool.apply(result_of, (library, workload)) for library, pool in pools.items()}
    for library, result in results.items():
        # Rounding decides a few points on the edge of Mandelbrot's set.
        if np.isclose(result, results["numpy"], rtol=2e-3, atol=1e-5).mean() < 0.99:
            sys.exit(f"{library}'s {workload} differs from NumPy's")
    return best


def first_result(library):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "first.py")
        program.write_text(FIRST_RESULT.format(DEFINITIONS[library]))
        output = subprocess.check_output([sys.executable, program], env={**os.environ, "BRT_CACHE_DIR": folder})
    return float(output.split()[-1])


def print_row(name, seconds, unit):
    speed = min(seconds["numba"], seconds["taichi"]) / seconds["brook"]
    times = [f"{seconds[library] / unit:.3g}" if library in seconds else "" for library in LIBRARIES]
    print(f"| {name} | {' | '.join(times)} | {speed:.2f} |", flush=True)
    return speed


def main(*workloads):
    os.environ["ENABLE_TAICHI_HEADER_PRINT"] = "False"
    pools = {library: multiprocessing.get_context("spawn").Pool(1) for library in LIBRARIES}
    print("; ".join(pool.apply(about, (library,)) for library, pool in pools.items()))
    print("\n| Kernel, in ms | Brook+ | Numba | Taichi | NumPy | Beside the faster of Numba and Taichi |")
    print("|---|--:|--:|--:|--:|--:|")
    speeds = [print_row(name, best_times(pools, name), 1e-3) for name in workloads or WORKLOADS]
    print(f"| **Geometric mean** | | | | | **{statistics.geometric_mean(speeds):.2f}** |")
    print_row("A call on 256 elements, in µs", best_times(pools, None), 1e-6)
    cold = {library: min(first_result(library) for _ in range(3)) for library in DEFINITIONS}
    print_row("From `import` to the first result, in s", cold, 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
