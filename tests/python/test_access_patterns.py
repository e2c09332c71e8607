"""Ways of reading and writing for which engines have code of their own, in launches large enough to get it."""

import numpy as np
import pytest

import brook

random = np.random.default_rng(0)
ELEMENTS = {
    "uchar": (np.uint8, ()),
    "short": (np.int16, ()),
    "uchar3": (np.uint8, (3,)),
    "float": (np.float32, ()),
    "float3": (np.float32, (3,)),
    "double": (np.float64, ()),
    "double2": (np.float64, (2,)),
}


def kernel_of(text, **defines):
    return brook.compile(text, defines=defines, flags=["-w0"]).k


def elements(name, *shape):
    dtype, lanes = ELEMENTS[name]
    return random.integers(0, 100, shape + lanes).astype(dtype)


def clamped(grid, y, x):
    return grid[np.clip(y, 0, grid.shape[0] - 1), np.clip(x, 0, grid.shape[1] - 1)]


@pytest.mark.parametrize("name", ELEMENTS)
def test_each_thread_walks_its_own_row(name):
    k = kernel_of(
        """kernel void k(T g[][], int first, int end, out S o<>) {
             o = 0;
             for (int j = first; j < end; ++j) o += (S)g[instance().x][j] * (j + 1);
           }""",
        T=name,
        S=f"double{''.join(map(str, ELEMENTS[name][1]))}",
    )
    grid = elements(name, 2101, 37)
    for first, end in (0, 37), (6, 37), (1, 4), (-2, 41), (5, 5):
        columns = np.arange(first, end)
        wanted = np.einsum("ij...,j->i...", grid[:, np.clip(columns, 0, 36)], columns + 1.0)
        assert np.array_equal(k.over(2101)(grid, first, end), wanted), (first, end)


@pytest.mark.parametrize("name", ["float3", "double2"])
def test_some_threads_gather_elements_of_several_words(name):
    k = kernel_of("kernel void k(T g[], int i<>, inout T o<>) { if (i % 3 != 0) o = g[i]; }", T=name)
    table, indices, old = elements(name, 50), random.integers(-5, 60, 2101, np.int32), elements(name, 2101)
    wanted = np.where(indices[:, None] % 3 != 0, table[np.clip(indices, 0, 49)], old)
    assert np.array_equal(k(table, indices, old), wanted)


def test_an_index_in_floats_may_be_whole_in_one_call_and_not_in_the_next():
    k = kernel_of(
        """kernel void k(float g[][], float start, float step, out float o<>) {
             float2 p = indexof(o).xy;
             o = g[p.y][p.x * step];
             for (float i = start; i < 2; i += step) o += g[p + float2(i, -i)];
           }"""
    )
    grid = elements("float", 30, 150)
    y, x = np.indices(grid.shape)
    for start, step in (-2, 1), (-1.5, 1), (-2, 0.75), (-2, 1), (-60, 2), (3, 1):
        places = [(y, x * step)] + [(y - i, x + i) for i in np.arange(start, 2, step)]
        wanted = sum(clamped(grid, *np.floor(place).astype(int)) for place in places)
        assert np.array_equal(k(grid, start, step), wanted), (start, step)


@pytest.mark.parametrize("name", ["uchar", "double"])
def test_a_stencil_skips_some_neighbours(name):
    k = kernel_of(
        """kernel void k(T g[][], out double o<>) {
             int x = instance().x, y = instance().y;
             o = 0;
             if (g[y][x] < 20) return;
             for (int j = -1; j <= 1; ++j) for (int i = -1; i <= 1; ++i) {
               if (i == 0 && j == 0) continue;
               if (x + i < 0 || g[y + j][x + i] > 70) continue;
               o = 2 * o + g[y + j][x + i];
             }
           }""",
        T=name,
    )
    grid = elements(name, 30, 101)
    y, x = np.indices(grid.shape)
    wanted = np.zeros(grid.shape)
    for j, i in (np.array(place) - 1 for place in np.ndindex(3, 3) if place != (1, 1)):
        neighbour = clamped(grid, y + j, x + i)
        wanted = np.where((grid >= 20) & (x + i >= 0) & (neighbour <= 70), 2 * wanted + neighbour, wanted)
    assert np.array_equal(k(grid), wanted)


def test_a_table_gives_the_offsets_of_each_plane():
    k = kernel_of(
        """const int dx[4] = {0, 3, -2, 1};
           kernel void k(float g[][][], out float o<>) {
             int n = extent(g).x, q = instance().z;
             o = g[q][instance().y][(instance().x - dx[q] + n) % n];
           }"""
    )
    planes = elements("float", 4, 9, 101)
    assert np.array_equal(k(planes), [np.roll(plane, dx, 1) for plane, dx in zip(planes, (0, 3, -2, 1), strict=True)])


@pytest.mark.parametrize("width", [19, 101])
def test_red_and_black_points_are_updated_in_place(width):
    k = kernel_of(
        """kernel void k(int colour, out double u[][]) {
             int x = instance().x, y = instance().y;
             if ((x + y) % 2 == colour && x > 0 && y > 0) u[y][x] += u[y][x - 1] + u[y - 1][x];
           }"""
    )
    grid = elements("double", 120, width)
    wanted = grid.copy()
    y, x = np.indices(grid.shape)
    for colour in 0, 1:
        k(colour, grid)
        wanted += ((x + y) % 2 == colour) * (x > 0) * (y > 0) * (np.roll(wanted, 1, 0) + np.roll(wanted, 1, 1))
    assert np.array_equal(grid, wanted)


@pytest.mark.parametrize(("name", "real", "integer"), [("float", "f4", "i4"), ("double", "f8", "i8")])
def test_atomics_on_a_field_leave_the_others_alone(name, real, integer):
    k = kernel_of("kernel void k(int i<>, out T sums[]) { atomicAdd(sums[i], (T)1); }", T=name)
    records = np.zeros(40, [("sum", real), ("id", integer)])
    # As a real it is a signalling NaN, which even adding -0 would change.
    records["id"] = signalling = np.array(np.inf, real).view(integer) + 1
    k(np.arange(300_000, dtype=np.int32) % 40, records["sum"])
    assert records.tolist() == [(7500, signalling)] * 40
