"""The programs of simulations.py in Numba: in planes, and fused by hand within a step."""

import numpy as np
from numba import get_num_threads, njit, prange
from numba_options import inline, jit

F, ITERATIONS = np.float32, 20


@inline
def neighbours(g, y, row):
    """Sums the four around each element of a row. Numba vectorises only indices that cannot be negative."""
    last = len(g) - 1
    above, own, below = g[max(np.int64(y) - 1, 0)], g[y], g[min(np.int64(y) + 1, last)]
    for x in range(last - 1):
        row[x + 1] = own[x] + own[x + 2] + above[x + 1] + below[x + 1]
    row[0] = own[0] + own[1] + above[0] + below[0]
    row[last] = own[last - 1] + own[last] + above[last] + below[last]


@jit
def wave(u, other):
    n = len(u)
    for z in prange(n):
        front, back, row = u[max(np.int64(z) - 1, 0)], u[min(np.int64(z) + 1, n - 1)], np.empty(n, F)
        for y in range(n):
            neighbours(u[z], y, row)
            for x in range(n):
                around = row[x] + front[y, x] + back[y, x]
                other[z, y, x] = F(1.39) * u[z, y, x] - F(0.99) * other[z, y, x] + F(0.1) * around
    return other, u


def boltzmann_layout(rest, straight, slanted, *_):
    planes = np.concatenate([rest[None], straight.transpose(2, 0, 1), slanted.transpose(2, 0, 1)])
    return planes[0], planes, np.zeros_like(planes)


@inline
def relaxed(f, weighted, base, along):
    return f + F(0.8) * (weighted * (base + along * (F(3) + F(4.5) * along)) - f)


@inline
def collide(f, to, down, y, up, left, x, right):
    f0, f1, f2, f3, f4 = f[0, y, x], f[1, y, left], f[2, down, x], f[3, y, right], f[4, up, x]
    f5, f6, f7, f8 = f[5, down, left], f[6, down, right], f[7, up, right], f[8, up, left]
    density = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8
    vx, vy = (f1 - f3 + f5 - f6 - f7 + f8) / density, (f2 - f4 + f5 + f6 - f7 - f8) / density
    base, straight, slanted = F(1) - F(1.5) * (vx * vx + vy * vy), density * F(1 / 9), density * F(1 / 36)
    to[0, y, x] = relaxed(f0, density * F(4 / 9), base, F(0))
    to[1, y, x], to[2, y, x] = relaxed(f1, straight, base, vx), relaxed(f2, straight, base, vy)
    to[3, y, x], to[4, y, x] = relaxed(f3, straight, base, -vx), relaxed(f4, straight, base, -vy)
    to[5, y, x], to[6, y, x] = relaxed(f5, slanted, base, vx + vy), relaxed(f6, slanted, base, vy - vx)
    to[7, y, x], to[8, y, x] = relaxed(f7, slanted, base, -vx - vy), relaxed(f8, slanted, base, vx - vy)


@jit
def boltzmann(_, f, to):
    n = f.shape[1]
    for y in prange(n):
        down, up = (np.int64(y) + n - 1) % n, (np.int64(y) + 1) % n
        for x in range(n - 2):
            collide(f, to, down, y, up, x, x + 1, x + 2)
        for x in (0, n - 1):
            collide(f, to, down, y, up, x - 1, x, (x + 1) % n)
    return to[0], to, f


@jit
def gradients(x, b, r, p, ap, terms):
    n = len(x)
    x[:], r[:], p[:] = 0, b, b
    rr = 0.0
    for y in prange(n):
        rr += np.float64(dot(b[y], b[y]))
    for _ in range(ITERATIONS):
        pap, after = 0.0, 0.0
        for y in prange(n):
            neighbours(p, y, ap[y])
            for i in range(n):
                ap[y, i] = F(4.01) * p[y, i] - ap[y, i]
            pap += np.float64(dot(p[y], ap[y]))
        alpha = F(rr / pap)
        for y in prange(n):
            for i in range(n):
                x[y, i] += alpha * p[y, i]
                r[y, i] -= alpha * ap[y, i]
            after += np.float64(dot(r[y], r[y]))
        beta, rr = F(after / rr), after
        for y in prange(n):
            for i in range(n):
                p[y, i] = r[y, i] + beta * p[y, i]
    return x, b, r, p, ap, terms


@njit(fastmath=True)
def dot(a, b):
    total = F(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@jit
def smooth_twice(u, f, spare, shift):
    weight = F(0.8 / (4 + shift))
    for source, target in (u, spare), (spare, u):
        for y in prange(len(u)):
            neighbours(source, y, target[y])
            for x in range(len(u)):
                target[y, x] = F(0.2) * source[y, x] + weight * (f[y, x] + target[y, x])


@jit
def restrict_residual(u, f, spare, shift, coarse_u, coarse_f):
    for j in prange(len(coarse_u)):
        for y in range(2 * j, 2 * j + 2):
            neighbours(u, y, spare[y])
            for x in range(len(u)):
                spare[y, x] += f[y, x] - F(4 + shift) * u[y, x]
        top, bottom = spare[2 * j], spare[2 * j + 1]
        for i in range(len(coarse_u)):
            coarse_f[j, i], coarse_u[j, i] = top[2 * i] + top[2 * i + 1] + bottom[2 * i] + bottom[2 * i + 1], 0


@jit
def correct(coarse, u):
    for y in prange(len(u)):
        for i in range(len(coarse)):
            u[y, 2 * i] += coarse[y // 2, i]
            u[y, 2 * i + 1] += coarse[y // 2, i]


def multigrid(u, f, spare, *coarser, shift=0.01):
    smooth_twice(u, f, spare, shift)
    if coarser:
        restrict_residual(u, f, spare, shift, *coarser[:2])
        multigrid(*coarser, shift=4 * shift)
        correct(coarser[0], u)
    smooth_twice(u, f, spare, shift)
    return u, f, spare, *coarser


@jit
def particles(cloud, charge, force):
    n, parts = len(charge), get_num_threads()
    own = np.zeros((parts, n, n), F)
    for part in prange(parts):
        for i in range(len(cloud) * part // parts, len(cloud) * (part + 1) // parts):
            x, y = np.uint32(cloud[i, 0]), np.uint32(cloud[i, 1])
            right, below = np.uint32(0 if x + 1 == n else x + 1), np.uint32(0 if y + 1 == n else y + 1)
            s, t = cloud[i, 0] - F(x), cloud[i, 1] - F(y)
            own[part, y, x] += (F(1) - s) * (F(1) - t)
            own[part, y, right] += s * (F(1) - t)
            own[part, below, x] += (F(1) - s) * t
            own[part, below, right] += s * t
    for y in prange(n):
        charge[y] = own[0, y]
        for part in range(1, parts):
            for x in range(n):
                charge[y, x] += own[part, y, x]
    for y in prange(n):
        above, row, below = charge[np.int64(y) - 1], charge[y], charge[(np.int64(y) + 1) % n]
        for x in range(n):
            force[y, x, 0] = F(1e-4) * (row[x - 1] - row[0 if x + 1 == n else x + 1])
            force[y, x, 1] = F(1e-4) * (above[x] - below[x])
    for i in prange(len(cloud)):
        x, y = np.uint32(cloud[i, 0]), np.uint32(cloud[i, 1])
        for axis in range(2):
            cloud[i, 2 + axis] = F(0.999) * cloud[i, 2 + axis] + force[y, x, axis]
            moved = cloud[i, axis] + cloud[i, 2 + axis]
            cloud[i, axis] = min(moved - F(n) * np.floor(moved / F(n)), F(n - 0.001))
    return cloud, charge, force


@jit
def search(depths, starts, sources, later, found):
    """In place, which a level's threads cannot notice."""
    depths[:] = -1
    depths[0] = 0
    depth, frontier = 0, 1
    while frontier:
        frontier = 0
        for node in prange(len(depths)):
            if depths[node] < 0 and touches(depths, sources, starts[node], starts[node + 1], depth):
                depths[node] = depth + 1
                frontier += 1
        depth += 1
    return depths, starts, sources, later, found


@njit
def touches(depths, sources, first, end, depth):
    while first < end and depths[np.uint32(sources[np.uint32(first)])] != depth:
        first += 1
    return first < end
