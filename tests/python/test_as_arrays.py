"""Streams beside NumPy's arrays: views, complex numbers, axes and DLPack."""

import numpy as np
import pytest

import brook


@pytest.fixture(scope="module")
def k():
    return brook.compile("""
    typedef struct { float3 position; int id; double mass; } Body;
    kernel void add(int a<>, int b<>, out int o<>) { o = a + b; }
    kernel void bump(inout int a<>) { a += 1000; }
    kernel void bump2(inout int2 a<>) { a += int2(1000, 2000); }
    kernel void move(Body b<>, out Body o<>) { o = b; o.position += b.id; }
    kernel void twice(inout float3 p<>) { p *= 2; }
    kernel void turn(float2 by, float2 z<>, out float2 o<>, out float norm<>) {
      o = float2(z.x * by.x - z.y * by.y, z.x * by.y + z.y * by.x), norm = dot(z, z);
    }
    reduce void total(int x<>, reduce int sum<>) { sum += x; }
    reduce void total2(double2 x<>, reduce double2 sum<>) { sum += x; }
    reduce void scaled(int axis, int x<>, reduce int sum<>) { sum = max(sum, x) + 0 * axis; }
    kernel void count(int bin<>, out int counts[]) { atomicAdd(counts[bin], 1); }
    kernel void own(int a<>, out int o[][]) { int2 p = instance().xy; if (a > 1) o[p.y][p.x] = a; }
    kernel void flip(int a<>, out int o[][]) { o[instance().x][instance().y] = a; }
    kernel void choose(bool first, int a<>, out int o<>) { o = first ? a : -a; }
    """)


VIEWS = [
    lambda a: a.T,
    lambda a: a[::-1, 1::2],
    lambda a: a[:, None, 2],
    lambda a: a[..., -1],
    lambda a: a[1, 2, 3, ...],
    lambda a: a.reshape(-1, 6)[3:, ::-4],
    lambda a: a.transpose(1, 2, 0)[1:3].reshape(12, 4),
    lambda a: a.reshape(2, 2, 5, 6)[:, ::-1, 1::3].T,
    lambda a: a[2:2],
]


@pytest.mark.parametrize("view", VIEWS)
def test_views_share_their_elements(k, view):
    array = np.arange(120, dtype=np.int32).reshape(4, 5, 6)
    stream = brook.Stream(array)
    np.testing.assert_equal(view(stream).numpy(), view(array))
    np.testing.assert_equal(k.add(view(stream), view(stream).copy()).numpy(), 2 * view(array))
    k.bump(view(stream))
    view(array)[...] += 1000
    np.testing.assert_equal(stream.numpy(), array)
    view(stream)[...] = view(array)[...] = -view(array)
    np.testing.assert_equal(stream.numpy(), array)


def test_views_do_not_pass_through_the_host(k):
    stream = brook.Stream(np.arange(40, dtype=np.int32).reshape(2, 20))
    with brook.profile() as profile:
        k.bump2(stream.T[::2])
        flat = stream.T.reshape(-1)
        flat.finish()
    assert "bump2" in profile.table
    assert "device to host" not in profile.table
    with brook.profile() as profile:
        assert flat[:4].numpy().tolist() == [1000, 2020, 1, 21]
    assert "device to host" in profile.table
    assert "<pre>" in profile._repr_html_()


def test_assigning_a_view_that_overlaps():
    stream = brook.Stream(np.arange(9, dtype=np.int32).reshape(3, 3))
    stream[...] = stream.T
    stream[1:] = stream[:-1]
    assert stream.numpy().tolist() == [[0, 3, 6], [0, 3, 6], [1, 4, 7]]


def test_fields_by_name(k):
    bodies = np.zeros(5, k.Body)
    bodies["id"], bodies["mass"] = range(5), 0.5
    stream = k.move(brook.Stream(bodies))
    k.twice(stream["position"][1:])
    k.bump(stream[::2]["id"])
    stream["position"][:, 1] = -1
    assert stream["position"].numpy().tolist() == [[2 * i, -1, 2 * i] for i in range(5)]
    assert stream.numpy()["id"].tolist() == [1000, 1, 1002, 3, 1004]
    assert (float(stream["mass"][3]), int(stream[1]["id"])) == (0.5, 1)
    with pytest.raises(ValueError, match="no field 'speed'"):
        stream["speed"]
    with pytest.raises(TypeError, match=r"one element, not of shape \(5,\)"):
        float(stream["mass"])


@pytest.mark.parametrize("place", [np.asarray, brook.Stream])
def test_complex_numbers_are_pairs(k, place):
    z = np.complex64([[1, 2j, 3], [4j, 5 + 1j, -1]])
    turned, norm = k.turn(1j, place(z).T)
    assert (turned.dtype, norm.dtype) == (np.complex64, np.float32)
    np.testing.assert_equal(np.asarray(turned), 1j * z.T)
    given = place(np.zeros_like(z))
    k.turn((2, 0), place(z.astype(np.complex128)), given)
    np.testing.assert_equal(np.asarray(given), 2 * z)
    assert k.total2(place(z.astype(np.complex128))) == z.sum()
    np.testing.assert_equal(np.asarray(k.total2.exclusive_scan(1j, place(z), axis=0)), [[1j] * 3, z[0] + 1j])


@pytest.mark.parametrize("place", [np.asarray, brook.Stream])
@pytest.mark.parametrize("shape", [(7,), (3, 70), (5, 4, 3), (2, 3, 4, 5), (2, 20000)])
def test_reductions_and_scans_along_axes(k, place, shape):
    a = np.random.default_rng(0).integers(-9, 9, shape, np.int32)
    for axis in range(-1, len(shape) - 1):
        np.testing.assert_equal(np.asarray(k.total(place(a), axis=axis)), a.sum(axis))
        np.testing.assert_equal(np.asarray(k.total.scan(place(a), axis=axis)), a.cumsum(axis))
        np.testing.assert_equal(np.asarray(k.total.exclusive_scan(5, place(a), axis=axis)), a.cumsum(axis) - a + 5)
    if len(shape) > 2:
        given = place(np.zeros((2, *shape[1:-1]), np.int32).T).T[1]
        assert k.total(place(a), given, axis=(0, -1)) is given
        np.testing.assert_equal(np.asarray(given), a.sum((0, -1)))


def test_wrong_axes_and_a_parameter_of_that_name(k):
    a = np.ones((2, 3), np.int32)
    with pytest.raises(ValueError, match="no axis 2"):
        k.total(a, axis=2)
    with pytest.raises(
        ValueError, match=r"total\(\) argument 'sum' has elements of shape \(2,\), but must have \(3,\)"
    ):
        k.total(a, np.zeros(2, np.int32), axis=0)
    assert k.scaled(x=a, axis=7) == 1


def test_a_scatter_is_made_only_where_its_size_is_evident(k):
    a = np.int32([[1, 2, 3]])
    assert k.own(a).tolist() == [[0, 2, 3]]
    for kernel, argument in (k.count, a[0]), (k.flip, a):
        with pytest.raises(TypeError, match="must be given"):
            kernel(argument)


def test_bool_constants(k):
    assert [k.choose(flag, [2])[0] for flag in (True, False, np.True_, 256, 0)] == [2, -2, 2, 2, -2]


def test_dlpack(k):
    stream = k.add(brook.Stream(np.arange(12, dtype=np.int32).reshape(3, 4)), 1)
    if stream.device.engine == "cuda":
        pytest.skip("NumPy takes no array on a GPU")
    array = np.from_dlpack(stream.T[1:])
    assert array.tolist() == [[2, 6, 10], [3, 7, 11], [4, 8, 12]]
    if stream.device.engine != "cpu":
        return
    k.bump(stream[0])
    assert array[0, 0] == 1002
    k.add(array[:, 1], 0, stream[1, :3])
    del stream
    assert array[:, 1].tolist() == [7, 8, 8]


@pytest.mark.parametrize("place", [np.asarray, brook.Stream])
def test_a_first_value_and_pushed_elements_are_complex_like_the_input(place):
    k = brook.compile("""#include <brook/lib/complex.br>
    reduce void product(float2 a<>, reduce float2 r<>) { r = cmul(r, a); }
    kernel void keep(float2 a<>, vout [] float2 o<>) { o = a; if (a.x > 0) push(o); }""")
    z = place(np.complex64([2j, 3, 1 - 1j]))
    assert np.asarray(k.product.exclusive_scan(1, z)).tolist() == [1, 2j, 6j]
    assert np.asarray(k.keep(z)).tolist() == [3, 1 - 1j]


def test_outputs_that_overlap_are_refused_even_if_one_is_copied():
    k = brook.compile("kernel void two(out float2 o<>, out float2 p<>) { o = 1; p = 2; }")
    pairs = np.zeros((3, 2), np.float32)
    with pytest.raises(ValueError, match="shares memory with"):
        k.two(pairs[:, ::-1], pairs)


def test_axes_and_sizes_may_be_given_as_numpy_takes_them():
    stream = brook.Stream.zeros((2, 12))
    assert (stream.transpose(None).shape, stream.reshape(np.array([6, 4])).shape) == ((12, 2), (6, 4))
