"""The same algorithms in Taichi, whose CPU back end works on NumPy's arrays in place."""

import os

import taichi as ti

ti.init(ti.cpu, fast_math=True, offline_cache=False, cpu_max_num_threads=len(os.sched_getaffinity(0)))
ABOUT = "Taichi {}.{}.{}".format(*ti.__version__)
Array = ti.types.ndarray()


@ti.kernel
def saxpy(a: ti.f32, x: Array, y: Array, result: Array):
    for i in x:
        result[i] = a * x[i] + y[i]


@ti.kernel
def blur(image: Array, result: Array):
    for y, x in result:
        left, right = max(x - 1, 0), min(x + 1, image.shape[1] - 1)
        up, down = max(y - 1, 0), min(y + 1, image.shape[0] - 1)
        above = image[up, left] + 2 * image[up, x] + image[up, right]
        level = image[y, left] + 2 * image[y, x] + image[y, right]
        below = image[down, left] + 2 * image[down, x] + image[down, right]
        result[y, x] = (above + 2 * level + below) * 0.0625


@ti.kernel
def total(x: Array, result: Array):
    result[0] = 0
    for i in x:
        result[0] += x[i]


@ti.kernel
def mandelbrot(scale: ti.f32, limit: ti.i32, result: Array):
    for row, column in result:
        cx, cy = column * scale - 2, row * scale - 1.25
        x, y, i = 0.0, 0.0, 0
        while i < limit and x * x + y * y <= 4:
            x, y = x * x - y * y + cx, 2 * x * y + cy
            i += 1
        result[row, column] = i


@ti.kernel
def nbody(bodies: ti.types.ndarray(ti.math.vec4), result: ti.types.ndarray(ti.math.vec4)):
    for i in bodies:
        own, running = bodies[i].xyz, ti.math.vec3(0)
        for j in range(bodies.shape[0]):
            d = bodies[j].xyz - own
            inverse = ti.rsqrt(d.dot(d) + 0.01)
            running += d * (bodies[j].w * inverse * inverse * inverse)
        result[i] = ti.math.vec4(running, 0)


@ti.kernel
def multiply(a: Array, b: Array, result: Array):
    for y, x in result:
        running = 0.0
        for k in range(b.shape[0]):
            running += a[y, k] * b[k, x]
        result[y, x] = running


@ti.func
def normal_distribution(d):
    k = 1 / (1 + 0.2316419 * abs(d))
    series = k * (0.31938153 + k * (-0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))))
    tail = 0.39894228 * ti.exp(-0.5 * d * d) * series
    return ti.select(d > 0, 1 - tail, tail)


@ti.kernel
def black_scholes(price: Array, years: Array, result: Array):
    for i in price:
        spread = 0.3 * ti.sqrt(years[i])
        d = (ti.log(price[i]) + 0.065 * years[i]) / spread
        result[i] = price[i] * normal_distribution(d) - ti.exp(-0.02 * years[i]) * normal_distribution(d - spread)


@ti.kernel
def hash(rounds: ti.i32, keys: Array, result: Array):
    for i in keys:
        h = keys[i]
        for _ in range(rounds):
            h = (h ^ (h >> 16)) * ti.u32(0x85EBCA6B)
            h = (h ^ (h >> 13)) * ti.u32(0xC2B2AE35)
            h = (h << 7 | h >> 25) + keys[i]
        result[i] = h


@ti.kernel
def sparse_product(start: Array, column: Array, value: Array, x: Array, result: Array):
    for i in result:
        running = ti.f64(0.0)
        for j in range(start[i], start[i + 1]):
            running += value[j] * x[column[j]]
        result[i] = running


@ti.kernel
def search(ordered: Array, keys: Array, result: Array):
    for i in keys:
        low, high = 0, ordered.shape[0]
        while low < high:
            middle = (low + high) >> 1
            if ordered[middle] < keys[i]:
                low = middle + 1
            else:
                high = middle
        result[i] = low
