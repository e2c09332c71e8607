"""Each kind of parameter, and each kind of array."""

import array
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import brook

SCALARS = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "longlong": "i8", "ulonglong": "u8", "float": "f4", "double": "f8",
}  # fmt: skip
SPELLINGS = {"longlong": "long long", "ulonglong": "uint64_t"}


def ints(*shape):
    return np.arange(np.prod(shape), dtype=np.int32).reshape(shape)


def same(actual, expected):
    assert_array_equal(actual, expected, strict=True)


def test_binds_by_position_and_by_name(k):
    x, y, result = np.float32([1, 2]), np.float32([10, 20]), np.zeros(2, np.float32)
    same(k.saxpy(2, x, y), 2 * x + y)
    same(k.saxpy(3, y=y, x=x, result=None), 3 * x + y)
    assert k.saxpy(a=4, x=x, y=y, result=result) is result
    same(result, 4 * x + y)


def test_positions_pass_over_an_output_that_is_left_out(k):
    a, quotient = ints(9), np.zeros(9, np.int32)
    same(k.divide(a, 4), np.divmod(a, 4))
    given, rest = k.divide(a, quotient, 2)
    assert given is quotient
    same((quotient, rest), np.divmod(a, 2))


def test_a_name_that_python_reserves_gets_an_underscore(k):
    same(k.keywords(lambda_=2, self=[1, 2]), np.float32([2, 4]))
    same(k.keywords(**{"lambda": 2, "self": [3]}), np.float32([6]))


@pytest.mark.parametrize("lanes", [1, 2, 3, 4])
@pytest.mark.parametrize("scalar", SCALARS)
def test_every_element_type_as_constant_and_stream(scalar, lanes):
    name, last = (f"{scalar}{lanes}", (lanes,)) if lanes > 1 else (SPELLINGS.get(scalar, scalar), ())
    module = brook.compile(f"kernel void f({name} c, {name} a<>, out {name} o<>) {{ o = ({name})(a - c); }}")
    dtype = np.dtype(SCALARS[scalar])
    a = ints(7, *last).astype(dtype)
    least = 0.1 if dtype.kind == "f" else np.iinfo(dtype).min or np.iinfo(dtype).max
    same(module.f([least] * lanes if last else least, a), a - dtype.type(least))


def test_fixed_is_its_raw_bytes(k):
    same(k.brighten(np.uint8([0, 255])), np.float32([0, 2]))


def test_a_struct_is_a_structured_dtype(k):
    assert k.Body == np.dtype([("position", "f4", (3,)), ("mass", "f4")])
    fields = [("tag", "u1"), ("pair", k.Body, (2,)), ("weight", "f8"), ("counts", "i2", (3,))]
    assert [k.Record.fields[name][1] for name, *_ in fields] + [k.Record.itemsize] == [0, 4, 40, 48, 56]
    records = np.zeros(5, k.Record)
    records["tag"], records["weight"], records["counts"] = 7, 0.1, ints(5, 3)
    records["pair"]["mass"] = ints(5, 2)
    expected = records.copy()
    expected["pair"][:, 0], expected["weight"] = records["pair"][:, 1], 0.2
    expected["counts"][:, 2] = records["counts"][:, 0] + 7
    same(k.rotate_record(records), expected)
    packed = np.zeros(5, fields)
    k.rotate_record(records.astype(fields), packed)
    same(packed.astype(k.Record), expected)


def test_a_constant_struct_may_be_a_record_a_tuple_or_a_dict(k):
    others = [((0, 0, 0), 0), ((10, 20, 30), 0)]
    record = np.array([((1, 2, 3), 2)], k.Body)[0]
    for centre in (record, ((1, 2, 3), 2), {"mass": 2, "position": (1, 2, 3)}):
        same(k.attract(centre, others, [[1, 1, 1]]), np.float32([[10, 22, 34]]))


def test_constant_arrays_and_gathers(k):
    same(k.look_up(10 * ints(2, 3), [5, 1]), np.int32([50, 10]))
    same(k.take([[2], [99]], ints(4)), np.int32([[2], [3]]))
    same(k.previous(ints(4)), np.int32([0, 0, 1, 2]))
    same(k.flip.over((3, 2))(ints(2, 3)), ints(2, 3).T)


def test_inout(k):
    values = ints(3)
    k.bump(5, values)
    same(values, ints(3) + 5)


@pytest.mark.parametrize("shape", [(3,), (40,), (5, 8)])
def test_a_scatter_has_a_thread_for_each_input(k, shape):
    at, target = ints(*shape)[..., ::-1], np.full(20, -1, np.int32)
    k.put(at, 2 * at, target)
    same(target, np.where(ints(20) < at.size, 2 * ints(20), -1))


def test_a_scatter_that_is_left_out_starts_as_zeros(k):
    same(k.put.over(3)([2, 2, 0], 7), np.int32([7, 0, 7]))
    same(k.squares.over(4)(), np.int32([0, 1, 4, 9]))
    same(k.group_sums(ints(12), np.zeros(3, np.int32)), ints(3, 4).sum(1, np.int32))


@pytest.mark.parametrize("shape", [(1000,), (4, 5, 50)])
def test_atomics(k, shape):
    values = ints(*shape) ** 2 % 16
    for bins in (np.zeros(16, np.uint32), np.zeros(65, np.uint8)[1:].view(np.uint32)):
        same(k.histogram(values, bins), np.bincount(values.ravel(), minlength=16).astype(np.uint32))


def test_printf_and_assert(k, capfd):
    k.checked([7, 8])
    assert capfd.readouterr().out == "7\n8\n"
    for values in ([1, -1], brook.Stream(np.int32([1, -1]))):
        with pytest.raises(brook.Error, match=r"kernels\.br:\d+.*a > 0"):
            np.asarray(k.checked(values))


def test_vout_and_discard(k):
    same(k.positives([3, -1, 0, 5]), np.int32([3, 5]))
    same(k.positives([-1]), np.int32([]))
    same(k.keep_odd(ints(600)), ints(600) * (ints(600) % 2))


def test_a_reduction_gives_a_scalar(k):
    assert type(k.total(ints(30, 7))) is np.int32
    assert k.total(ints(30, 7)) == 209 * 105
    assert k.total(ints(2, 2, 2, 2, 3)) == 47 * 24
    same(k.highest(ints(9, 4)), np.float32([32, 33, 34, 35]))
    assert k.heaviest([((1, 1, 1), 2), ((4, 5, 6), 9), ((0, 0, 0), 3)])["position"].tolist() == [4, 5, 6]


@pytest.mark.parametrize(("shape", "axes"), [((6, 1), (2, 3)), ((4,), (0, 1, 3)), ((6, 2), (3,))])
def test_a_reduction_folds_blocks_into_its_output(k, shape, axes):
    blocks = ints(6, 1, *((2, 2) if shape[-1] != 4 else (4, 1)))
    same(k.total(ints(6, 4), np.zeros(shape, np.int32)), blocks.sum(axes, np.int32).reshape(shape))


def test_scans(k):
    a = ints(30, 70)
    running = a.cumsum(dtype=np.int32).reshape(a.shape)
    same(k.total.scan(a), running)
    same(k.total.exclusive_scan(5, brook.Stream(a)).numpy(), running - a + 5)
    same(k.total.scan(x=a, sum=a), running)
    same(k.highest.exclusive_scan(2, [[1, 2, 3, 4], [0, 0, 0, 0]]), np.float32([[2, 2, 2, 2], [2, 2, 3, 4]]))
    same(k.total.scan([]), np.int32([]))


def test_a_domain_leaves_other_elements(k):
    expected, given = np.zeros((4, 5, 4), np.int32), np.full((4, 5, 4), 9, np.int32)
    expected[..., 0], expected[..., 1] = np.arange(5), np.arange(4)[:, None]
    k.position.domain(np.s_[1:-1, 2:])(given)
    same(given[1:-1, 2:], expected[1:-1, 2:])
    assert (given == 9).sum() == 4 * (20 - 6)
    same(k.add.domain(np.s_[1:])(ints(3), 10), np.int32([0, 11, 12]))
    same(k.add.domain(np.s_[2:2])(ints(3), 10), np.int32([0, 0, 0]))


@pytest.mark.parametrize(
    ("a", "b"),
    [((3, 4), (4,)), ((3, 1), (1, 4)), ((), ()), ((5,), ()), ((2, 1, 3), (4, 1)), ((2, 1, 2, 3, 2), (3, 1, 1, 2))],
)
def test_shapes_broadcast(k, a, b):
    x, y = (np.arange(np.prod(shape), dtype=np.int32).reshape(shape) for shape in (a, b))
    same(k.add(x, 100 * y), x + np.int32(100) * y)


def test_inputs_broadcast_to_an_output(k):
    same(k.add([1, 2], 10, np.zeros((3, 2), np.int32)), np.int32([[11, 12]] * 3))
    same(k.lengths([1, 1, 1, 2], [1, 10]), np.float32([7, 70]))


def test_a_broadcast_input_has_the_shape_of_the_threads():
    k = brook.compile("""#define MEASURE int4(extent(a).xy, (int2)indexof(a).xy)
        kernel void map(int a<>, int b<>, out int4 o<>) { o = MEASURE; }
        kernel void scatter(int a<>, int b<>, out int4 o[][]) { o[instance().xy] = MEASURE; }""")
    expected = np.int32([[[3, 2, x, y] for x in range(3)] for y in range(2)])
    for kernel in (k.map, k.scatter):
        for a in (ints(3), ints(2, 1), 7):
            same(kernel(a, ints(2, 3)), expected)


@pytest.mark.parametrize("dtype", [">c8", ">c16"])
def test_complex_numbers_may_be_big_endian(dtype):
    real = "float2" if dtype == ">c8" else "double2"
    k = brook.compile("kernel void swap(C a<>, out C o<>) { o = a.yx; }", defines={"C": real})
    z, result = np.array([1 + 2j, 3 - 4j], dtype), np.zeros(2, dtype)
    k.swap(z, result)
    assert k.swap(z).tolist() == result.tolist() == np.asarray(k.swap(brook.Stream(z))).tolist() == [2 + 1j, -4 + 3j]


def test_an_axis_may_be_longer_than_a_side_of_a_stream(k):
    is_radeon = brook.current_device().engine == "check"
    a = ints(8193 if is_radeon else 2**22 + 1, 2)
    same(k.add(a, [1, 2]), a + np.int32([1, 2]))
    if is_radeon:
        with pytest.raises(brook.Error, match="limit"):
            k.flip(a)
    else:
        same(k.flip(a.T, np.zeros_like(a)), a)
    assert k.total(a % 3) == (a % 3).sum()


def test_inputs_convert_within_their_kind(k):
    for x in ([1, 2], (1.0, 2.0), np.int64([1, 2]), np.float64([1, 2]), np.array([1, 2], ">f4"), range(1, 3)):
        same(k.saxpy(np.float16(2), x, np.array([True, False])), np.float32([3, 4]))
    same(k.offset(2**32 - 2, np.int64(1), [0, 3]), np.uint32([2**32 - 1, 2]))


@pytest.mark.parametrize("offset", [1, 4, 36])
def test_arrays_may_be_at_any_address(k, offset):
    def moved(values):
        memory = np.full(values.nbytes + 128, 0xEE, np.uint8)
        view = memory[offset : offset + values.nbytes].view(values.dtype).reshape(values.shape)
        view[...] = values
        return view, memory

    values = ints(1001, 4).astype(np.float32)
    (source, _), (target, memory) = moved(values), moved(0 * values)
    k.reverse4(source, target)
    same(target, values[:, ::-1])
    assert set(memory[:offset]) | set(memory[offset + values.nbytes :]) == {0xEE}


@pytest.mark.parametrize("offset", [0, 1])
def test_contiguous_arrays_are_used_in_place(k, offset):
    if brook.current_device().engine != "cpu":
        pytest.skip("other engines have memory of their own")
    x = np.empty(2**26 + 5, np.uint8)[offset : offset + 2**26 + 4].view(np.float32)
    x[:] = 1
    k.saxpy(1, x[1:], x[1:], x[1:])
    with open("/proc/self/clear_refs", "w") as peak:
        peak.write("5")
    before = peak_kibibytes()
    k.saxpy(1, x[1:], x[1:], x[1:])
    assert peak_kibibytes() - before < x.nbytes / 1024 / 4
    assert (x[0], x[1], x[-1]) == (1, 4, 4)


def peak_kibibytes():
    with open("/proc/self/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))


def test_strided_arrays(k):
    a, target = ints(4, 6), np.zeros((6, 8), np.int32)
    view = target[::-1, ::2]
    assert k.add(a.T, a.T[::-1], view) is view
    same(view, a.T + a.T[::-1])
    assert not target[:, 1::2].any()
    k.bump(1, target[:, 1::2])
    assert (target[:, 1::2] == 1).all()


def test_an_output_may_overlap_the_inputs(k):
    a = ints(3000)
    k.add(a[:-1], a[1:], a[1:])
    same(a[1:], 2 * ints(2999) + 1)
    a = ints(3000)
    same(k.previous(a, a), np.maximum(ints(3000) - 1, 0))
    a = ints(50, 3)
    same(k.add(a, a[0], a), ints(50, 3) + ints(3))
    a = ints(2, 8)
    k.divide(a[0], a[1, ::2].repeat(2), 3, a[0])
    same(a[0], ints(8) % 3)


def test_empty_arrays(k):
    same(k.add([], []), np.int32([]))
    same(k.reverse4(np.zeros((2, 0, 4))), np.zeros((2, 0, 4), np.float32))
    same(k.add(np.zeros((0, 3), np.int32), [1, 2, 3]), np.zeros((0, 3), np.int32))
    same(k.take([1], []), np.int32([0]))
    same(k.put([], [], np.int32([5])), np.int32([5]))
    same(k.positives([]), np.int32([]))


class Tensor:
    """Offers DLPack alone."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


class OldTensor(Tensor):
    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()


class OldWritableTensor(OldTensor):
    """As PyTorch's were."""

    def __array__(self, dtype=None, copy=None):
        return self.values


class CopyingTensor(OldTensor):
    def __array__(self, dtype=None, copy=None):
        return self.values.copy()


@pytest.mark.parametrize("kind", [OldTensor, CopyingTensor])
def test_an_old_tensor_is_only_read(k, kind):
    values = ints(3)
    same(k.add(kind(values), 1), values + 1)
    with pytest.raises(ValueError, match="read-only"):
        k.bump(1, kind(values))
    same(values, ints(3))


@pytest.mark.parametrize("kind", [Tensor, OldWritableTensor, memoryview])
def test_other_libraries_arrays(k, kind):
    if kind is Tensor and np.lib.NumpyVersion(np.__version__) < "2.2.5":
        pytest.skip("this NumPy cannot write through DLPack")
    target = np.zeros(8, np.int32)
    k.add(kind(ints(4)), kind(np.int16([10])), kind(target[::2]))
    k.bump(1, kind(target))
    same(target, np.int32([11, 1, 12, 1, 13, 1, 14, 1]))


def test_buffers_of_the_standard_library(k):
    target = array.array("i", [0, 0])
    k.add(b"\x01\x02", array.array("h", [10, 20]), target)
    assert list(target) == [11, 22]


def test_calls_keep_no_memory(k):
    x = np.ones(4, np.float32)

    def calls():
        for _ in range(200):
            k.saxpy(2.0, x, [1], result=x[::-1])
            k.total(k.add(brook.Stream(ints(2))[:1], 1))

    calls()
    tracemalloc.start()
    calls()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 200 * 16
