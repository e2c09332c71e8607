"""Short programs in which the library, wide atomics, operators and views of streams meet."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import brook


@pytest.fixture
def random():
    return np.random.default_rng(1)


def test_covariances_by_atomics_on_vectors_of_doubles(random):
    k = brook.compile("""#include <brook/lib/matrix.br>
        kernel void add(double3 p<>, int cluster<>, out double3 rows[][]) {
          double3x3 m = outer(p, p);
          for (int i = 0; i < 3; i++) atomicAdd(rows[cluster][i], m[i]);
        }""")
    points, clusters, sums = random.random((500, 3)), random.integers(0, 4, 500), np.zeros((4, 3, 3))
    k.add(points, clusters, sums)
    assert_allclose(sums, [points[clusters == i].T @ points[clusters == i] for i in range(4)])


def test_depth_buffers_that_are_transposed_and_strided(random):
    k = brook.compile("""kernel void draw(int2 p<>, float z<>, out float near[][], out double far[][]) {
        atomicMin(near[p.y][p.x], z);
        atomicMax(far[p.y][p.x], (double)z);
    }""")
    pixels, depths = random.integers(0, 9, (4000, 2)), random.standard_normal(4000, np.float32)
    near, far = np.full((9, 9), np.inf, np.float32).T, np.full((9, 18), -np.inf)[:, ::2]
    wanted_near, wanted_far = near.copy(), far.copy()
    np.minimum.at(wanted_near, (pixels[:, 1], pixels[:, 0]), depths)
    np.maximum.at(wanted_far, (pixels[:, 1], pixels[:, 0]), depths)
    k.draw(pixels, depths, near, far)
    assert_array_equal(near, wanted_near)
    assert_array_equal(far, wanted_far)


def test_products_of_matrices_along_an_axis(random):
    k = brook.compile("""#include <brook/lib/matrix.br>
        reduce void chain(float2x2 a<>, reduce float2x2 r<>) { r = mul(r, a); }""")
    angles = random.random((5, 300))
    turns = np.stack([np.cos(angles), -np.sin(angles), np.sin(angles), np.cos(angles)], -1)
    turns = turns.astype(np.float32).view(k.float2x2)[..., 0]
    assert_allclose(k.chain.scan(turns, axis=1)["rows"][..., 0, 0], np.cos(angles.cumsum(1)), atol=1e-3)
    assert_allclose(k.chain(brook.Stream(turns).T, axis=0)["rows"][..., 1, 0], np.sin(angles.sum(1)), atol=1e-3)


def test_views_of_complex_streams(random):
    k = brook.compile("""#include <brook/lib/complex.br>
        kernel void correlate(double2 a<>, double2 b<>, out double2 o<>) { o = cmul(a, conj(b)); }
        reduce void product(double2 a<>, reduce double2 r<>) { r = cmul(r, a); }""")
    z = random.random((6, 10)) + 1j * random.random((6, 10))
    s = brook.Stream(z)
    assert_allclose(k.correlate(s[::-2, None, 1::3], s.T[:3, :3]), z[::-2, None, 1::3] * z.T[:3, :3].conj())
    assert_allclose(k.product(s.reshape(3, 2, 10), axis=(0, 2)), z.reshape(3, 2, 10).prod((0, 2)))


@pytest.mark.parametrize("shift", [(1, -1), (-200, 77), (69, 43)])
def test_wrapped_samples_of_a_view(random, shift):
    k = brook.compile("""#include <brook/lib/sample.br>
        kernel void roll(float g[][], int2 d, out float o<>) { o = sample_wrapped(g, instance().xy - d); }""")
    image = random.random((90, 70), np.float32)
    assert_array_equal(k.roll(brook.Stream(image)[3::2, ::-1].T, shift), np.roll(image[3::2, ::-1].T, shift, (1, 0)))


@pytest.mark.parametrize("count", [3, 30000])
def test_a_pivot_is_found_among_nans(random, count):
    k = brook.compile("""typedef struct { float size; int row; } Pivot;
        reduce void find(Pivot a<>, reduce Pivot r<>) {
          if (abs(a.size) > r.size) r.size = abs(a.size), r.row = a.row;
        }""")
    column = np.zeros(count, k.Pivot)
    column["size"], column["row"] = random.standard_normal(count), np.arange(count)
    column["size"][1::5] = np.nan
    for first in (-9, np.nan):
        column["size"][0] = first
        assert k.find(column)["row"] == np.nanargmax(abs(column["size"]))
