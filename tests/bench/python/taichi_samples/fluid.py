"""samples/python/fluid.py in Taichi."""

import numpy as np
import taichi as ti
from PIL import Image

ti.init(ti.cpu)
N, COUNT, STEPS, DT, GRAVITY, STIFFNESS = 128, 8192, 3000, 2e-4, 9.8, 400
particles = ti.Struct.field(
    {"x": ti.math.vec2, "v": ti.math.vec2, "affine": ti.math.mat2, "volume": float}, shape=COUNT
)
grid, speeds = ti.Vector.field(3, float, (N, N)), ti.Vector.field(2, float, (N, N))


@ti.func
def nodes_around(x):
    base = int(x * N - 0.5)
    f = x * N - base
    return base, f, ti.Matrix.rows([0.5 * (1.5 - f) ** 2, 0.75 - (f - 1) ** 2, 0.5 * (f - 0.5) ** 2])


@ti.kernel
def step():
    for n in particles:
        p = particles[n]
        base, f, w = nodes_around(p.x)
        affine = p.affine - DT * 4 * STIFFNESS * N * N * (p.volume - 1) * ti.Matrix.identity(float, 2)
        for i, j in ti.static(ti.ndrange(3, 3)):
            momentum = p.v + affine @ ((ti.Vector([i, j]) - f) / N)
            grid[base.x + i, base.y + j] += w[i, 0] * w[j, 1] * ti.math.vec3(momentum, 1)
    for at in ti.grouped(grid):
        v = grid[at].xy / grid[at].z - ti.Vector([0, DT * GRAVITY]) if grid[at].z > 0 else ti.math.vec2(0)
        speeds[at] = ti.select((at < 3) & (v < 0) | (at > N - 3) & (v > 0), 0, v)
        grid[at] = 0
    for n in particles:
        p = particles[n]
        base, f, w = nodes_around(p.x)
        p.v, p.affine = 0, 0
        for i, j in ti.static(ti.ndrange(3, 3)):
            v = w[i, 0] * w[j, 1] * speeds[base.x + i, base.y + j]
            p.v += v
            p.affine += 4 * N * v.outer_product(ti.Vector([i, j]) - f)
        p.x += DT * p.v
        p.volume *= 1 + DT * p.affine.trace()
        particles[n] = p


start = np.random.default_rng(0).uniform((0.03, 0.03), (0.33, 0.56), (COUNT, 2)).astype(np.float32)
particles.x.from_numpy(start)
particles.volume.fill(1)
for _ in range(STEPS):
    step()

x, v = particles.x.to_numpy(), particles.v.to_numpy()
energy = (9.8 * x[:, 1] + (v**2).sum(axis=1) / 2).mean() / (9.8 * start[:, 1].mean())
assert 0 < x.min() < 0.9 < x[:, 0].max() < 1, "the water must cross the box and stay in it"
assert 0.5 < energy < 1, f"the water has {energy:.0%} of its energy"
density = np.histogram2d(1 - x[:, 1], x[:, 0], 256, ((0, 1), (0, 1)))[0]
Image.fromarray(np.where(density[..., None] > 0, (20, 110, 200), 245).astype(np.uint8)).save("fluid.png")
