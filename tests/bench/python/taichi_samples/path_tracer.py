"""samples/python/path_tracer.py in Taichi."""

import numpy as np
import taichi as ti
from PIL import Image
from taichi.math import mix, vec3

ti.init(ti.cpu)
Sphere = ti.types.struct(centre=vec3, radius=float, colour=vec3, shine=float)
spheres = Sphere.field(shape=5)


@ti.kernel
def render(horizon: vec3, zenith: vec3, paths: int, pixels: ti.types.ndarray(vec3)):
    for y, x in pixels:
        total, size = vec3(0), ti.Vector([pixels.shape[1], pixels.shape[0]])
        for _ in range(paths):
            place = (ti.Vector([x + ti.random(), y + ti.random()]) - size / 2) / size.y
            start, way, light = vec3(0, 1.2, 5), vec3(place.x, -place.y - 0.1, -1.4).normalized(), vec3(1)
            for _bounce in range(30):
                nearest, hit = 1e9, -1
                for i in ti.static(range(spheres.shape[0])):
                    to = spheres[i].centre - start
                    square = to.dot(way) ** 2 - to.dot(to) + spheres[i].radius ** 2
                    if square > 0 and 1e-3 < to.dot(way) - ti.sqrt(square) < nearest:
                        nearest, hit = to.dot(way) - ti.sqrt(square), i
                if hit < 0:
                    total += light * mix(horizon, zenith, abs(way.y)) / paths
                    break
                start += nearest * way
                normal = (start - spheres[hit].centre) / spheres[hit].radius
                matt = normal + vec3(ti.randn(), ti.randn(), ti.randn()).normalized()
                way = mix(matt, way - 2 * way.dot(normal) * normal, spheres[hit].shine).normalized()
                light *= spheres[hit].colour
        pixels[y, x] = total


spheres[0] = Sphere((0, -100, 0), 100, (0.55, 0.55, 0.5), 0)
spheres[1] = Sphere((0, 0.8, 0), 0.8, (0.9, 0.9, 0.9), 1)
spheres[2] = Sphere((-1.6, 0.6, 0.4), 0.6, (0.8, 0.2, 0.15), 0)
spheres[3] = Sphere((1.6, 0.6, 0.4), 0.6, (0.9, 0.7, 0.25), 0.85)
spheres[4] = Sphere((0.6, 0.25, 1.5), 0.25, (0.15, 0.3, 0.8), 0)
picture, furnace = np.zeros((270, 480, 3), np.float32), np.zeros((54, 96, 3), np.float32)
render(vec3(1, 0.95, 0.9), vec3(0.3, 0.5, 1), 64, picture)
Image.fromarray((255 * picture.clip(0, 1) ** (1 / 2.2)).astype(np.uint8)).save("path_tracer.png")

# Under an even sky, spheres that absorb nothing cannot be seen.
spheres.colour.fill(1)
render(vec3(1), vec3(1), 64, furnace)
assert 0.99 < furnace.mean() < 1.0001, f"the white furnace gives {furnace.mean()}"
