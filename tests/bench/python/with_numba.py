"""The same algorithms in Numba, with every constant of the arrays' own type."""

import math

import numba
from numba import float32 as f32
from numba import prange
from numba import uint32 as u32
from numba_options import inline, jit

ABOUT = f"Numba {numba.__version__}"


@jit
def saxpy(a, x, y, result):
    for i in prange(len(x)):
        result[i] = f32(a) * x[i] + y[i]


@inline
def blur_row(row, left, x, right):
    return row[left] + f32(2) * row[x] + row[right]


@inline
def blur_at(above, level, below, left, x, right):
    middle = f32(2) * blur_row(level, left, x, right)
    return (blur_row(above, left, x, right) + middle + blur_row(below, left, x, right)) * f32(0.0625)


@jit
def blur(image, result):
    height, width = image.shape
    for y in prange(height):
        row = numba.int64(y)
        above, level, below = image[max(row - 1, 0)], image[row], image[min(row + 1, height - 1)]
        # The edges are apart, so that the loop is vectorised.
        result[y, 0] = blur_at(above, level, below, 0, 0, 1)
        for x in range(width - 2):
            result[y, x + 1] = blur_at(above, level, below, x, x + 1, x + 2)
        result[y, width - 1] = blur_at(above, level, below, width - 2, width - 1, width - 1)


@jit
def total(x, result):
    running = f32(0)
    for i in prange(len(x)):
        running += x[i]
    result[0] = running


@jit
def mandelbrot(scale, limit, result):
    for row in prange(result.shape[0]):
        for column in range(result.shape[1]):
            cx, cy = f32(column) * f32(scale) - f32(2), f32(row) * f32(scale) - f32(1.25)
            x, y, i = f32(0), f32(0), 0
            while i < limit and x * x + y * y <= f32(4):
                x, y = x * x - y * y + cx, f32(2) * x * y + cy
                i += 1
            result[row, column] = i


@jit
def nbody(bodies, result):
    flat = bodies.reshape(-1)
    for i in prange(len(bodies)):
        x, y, z = bodies[i, 0], bodies[i, 1], bodies[i, 2]
        ax, ay, az = f32(0), f32(0), f32(0)
        for j in range(len(bodies)):
            dx, dy, dz = flat[4 * j] - x, flat[4 * j + 1] - y, flat[4 * j + 2] - z
            inverse = f32(1) / math.sqrt(dx * dx + dy * dy + dz * dz + f32(0.01))
            pull = flat[4 * j + 3] * inverse * inverse * inverse
            ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
        result[i, 0], result[i, 1], result[i, 2] = ax, ay, az


@jit
def multiply(a, b, result):
    # The loop over columns is innermost, so that it is vectorised.
    for y in prange(len(a)):
        result[y] = 0
        for k in range(len(b)):
            factor = a[y, k]
            for x in range(b.shape[1]):
                result[y, x] += factor * b[k, x]


@inline
def normal_distribution(d):
    k = f32(1) / (f32(1) + f32(0.2316419) * abs(d))
    inner = f32(1.781477937) + k * (f32(-1.821255978) + k * f32(1.330274429))
    tail = f32(0.39894228) * math.exp(f32(-0.5) * d * d) * k * (f32(0.31938153) + k * (f32(-0.356563782) + k * inner))
    return f32(1) - tail if d > 0 else tail


@jit
def black_scholes(price, years, result):
    for i in prange(len(price)):
        spread = f32(0.3) * math.sqrt(years[i])
        d = (math.log(price[i]) + f32(0.065) * years[i]) / spread
        discount = math.exp(f32(-0.02) * years[i])
        result[i] = price[i] * normal_distribution(d) - discount * normal_distribution(d - spread)


@jit
def hash(rounds, keys, result):
    for i in prange(len(keys)):
        h = keys[i]
        for _ in range(rounds):
            h = u32(u32(h ^ (h >> u32(16))) * u32(0x85EBCA6B))
            h = u32(u32(h ^ (h >> u32(13))) * u32(0xC2B2AE35))
            h = u32(u32(h << u32(7) | h >> u32(25)) + keys[i])
        result[i] = h


@jit
def sparse_product(start, column, value, x, result):
    for i in prange(len(result)):
        running = 0.0
        for j in range(u32(start[i]), u32(start[i + 1])):
            running += value[j] * x[u32(column[j])]
        result[i] = running


@jit
def search(ordered, keys, result):
    for i in prange(len(keys)):
        low, high = 0, len(ordered)
        while low < high:
            middle = (low + high) >> 1
            if ordered[middle] < keys[i]:
                low = middle + 1
            else:
                high = middle
        result[i] = low
