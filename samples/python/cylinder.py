"""Flow past a cylinder sheds vortices, by the lattice Boltzmann method (D2Q9). Needs Pillow."""

import numpy as np
from PIL import Image

import brook

SOURCE = """
typedef struct { float f[9]; } Cell;
const int2 way[9] = {{0, 0}, {1, 0}, {0, 1}, {-1, 0}, {0, -1}, {1, 1}, {-1, 1}, {-1, -1}, {1, -1}};
const int back[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

float equilibrium(int i, float density, float2 u) {
  float along = 3 * dot(float2(way[i]), u), weight = i == 0 ? 4.0f / 9 : i < 5 ? 1.0f / 9 : 1.0f / 36;
  return weight * density * (1 + along + 0.5f * along * along - 1.5f * dot(u, u));
}

kernel void settle(float2 u<>, out Cell cell<>) { for (int i = 0; i < 9; i++) cell[i] = equilibrium(i, 1, u); }

// A cell pulls from its neighbours and relaxes. The cylinder bounces all back, and the inlet and walls hold the flow.
kernel void step(Cell old[][], out Cell cell<>) {
  int2 p = instance().xy, size = extent(old).xy, d = p - size.y / 2;
  Cell arrived;
  float3 sums = 0;
  for (int i = 0; i < 9; i++) sums += (arrived[i] = old[p - way[i]][i]) * float3(way[i], 1);
  bool isHeld = p.x == 0 || p.y == 0 || p.y == size.y - 1, isSolid = dot(d, d) < RADIUS * RADIUS;
  float2 u = isHeld ? float2(SPEED, 0) : sums.xy / sums.z;
  for (int i = 0; i < 9; i++)
    cell[i] = isSolid ? arrived[back[i]] : lerp(arrived[i], equilibrium(i, isHeld ? 1 : sums.z, u), isHeld ? 1 : RATE);
}

kernel void velocity(Cell cell<>, out float2 u<>) { u = 0; for (int i = 0; i < 9; i++) u += cell[i] * float2(way[i]); }
"""
SHAPE, RADIUS, SPEED, REYNOLDS = (128, 400), 10, 0.1, 100
rate = 1 / (3 * SPEED * 2 * RADIUS / REYNOLDS + 0.5)
k = brook.compile(SOURCE, defines={"RADIUS": RADIUS, "SPEED": SPEED, "RATE": rate})
# A flow that starts askew sheds its first vortex sooner.
cells = k.settle(brook.Stream(np.full((*SHAPE, 2), (SPEED, SPEED / 2), np.float32)))
wake = []
for _ in range(200):
    for _ in range(50):
        cells = k.step(cells)
    wake.append(float(k.velocity(cells[64, 120])[1]))

rises = np.flatnonzero(np.diff(np.sign(wake[100:])) > 0)
strouhal = 2 * RADIUS / SPEED / (50 * np.diff(rises).mean())
assert 0.15 < strouhal < 0.21, f"the Strouhal number is {strouhal:.3f}, and about 0.17 in experiments"
u = k.velocity(cells).numpy()
curl = np.clip(80 * (np.gradient(u[..., 1], axis=1) - np.gradient(u[..., 0], axis=0)), -1, 1)
picture = 255 * (1 - np.stack([np.maximum(-curl, 0), 0.7 * abs(curl), np.maximum(curl, 0)], axis=-1))
picture[np.hypot(*(np.indices(SHAPE) - SHAPE[0] // 2)) <= RADIUS] = 60
Image.fromarray(picture.astype(np.uint8)).resize((800, 256), Image.Resampling.BICUBIC).save("cylinder.png")
