"""No value changes in silence."""

import numpy as np
import pytest

import brook


def assign(stream, value):
    stream[...] = value


WIDE_RECORD = [
    ("tag", "u8"),
    ("pair", [("position", "f4", 3), ("mass", "f4")], 2),
    ("weight", "f8"),
    ("counts", "i8", 3),
]
BODY = ((0, 0, 0), 1)


def wide_record(**fields):
    records = np.zeros(1, WIDE_RECORD)
    for name, value in fields.items():
        records[name] = value
    return records


@pytest.mark.parametrize(
    "call",
    [
        lambda k: k.add(np.int64([1, 2**31]), 0),
        lambda k: k.add(np.int64([-(2**31) - 1]), 0),
        lambda k: k.add(np.uint32([2**31]), 0),
        lambda k: k.add(brook.Stream(np.int64([2**40])), 0),
        lambda k: k.offset(0, np.array(256, np.uint16), [0]),
        lambda k: k.look_up(np.full((2, 3), 2**32), [0]),
        lambda k: k.total.exclusive_scan(np.array(2**32), [1]),
        lambda k: k.rotate_record(wide_record(tag=256)),
        lambda k: k.rotate_record(wide_record(counts=2**15)),
        lambda k: k.rotate_record([(0, [BODY, BODY], 0, np.int64([0, 0, 2**15]))]),
        lambda k: k.saxpy(1e39, [1], [1]),
        lambda k: k.saxpy(1, [10**39], [1]),
        lambda k: k.saxpy(1, np.float64([-1e39]), [1]),
        lambda k: brook.Stream(np.int64([128]), np.int8),
        lambda k: assign(brook.Stream.zeros(2, np.int16), np.int32([1, 2**15])),
    ],
)
def test_a_value_that_does_not_fit_is_an_error(k, call):
    with pytest.raises(ValueError, match="outside the range"):
        call(k)


def test_values_that_fit_are_converted(k):
    assert k.add(np.int64([2**31 - 1, -(2**31)]), 0).tolist() == [2**31 - 1, -(2**31)]
    assert k.saxpy(np.inf, np.float64([1, -np.inf]), 0).tolist() == [np.inf, -np.inf]
    assert k.rotate_record(wide_record(tag=255, counts=-300))["counts"].tolist() == [[-300, -300, -45]]


def test_a_real_is_not_cut_to_an_integer_field(k):
    with pytest.raises(TypeError, match="field 'tag'"):
        k.rotate_record([(1.5, [BODY, BODY], 0, (0, 0, 0))])


def test_streams_compare_by_their_elements():
    s = brook.Stream(np.int32([0, 7]))
    assert s[1] == 7
    assert not s[0]
    assert (s != 7).tolist() == (s < s[1]).tolist() == (np.int32([0, 0]) >= s).tolist() == [True, False]
    assert (7 in s, 8 in s, any(s), all(s)) == (True, False, True, False)
    with pytest.raises(ValueError, match="ambiguous"):
        bool(s)
    with pytest.raises(TypeError, match="unhashable"):
        hash(s[1])
    with pytest.raises(TypeError, match="without axes"):
        list(s[1])


@pytest.mark.parametrize("shape", [(12,), (3, 4), (2, 3, 2)])
def test_vout_gives_just_what_was_pushed(k, shape):
    values = np.int32([5, 0, -1, 2, 0, 0, 7, 0, 0, 1, 3, 0]).reshape(shape)
    assert k.positives(values).tolist() == k.positives(brook.Stream(values)).numpy().tolist() == [5, 2, 7, 1, 3]
    assert k.positives(-abs(values)).shape == (0,)


@pytest.mark.parametrize("truth", [True, np.True_, np.array(True)])
def test_booleans_define_macros_as_numbers(truth):
    module = brook.compile("kernel void f(int a<>, out int o<>) { o = YES - NO; }", {"YES": truth, "NO": np.False_})
    assert module.f([0]).tolist() == [1]
