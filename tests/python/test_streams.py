"""Streams, their slices, and devices."""

import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brook


def ints(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


def holds(stream, expected):
    assert isinstance(stream, brook.Stream)
    assert (stream.shape, stream.dtype) == (expected.shape, expected.dtype)
    assert_array_equal(stream.numpy(), expected, strict=True)


def test_a_stream_is_a_copy():
    values = ints(3, 5)
    stream = brook.Stream(values)
    values += 1
    stream.numpy()[:] = 0
    holds(stream, ints(3, 5))
    assert_array_equal(np.asarray(stream, np.float64), ints(3, 5).astype(np.float64), strict=True)
    assert (len(stream), stream.ndim, stream.size) == (3, 2, 15)
    holds(pickle.loads(pickle.dumps(stream[1:])), ints(3, 5)[1:])


@pytest.mark.parametrize("shape", [(), (0,), (3, 0), (2, 3, 2, 3), (2, 3, 2, 3, 4)])
def test_any_shape(shape):
    holds(brook.Stream.zeros(shape), np.zeros(shape, np.float32))
    values = np.arange(np.prod(shape)).reshape(shape)
    holds(brook.Stream(values, np.float32), values.astype(np.float32))


def test_results_are_streams_if_any_argument_is(k):
    a, b = brook.Stream(ints(6)), ints(6)
    result = k.add(k.add(a, b), a)
    b[:] = 0
    holds(result, 3 * ints(6))
    assert k.total(result) == 45
    holds(k.positives(a), ints(6)[1:])
    assert k.add(a, a, b) is b
    assert_array_equal(b, 2 * ints(6))


def test_a_result_keeps_the_values_of_its_call(k):
    a = brook.Stream(ints(6))
    doubled = k.add(a, a)
    k.bump(1, a)
    a[:2] = -1
    holds(doubled, 2 * ints(6))
    holds(a, np.int32([-1, -1, 3, 4, 5, 6]))


KEYS = [np.s_[1:3], np.s_[2], np.s_[:, 1], np.s_[..., 1:3], np.s_[-1, -2, 3], np.s_[1:, :2, 2], np.s_[3:1], np.s_[...]]


@pytest.mark.parametrize("key", KEYS, ids=str)
@pytest.mark.parametrize("last", [4, 6])
def test_slices_share_their_elements(k, key, last):
    model = ints(4, 5, last)
    stream = brook.Stream(model)
    holds(stream[key], model[key])
    stream[key] = model[key] = 7 * model[key]
    holds(stream, model)
    k.bump(1000, stream[key])
    model[key] += 1000
    holds(stream, model)
    holds(k.add(stream[key], stream[key]), model[key] + model[key])


def test_slices_of_slices_and_overlapping_assignment():
    model = ints(6, 7)
    stream = brook.Stream(model)
    holds(stream[1:][:, 2:5][3], model[1:][:, 2:5][3])
    stream[1:] = stream[:-1]
    model[1:] = model[:-1].copy()
    stream[:, 0] = stream[0, :6]
    model[:, 0] = model[0, :6].copy()
    holds(stream, model)


@pytest.mark.parametrize(
    "dtype", [np.float32, np.float64, np.uint8, np.int64, np.complex64, [("a", "f8"), ("b", "i2")]]
)
@pytest.mark.parametrize("key", [np.s_[...], np.s_[1:, ::-2], np.s_[..., 1], np.s_[:, 3:, ::2]])
@pytest.mark.parametrize("last", [3, 4, 7])
def test_assignment_repeats_a_smaller_value(dtype, key, last):
    expected = np.zeros((90, 101, last), dtype)
    stream, shape = brook.Stream(expected), expected[key].shape
    for part in (), shape[-1:], (*shape[:-1], 1), (shape[0],) + (1,) * (len(shape) - 1):
        value = (np.arange(np.prod(part, dtype=int)) % 100 + 1).reshape(part).astype(dtype)
        stream[key] = expected[key] = value
        assert np.array_equal(stream, expected)


def test_a_repeated_number_is_sent_once():
    stream = brook.Stream.zeros((1000, 1000))
    with brook.profile() as profile:
        stream[...] = 3
    assert re.search(r"host to device +1 +[\d.]+ +0\.000 ", profile.table)
    assert (stream == 3).all()


def test_a_last_axis_serves_as_a_vector_or_as_scalars(k):
    model = ints(5, 4).astype(np.float32)
    stream = brook.Stream(model)
    rows = stream[1:3]
    holds(k.reverse4(k.saxpy(1, stream, stream)), 2 * model[:, ::-1])
    holds(k.lengths(stream, stream[:, 0]), (model**2).sum(1) * model[:, 0])
    k.reverse4(rows, rows)
    model[1:3] = model[1:3, ::-1].copy()
    k.shift3((1, 2, 3), stream[:, :3], stream[:, 1:])
    model[:, 1:] = model[:, :3] + np.float32([1, 2, 3])
    holds(stream, model)


def test_streams_broadcast_and_convert(k):
    holds(k.add(brook.Stream(ints(2, 1, 5)), brook.Stream(ints(5))), ints(2, 1, 5) + ints(5))
    holds(k.saxpy(2, brook.Stream([1.0, 2.0]), 1), np.float32([3, 5]))
    holds(k.look_up(brook.Stream(ints(2, 3)), [4]), np.int32([4]))


def test_streams_of_wide_vectors():
    wide = brook.compile("""kernel void turn(double3 v<>, out double3 o<>) { o = v.yzx; }
        kernel void twice(double v<>, out double o<>) { o = 2 * v; }""")
    model = ints(5, 3) / 7
    holds(wide.turn(wide.twice(wide.turn(brook.Stream(model))))[1:], 2 * model[1:, [2, 0, 1]])
    assert list(wide) == ["turn", "twice"]


def test_streams_of_structs(k):
    bodies = np.array([((1, 2, 3), 1), ((4, 5, 6), 2)], k.Body)
    holds(k.fall(k.fall(brook.Stream(bodies)))[1:], np.array([((4, 1, 6), 2)], k.Body))
    records = np.zeros(3, k.Record)
    records["counts"], records["tag"] = ints(3, 3), 100
    assert k.rotate_record(brook.Stream(records)).numpy()["counts"][:, 2].tolist() == [100, 103, 106]


def test_the_choice_of_device(k):
    before, check = brook.current_device(), brook.devices("check")[0]
    assert brook.devices()[0] == before
    with brook.use_device("check"):
        assert brook.current_device() == check
        stream = brook.Stream(ints(3))
    assert brook.current_device() == before
    assert k.add(stream, 1).device == stream.device == check
    if before != check:
        with pytest.raises(ValueError, match=r"'b' is on .* but 'a' is on"):
            k.add(stream, brook.Stream(stream))
    with pytest.raises(brook.Error, match="no device 'abacus'"):
        brook.use_device("abacus")


@pytest.mark.parametrize("size", [200_000, 1_000_000])
def test_a_new_stream_is_zeros_for_a_call_that_runs_after_its_end(size):
    add = brook.compile("kernel void add(float a<>, float b<>, out float o<>) { o = a + b; }").add
    ones = brook.Stream(np.ones(size, np.float32))
    for _ in range(2 if brook.current_device().engine == "check" else 20):
        total = add(ones, brook.Stream.zeros(size))
        assert (add(total, ones).numpy() == 2).all()
