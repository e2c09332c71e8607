"""The programs of held_out.br in Numba. Each takes one step, and returns its arrays for the next."""

import numpy as np
from numba import get_num_threads, prange
from numba_options import inline, jit

F = np.float32


@jit
def waves(e, hx, hy):
    n = len(e)
    for y in prange(n):
        below = min(y + 1, n - 1)
        for x in range(n):
            hx[y, x] -= F(0.5) * (e[below, x] - e[y, x])
        for x in range(n - 1):
            hy[y, x] += F(0.5) * (e[y, x + 1] - e[y, x])
    for y in prange(n):
        above = max(y - 1, 0)
        e[y, 0] += F(0.5) * (hx[above, 0] - hx[y, 0])
        for x in range(n - 1):
            e[y, x + 1] += F(0.5) * (hy[y, x + 1] - hy[y, x] - hx[y, x + 1] + hx[above, x + 1])
    return e, hx, hy


@inline
def laplacian(g, y, row):
    n = len(g)
    above, own, below = g[(y + n - 1) % n], g[y], g[(y + 1) % n]
    for x in range(n - 2):
        row[x + 1] = own[x] + own[x + 2] + above[x + 1] + below[x + 1] - F(4) * own[x + 1]
    for x in (0, n - 1):
        row[x] = own[x - 1] + own[(x + 1) % n] + above[x] + below[x] - F(4) * own[x]


@jit
def phases(c, mu):
    n = len(c)
    for y in prange(n):
        laplacian(c, np.int64(y), mu[y])
        for x in range(n):
            mu[y, x] = c[y, x] * c[y, x] * c[y, x] - c[y, x] - F(0.5) * mu[y, x]
    for y in prange(n):
        row = np.empty(n, F)
        laplacian(mu, np.int64(y), row)
        for x in range(n):
            c[y, x] += F(0.01) * row[x]
    return c, mu


@jit
def transport(dye, wind, moved):
    last = len(dye) - 1
    for y in prange(last + 1):
        for x in range(last + 1):
            u, v = min(max(F(x) - wind[y, x, 0], F(0)), F(last)), min(max(F(y) - wind[y, x, 1], F(0)), F(last))
            i, j = np.uint32(min(int(u), last - 1)), np.uint32(min(int(v), last - 1))
            top = dye[j, i] + (u - F(i)) * (dye[j, i + 1] - dye[j, i])
            bottom = dye[j + 1, i] + (u - F(i)) * (dye[j + 1, i + 1] - dye[j + 1, i])
            moved[y, x] = top + (v - F(j)) * (bottom - top)
    return moved, wind, dye


@inline
def lorenz(p, slope, dt):
    x, y, z = p[0] + dt * slope[0], p[1] + dt * slope[1], p[2] + dt * slope[2]
    return F(10) * (y - x), x * (F(28) - z) - y, x * y - F(8 / 3) * z


@jit
def ensemble(points):
    flat = points.reshape(-1)
    for i in prange(len(points)):
        p = flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]
        a = lorenz(p, p, F(0))
        b = lorenz(p, a, F(0.005))
        c = lorenz(p, b, F(0.005))
        d = lorenz(p, c, F(0.01))
        for j in range(3):
            flat[3 * i + j] = p[j] + F(0.01 / 6) * (a[j] + F(2) * b[j] + F(2) * c[j] + d[j])
    return (points,)


@jit
def pagerank(old, links, new):
    for i in prange(len(old)):
        total = F(0)
        for j in range(8):
            total += old[np.uint32(links[i, j])]
        new[i] = F(0.15) + F(0.85 / 8) * total
    return new, links, old


@jit
def histogram(bins, x, weight):
    parts = get_num_threads()
    own = np.zeros((parts, len(bins)))
    for part in prange(parts):
        for i in range(len(x) * part // parts, len(x) * (part + 1) // parts):
            moved = x[i] + F(0.375)
            x[i] = moved - np.floor(moved)
            own[part, np.uint32(x[i] * F(len(bins)))] += weight[i]
    for part in range(parts):
        for i in range(len(bins)):
            bins[i] += own[part, i]
    return bins, x, weight
