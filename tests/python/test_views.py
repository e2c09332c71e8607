"""Arrays with strides, and shapes beyond a Radeon's, against NumPy."""

import tracemalloc

import numpy as np
import pytest

import brook

SOURCE = """
typedef struct { float weight; int2 place; short kind; } Item;
kernel void add(int a<>, int b<>, out int o<>) { o = a + 2 * b + instance().x + 3 * instance().y; }
kernel void swap(float2 a<>, out float2 o<>) { o = a.yx; }
kernel void corner(int a[][], out int o<>) { o = a[instance().y + 1][instance().x - 1]; }
kernel void spread(int a<>, out int o[][]) { o[instance().y][instance().x] = a; }
kernel void score(Item a<>, out Item o<>) {
      o.weight = a.weight + a.place.y; o.place = a.place.yx; o.kind = a.kind + 1;
    }
kernel void ends(float table[][], out float o<>) { o = table[instance().x][0] + table[instance().x][1]; }
reduce void total(int a<>, reduce int sum<>) { sum += a; }
reduce void latest(int a<>, reduce int last<>) { last = a; }
"""

VIEWS = {
    "transposed": lambda a: a.T,
    "inner": lambda a: a[1:-1, 2:],
    "reversed": lambda a: a[::-1, ::-1],
    "steps": lambda a: a[::3, 1::2],
    "column": lambda a: a[:, 5:6],
    "turned": lambda a: a.T[::-2],
}

on_cpu = pytest.mark.skipif(brook.current_device().engine != "cpu", reason="other devices have memory of their own")


@pytest.fixture(scope="module")
def k():
    return brook.compile(SOURCE)


def numbers(*shape):
    return np.random.default_rng(0).integers(-1000, 1000, shape, dtype=np.int32)


def added(a, b):
    *_, y, x = np.indices(a.shape)
    return a + 2 * b + x + 3 * y


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_serves_in_every_role(k, view):
    a, whole = view(numbers(37, 41)), np.zeros((37, 41), np.int32)
    expected = whole.copy()
    view(expected)[...] = added(a, a)
    k.add(a, a.copy(), view(whole))
    assert np.array_equal(whole, expected)

    k.spread(a, view(whole))
    view(expected)[...] = a
    assert np.array_equal(whole, expected)
    assert np.array_equal(k.corner(a), np.pad(a, 1, "edge")[2:, :-2])
    assert (k.total(a), k.latest(a)) == (a.sum(), a[-1, -1])


def test_axes_may_be_in_any_order(k):
    a = numbers(3, 7, 5, 9).transpose(2, 0, 3, 1)
    b = np.broadcast_to(numbers(9, 1), a.shape)
    assert np.array_equal(k.add(a, b), added(a, b))


def test_views_of_one_array_may_interleave_or_overlap(k):
    whole = numbers(20, 20)
    old = whole.copy()
    k.add(whole[:, ::2], whole[:, ::2], whole[:, 1::2])
    old[:, 1::2] = added(old[:, ::2], old[:, ::2])
    assert np.array_equal(whole, old)
    k.add(whole.T, whole, whole)
    assert np.array_equal(whole, added(old.T, old))


@pytest.mark.parametrize("view", [lambda a: a[::2, :2], lambda a: a[:, 1:3], lambda a: a[:, ::2]])
def test_vectors_may_have_any_strides(k, view):
    a = view(numbers(50, 4).astype(np.float32))
    assert np.array_equal(k.swap(a), a[:, ::-1])


def test_structs_and_their_fields_may_be_sliced(k):
    items = np.zeros(90, k.Item)
    items["weight"], items["place"], items["kind"] = numbers(90), numbers(90, 2), numbers(90)
    a = items[::-3]
    result = k.score(a)
    assert np.array_equal(result["weight"], a["weight"] + a["place"][:, 1])
    assert np.array_equal(result["place"], a["place"][:, ::-1])
    assert np.array_equal(result["kind"], a["kind"] + 1)
    assert k.total(items["place"][:, 1]) == items["place"][:, 1].sum()


@on_cpu
@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_a_view_is_not_copied(k, view):
    a, out = view(numbers(6000, 60)), view(numbers(6000, 60))
    k.add(a, a, out)
    tracemalloc.start()
    k.add(a, a, out)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < a.nbytes / 4


@on_cpu
def test_a_result_has_the_order_of_its_inputs(k):
    a = np.asfortranarray(numbers(30, 40))
    assert k.add(a, a).flags.f_contiguous


@on_cpu
def test_a_side_may_be_longer_than_a_float_can_count_in_halves(k):
    table = np.arange(2 * (2**23 + 5), dtype=np.float32).reshape(-1, 2)
    assert np.array_equal(k.ends.over((len(table),))(table), table.sum(axis=1))
