"""A column of water collapses in a box, by the material point method (MLS-MPM; Hu and others, 2018). Needs Pillow."""

import numpy as np
from PIL import Image

import brook

SOURCE = """
#include <brook/lib/matrix.br>
typedef struct { float2 x, v; float2x2 affine; float volume; } Particle;
constexpr float dt = 2e-4f, gravity = 9.8f, stiffness = 400;

// The weight of a particle at f, in cells, for node i of the three around it.
float weight(float f, int i) { return i == 1 ? 0.75f - pow(f - 1, 2) : 0.5f * pow(f - 1.5f + 0.5f * i, 2); }
#define EACH_NODE(p) float2 base = floor(p.x * N - 0.5f), f = p.x * N - base; \\
  for (int j = 0; j < 3; j++) for (int i = 0; i < 3; i++)

// A node has momentum in xy and mass in z.
kernel void to_grid(Particle p<>, out float3 grid[][]) {
  float2x2 affine = p.affine - dt * 4 * stiffness * N * N * (p.volume - 1) * float2x2_identity();
  EACH_NODE(p) atomicAdd(grid[int2(base) + int2(i, j)],
                         weight(f.x, i) * weight(f.y, j) * float3(p.v + mul(affine, (float2(i, j) - f) / N), 1));
}

kernel void advance(inout float3 node<>, out float2 v<>) {
  v = node.z > 0 ? node.xy / node.z - float2(0, dt * gravity) : 0;
  v = (instance().xy < 3 && v < 0) || (instance().xy > N - 3 && v > 0) ? 0 : v;
  node = 0;
}

kernel void to_particles(float2 grid[][], inout Particle p<>) {
  p.v = 0, p.affine = (float2x2)0;
  EACH_NODE(p) {
    float2 v = weight(f.x, i) * weight(f.y, j) * grid[int2(base) + int2(i, j)];
    p.v += v, p.affine += 4 * N * outer(v, float2(i, j) - f);
  }
  p.x += dt * p.v, p.volume *= 1 + dt * trace(p.affine);
}
"""
N, COUNT, STEPS = 128, 8192, 3000
k = brook.compile(SOURCE, defines={"N": N})
start = np.zeros(COUNT, k.Particle)
start["x"], start["volume"] = np.random.default_rng(0).uniform((0.03, 0.03), (0.33, 0.56), (COUNT, 2)), 1
particles, grid, speeds = brook.Stream(start), brook.Stream.zeros((N, N, 3)), brook.Stream.zeros((N, N, 2))
for _ in range(STEPS):
    k.to_grid(particles, grid)
    k.advance(grid, speeds)
    k.to_particles(speeds, particles)

x, v = particles["x"].numpy(), particles["v"].numpy()
energy = (9.8 * x[:, 1] + (v**2).sum(axis=1) / 2).mean() / (9.8 * start["x"][:, 1].mean())
assert 0 < x.min() < 0.9 < x[:, 0].max() < 1, "the water must cross the box and stay in it"
assert 0.5 < energy < 1, f"the water has {energy:.0%} of its energy"
density = np.histogram2d(1 - x[:, 1], x[:, 0], 256, ((0, 1), (0, 1)))[0]
Image.fromarray(np.where(density[..., None] > 0, (20, 110, 200), 245).astype(np.uint8)).save("fluid.png")
