"""Random loops of calls on domains and views, against NumPy. With BRT_FUSION=always they run in bands."""

import random

import numpy as np
import pytest

import brook

k = brook.compile("""
#define POSITION int x = instance().x, y = instance().y
kernel void add(int a<>, int b<>, out int sum<>) { sum = (a + 3 * b + 1) & 1023; }
kernel void blur(int g[][], int up, out int r<>) { POSITION; r = (g[y - up][x - 1] + 2 * g[y + 1][x] + y) & 1023; }
kernel void wrap(int g[][], int n, inout int r<>) {
  POSITION;
  r = (r + g[(y + n - 2) % n][x] + g[(y + 1) % n][x]) & 1023;
}
kernel void mix(int g[][][], out int r<>) { POSITION; r = (g[0][y + 1][x] + 2 * g[1][y - 2][x] + instance().z) & 1023; }
reduce void total(int a<>, reduce int sum<>) { sum += a; }
""")
VIEWS = *6 * [lambda a: a], lambda a: a.T, lambda a: a[::-1], lambda a: a[0], lambda a: a[:, -1]


def at(array, y, x):
    return array[np.clip(y, 0, array.shape[0] - 1), np.clip(x, 0, array.shape[1] - 1)]


class Loop:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.shape = self.random.choice([40, 97, 200]), self.random.choice([1, 5, 33])
        self.planes = self.random.choice([1, 2])
        self.stacks = list(np.random.default_rng(seed).integers(0, 1024, (3, self.planes, *self.shape), np.int32))
        self.stacked_streams = [*map(brook.Stream, self.stacks)]
        self.swap()

    def swap(self):
        self.stacks.reverse()
        self.stacked_streams.reverse()
        self.arrays = [plane for stack in self.stacks for plane in stack]
        self.streams = [stack[i] for stack in self.stacked_streams for i in range(self.planes)]

    def box(self):
        def part(n):
            first, one = min(self.random.randrange(4), n - 1), self.random.choice([0, n - 1, self.random.randrange(n)])
            inner = slice(first, max(n - self.random.randrange(4), first + 1))
            return self.random.choice([slice(0, n), inner, inner, slice(one, one + 1), slice(one, n)])

        return tuple(map(part, self.shape))

    def shifted(self, box):
        def shift(part, n):
            by = np.clip(self.random.choice([0, 1, -1, 3, -20]), -part.start, n - part.stop)
            return slice(part.start + by, part.stop + by)

        return tuple(map(shift, box, self.shape))

    def add(self, target, source):
        box = self.random.choice([self.box(), np.s_[0 : self.shape[0], 0 : self.shape[1]]])
        view = self.random.choice(VIEWS)
        parts = (source, self.shifted(box)), (self.random.randrange(len(self.arrays)), self.shifted(box)), (target, box)

        def call():
            k.add(*(view(self.streams[i][part]) for i, part in parts))
            a, b, result = (view(self.arrays[i][part]) for i, part in parts)
            result[...] = (a + 3 * b + 1) & 1023

        return call

    def stencil(self, target, source):
        box, is_domain, is_periodic = self.box(), self.random.random() < 0.6, self.random.random() < 0.5
        read, up = np.s_[:, :] if is_domain else self.box(), self.random.randrange(4)
        y, x = np.mgrid[box if is_domain else tuple(slice(part.stop - part.start) for part in box)]

        def call():
            g, result = self.arrays[source][read], self.arrays[target][box]
            kernel, n = (k.wrap, self.shape[0] if up < 2 else len(g)) if is_periodic else (k.blur, up)
            if is_domain:
                kernel.domain(box)(self.streams[source], n, self.streams[target])
            else:
                kernel(self.streams[source][read], n, self.streams[target][box])
            if is_periodic:
                result[...] = (result + at(g, (y + n - 2) % n, x) + at(g, (y + 1) % n, x)) & 1023
            else:
                result[...] = (at(g, y - up, x - 1) + 2 * at(g, y + 1, x) + y) & 1023

        return call

    def mix(self, target, source):
        target, source = target // self.planes, source // self.planes
        z, y, x = np.indices(self.stacks[0].shape)

        def call():
            k.mix(self.stacked_streams[source], self.stacked_streams[target])
            g = self.stacks[source]
            self.stacks[target][...] = (at(g[0], y + 1, x) + 2 * at(g[-1], y - 2, x) + z) & 1023

        return call

    def total(self, target, _):
        return lambda: np.testing.assert_equal(k.total(self.streams[target]), self.arrays[target].sum())


@pytest.mark.parametrize("seed", range(200))
def test_a_loop_over_parts_gives_what_numpy_gives(seed):
    loop = Loop(seed)
    kinds = loop.random.choices(
        [loop.add, loop.stencil, loop.mix, loop.total], [8, 8, 4, 1], k=loop.random.randint(1, 6)
    )
    calls = [kind(*loop.random.sample(range(len(loop.arrays)), 2)) for kind in kinds]
    for _ in range(loop.random.randint(2, 14)):
        for call in calls:
            call()
        loop.swap()
    np.testing.assert_array_equal(loop.stacked_streams, loop.stacks)
