"""The same results from whole-array operations, which are the reference. Its matrix product is the BLAS's."""

import numpy as np

ABOUT = f"NumPy {np.__version__}"


def saxpy(a, x, y, result):
    np.multiply(a, x, out=result)
    result += y


def blur(image, result):
    wide = np.pad(image, 1, mode="edge")
    rows = wide[:, :-2] + 2 * wide[:, 1:-1] + wide[:, 2:]
    np.multiply(rows[:-2] + 2 * rows[1:-1] + rows[2:], 0.0625, out=result)


def total(x, result):
    result[0] = x.sum()


def mandelbrot(scale, limit, result):
    row, column = np.indices(result.shape, np.float32).reshape(2, -1)
    c = (column * scale - 2) + 1j * (row * scale - 1.25)
    z, inside = np.zeros_like(c), np.arange(c.size)
    result[...] = limit
    for i in range(limit):
        stays = z.real**2 + z.imag**2 <= 4
        result.flat[inside[~stays]] = i
        z, c, inside = z[stays], c[stays], inside[stays]
        z = z * z + c


def nbody(bodies, result):
    positions = np.ascontiguousarray(bodies[:, :3].T)
    for i, own in enumerate(bodies):
        d = positions - own[:3, None]
        squared = (d * d).sum(0) + 0.01
        result[i, :3] = d @ (bodies[:, 3] / (squared * np.sqrt(squared)))


def multiply(a, b, result):
    np.matmul(a, b, out=result)


def normal_distribution(d):
    k = 1 / (1 + 0.2316419 * abs(d))
    series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.39894228 * np.exp(-0.5 * d * d) * series
    return np.where(d > 0, 1 - tail, tail)


def black_scholes(price, years, result):
    spread = 0.3 * np.sqrt(years)
    d = (np.log(price) + 0.065 * years) / spread
    result[...] = price * normal_distribution(d) - np.exp(-0.02 * years) * normal_distribution(d - spread)


def hash(rounds, keys, result):
    h = keys
    for _ in range(rounds):
        h = (h ^ (h >> 16)) * np.uint32(0x85EBCA6B)
        h = (h ^ (h >> 13)) * np.uint32(0xC2B2AE35)
        h = (h << 7 | h >> 25) + keys
    result[...] = h


def sparse_product(start, column, value, x, result):
    np.add.reduceat(value * x[column], start[:-1], out=result)


def search(ordered, keys, result):
    result[...] = np.searchsorted(ordered, keys)
