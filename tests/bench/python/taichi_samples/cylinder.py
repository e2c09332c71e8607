"""samples/python/cylinder.py in Taichi."""

import numpy as np
import taichi as ti
from PIL import Image

ti.init(ti.cpu)
SHAPE, RADIUS, SPEED, REYNOLDS = (128, 400), 10, 0.1, 100
RATE = 1 / (3 * SPEED * 2 * RADIUS / REYNOLDS + 0.5)
WAY = [ti.Vector(w) for w in [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]]
BACK = [0, 3, 4, 1, 2, 7, 8, 5, 6]
cells, spare = (ti.Vector.field(9, float, SHAPE, layout=ti.Layout.SOA) for _ in range(2))


@ti.func
def equilibrium(density, u):
    along = ti.Vector([3 * w.dot(u) for w in WAY])
    weights = ti.Vector([4 / 9] + [1 / 9] * 4 + [1 / 36] * 4)
    return weights * density * (1 + along + 0.5 * along * along - 1.5 * u.dot(u))


@ti.kernel
def settle():
    for y, x in cells:
        cells[y, x] = equilibrium(1, ti.Vector([SPEED, SPEED / 2]))


@ti.kernel
def step(old: ti.template(), new: ti.template()):
    for y, x in old:
        arrived, momentum = ti.Vector.zero(float, 9), ti.Vector.zero(float, 2)
        for i in ti.static(range(9)):
            p = ti.math.clamp(ti.Vector([x, y]) - WAY[i], 0, ti.Vector([SHAPE[1], SHAPE[0]]) - 1)
            arrived[i] = old[p.y, p.x][i]
            momentum += arrived[i] * WAY[i]
        if (x - SHAPE[0] // 2) ** 2 + (y - SHAPE[0] // 2) ** 2 < RADIUS * RADIUS:
            new[y, x] = ti.Vector([arrived[i] for i in BACK])
        elif x == 0 or y == 0 or y == SHAPE[0] - 1:
            new[y, x] = equilibrium(1, ti.Vector([SPEED, 0]))
        else:
            new[y, x] = ti.math.mix(arrived, equilibrium(arrived.sum(), momentum / arrived.sum()), RATE)


settle()
ways, wake = np.array([w.to_list() for w in WAY]), []
for _ in range(200):
    for _ in range(25):
        step(cells, spare)
        step(spare, cells)
    wake.append(cells[64, 120].to_numpy() @ ways[:, 1])

rises = np.flatnonzero(np.diff(np.sign(wake[100:])) > 0)
strouhal = 2 * RADIUS / SPEED / (50 * np.diff(rises).mean())
assert 0.15 < strouhal < 0.21, f"the Strouhal number is {strouhal:.3f}, and about 0.17 in experiments"
u = cells.to_numpy() @ ways
curl = np.clip(80 * (np.gradient(u[..., 1], axis=1) - np.gradient(u[..., 0], axis=0)), -1, 1)
picture = 255 * (1 - np.stack([np.maximum(-curl, 0), 0.7 * abs(curl), np.maximum(curl, 0)], axis=-1))
picture[np.hypot(*(np.indices(SHAPE) - SHAPE[0] // 2)) <= RADIUS] = 60
Image.fromarray(picture.astype(np.uint8)).resize((800, 256), Image.Resampling.BICUBIC).save("cylinder.png")
