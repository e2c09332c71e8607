"""Traces paths of light among matt and mirrored spheres under a sky. Needs Pillow."""

import numpy as np
from PIL import Image

import brook

SOURCE = """
#include <brook/lib/random.br>
typedef struct { float3 centre; float radius; float3 colour; float shine; } Sphere;

kernel void render(Sphere spheres[], float3 horizon, float3 zenith, int paths, out float3 pixel<>) {
  float2 size = extent(pixel).xy;
  for (int path = 0; path < paths; path++) {
    float2 place = (instance().xy + random_uniform4(path, instance()).xy - size / 2) / size.y;
    float3 from = float3(0, 1.2f, 5), way = normalize(float3(place.x, -place.y - 0.1f, -1.4f)), light = 1;
    for (int bounce = 1; bounce <= 30; bounce++) {
      float nearest = 1e9f;
      int hit = -1;
      for (int i = 0; i < extent(spheres).x; i++) {
        float3 to = spheres[i].centre - from;
        float along = dot(to, way), t = along - sqrt(along * along - dot(to, to) + pow(spheres[i].radius, 2));
        if (t > 1e-3f && t < nearest) nearest = t, hit = i;
      }
      if (hit < 0) { pixel += light * lerp(horizon, zenith, abs(way.y)) / paths; break; }
      from += nearest * way;
      float3 normal = (from - spheres[hit].centre) / spheres[hit].radius;
      float3 matt = normal + normalize(random_normal4(path, instance(), bounce).xyz);
      way = normalize(lerp(matt, way - 2 * dot(way, normal) * normal, spheres[hit].shine));
      light *= spheres[hit].colour;
    }
  }
}
"""
k = brook.compile(SOURCE)
spheres = np.zeros(5, k.Sphere)
spheres[0] = (0, -100, 0), 100, (0.55, 0.55, 0.5), 0
spheres[1] = (0, 0.8, 0), 0.8, (0.9, 0.9, 0.9), 1
spheres[2] = (-1.6, 0.6, 0.4), 0.6, (0.8, 0.2, 0.15), 0
spheres[3] = (1.6, 0.6, 0.4), 0.6, (0.9, 0.7, 0.25), 0.85
spheres[4] = (0.6, 0.25, 1.5), 0.25, (0.15, 0.3, 0.8), 0
picture = k.render.over((270, 480))(spheres, (1, 0.95, 0.9), (0.3, 0.5, 1), 64)
Image.fromarray((255 * picture.clip(0, 1) ** (1 / 2.2)).astype(np.uint8)).save("path_tracer.png")

# Under an even sky, spheres that absorb nothing cannot be seen.
spheres["colour"] = 1
furnace = k.render.over((54, 96))(spheres, (1, 1, 1), (1, 1, 1), 64)
assert 0.99 < furnace.mean() < 1.0001, f"the white furnace gives {furnace.mean()}"
