"""The arguments of each kernel of the benchmark. The last is the output, which is made once and used again."""

import numpy as np

MILLION = 2**20


def uniform(shape, low=0.0, high=1.0, dtype=np.float32):
    return np.random.default_rng(np.prod(shape) + int(100 * high)).uniform(low, high, shape).astype(dtype)


def empty(shape, dtype=np.float32):
    return np.zeros(shape, dtype)


def sparse_product(rows=500_000, each=7):
    start, entries = each * np.arange(rows + 1, dtype=np.int32), np.arange(each * rows, dtype=np.int32)
    column = (entries // each + entries % each * 700) % rows
    return start, column, uniform(each * rows, dtype="f8"), uniform(rows, dtype="f8"), empty(rows, "f8")


WORKLOADS = {
    "saxpy": lambda: (2.0, uniform(16 * MILLION), uniform(16 * MILLION, 1, 2), empty(16 * MILLION)),
    "blur": lambda: (uniform((2048, 2048)), empty((2048, 2048))),
    "total": lambda: (uniform(16 * MILLION), empty(1)),
    "mandelbrot": lambda: (2.5 / 768, 256, empty((768, 768), "i4")),
    "nbody": lambda: (uniform((4096, 4)), empty((4096, 4))),
    "multiply": lambda: (uniform((500, 500)), uniform((500, 500), 1, 2), empty((500, 500))),
    "black_scholes": lambda: (uniform(2 * MILLION, 0.5, 2), uniform(2 * MILLION, 0.25, 10), empty(2 * MILLION)),
    "hash": lambda: (32, uniform(MILLION, 0, 2**32, "u4"), empty(MILLION, "u4")),
    "sparse_product": sparse_product,
    "search": lambda: (np.sort(uniform(MILLION)), uniform(MILLION // 4), empty(MILLION // 4, "i4")),
}

SMALL_CALL = 2.0, uniform(256), uniform(256, 1, 2), empty(256)
