"""Makes arrays of the arguments that the native code cannot use as they are. Each error starts with `subject`."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Mapping
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _native

if TYPE_CHECKING:
    from numpy.typing import DTypeLike, NDArray

# No stream has more, though a view that NumPy has broadcast may.
_MOST_SCALARS = 4 * 2**31


def to_shape(sizes: Any) -> tuple[int, ...]:
    shape = tuple(operator.index(size) for size in (sizes if isinstance(sizes, Iterable) else [sizes]))
    if not all(0 <= size <= sys.maxsize for size in shape):
        raise ValueError(f"{shape} is not a possible shape")
    return shape


def to_input(value: object, dtype: DTypeLike | None, subject: str) -> NDArray[Any]:
    """A contiguous array of that dtype, which is `value` itself if it is one."""
    array = _view_of(value, subject)
    if dtype is None:
        array = _from_python(value, None, subject) if array is None else array
        wanted = array.dtype.newbyteorder("=")
    else:
        wanted = np.dtype(dtype)
        array = _from_python(value, wanted, subject) if array is None else array
    if not _can_cast(array.dtype, wanted):
        raise TypeError(f"{subject} has dtype {array.dtype}, which NumPy's 'same_kind' does not convert to {wanted}")
    if array.size > _MOST_SCALARS:
        raise ValueError(f"{subject} has shape {array.shape}, which is too large for a stream")
    return np.asarray(array, wanted, order="C")


def to_output(value: object, dtype: np.dtype[Any], subject: str) -> NDArray[Any]:
    """An array that shares the memory of `value`."""
    array = None if isinstance(value, np.generic) else _view_of(value, subject, is_written=True)
    if array is None:
        raise TypeError(f"{subject} is written, so it must be an array or a Stream, not {type(value).__name__}")
    if array.dtype.names != dtype.names or not np.can_cast(array.dtype, dtype, "equiv"):
        raise TypeError(f"{subject} is written, so its dtype must be {dtype}, not {array.dtype}")
    if not array.flags.writeable:
        raise ValueError(f"{subject} is written, but the array is read-only")
    return array


def _view_of(value: Any, subject: str, *, is_written: bool = False) -> NDArray[Any] | None:
    """None for a value that has no dtype, or that is written and lends no memory."""
    if isinstance(value, np.integer):
        return None  # It converts by its value, as Python's integers do.
    if isinstance(value, np.ndarray) and hasattr(value, "mask") and np.ma.is_masked(value):
        raise ValueError(f"{subject} has masked elements, which kernels cannot tell from others; use its filled()")
    if isinstance(value, (np.ndarray, np.generic, _native.Stream)):
        return np.asarray(value)
    try:
        if hasattr(value, "__array_interface__"):
            return np.asarray(value)
        if hasattr(value, "__dlpack__"):
            array = np.from_dlpack(value)
            return _writable_tensor(value, array) if is_written and not array.flags.writeable else array
        if hasattr(value, "__array__"):
            return None if is_written else np.asarray(value)
        return _buffer_of(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        raise TypeError(f"{subject} cannot be read as an array in the CPU's memory: {cause}") from cause


def _writable_tensor(tensor: Any, read_only: NDArray[Any]) -> NDArray[Any]:
    """DLPack's first version exports only writable tensors, but NumPy takes them all to be read-only."""
    try:
        tensor.__dlpack__()
    except BufferError:
        return read_only
    interface = {**read_only.__array_interface__, "data": (read_only.ctypes.data, False)}
    return np.asarray(SimpleNamespace(__array_interface__=interface, owner=read_only))


def _buffer_of(value: Any) -> NDArray[Any] | None:
    try:
        memory = memoryview(value)
    except TypeError:
        return None
    return np.asarray(memory)


def _from_python(value: object, dtype: np.dtype[Any] | None, subject: str) -> NDArray[Any]:
    """Python's numbers have no width or sign, so any dtype of their kind that holds their values will do."""
    is_struct = dtype is not None and dtype.names is not None
    if is_struct and not isinstance(value, (tuple, list, Mapping)):
        raise TypeError(f"{subject} is a struct, so it cannot be {type(value).__name__}")
    try:
        if dtype is not None and is_struct:
            return np.array(_as_tuples(value, dtype), dtype)
        array = np.asarray(value)
    except (OverflowError, TypeError, ValueError) as cause:
        raise ValueError(f"{subject} does not make an array: {cause}") from cause
    if dtype is None:
        return array
    is_integral = array.dtype.kind in "iu" or all(isinstance(each, int) for each in np.array(value, object).flat)
    if not is_integral and array.dtype.kind not in "bf":
        raise TypeError(f"{subject} must hold numbers of {dtype}, but is {type(value).__name__} of {array.dtype}")
    return _integers_as(np.array(value, object), dtype, subject) if is_integral else array


def _integers_as(integers: NDArray[Any], dtype: np.dtype[Any], subject: str) -> NDArray[Any]:
    limits = np.finfo(np.float64) if dtype.kind == "f" else np.iinfo(dtype)
    if integers.size != 0 and not int(limits.min) <= integers.min() <= integers.max() <= int(limits.max):
        raise ValueError(f"{subject} has a value outside the range of {dtype}")
    return integers.astype(dtype)


def _as_tuples(value: Any, dtype: np.dtype[Any]) -> Any:
    """Turns each dict of fields into the tuple that NumPy takes."""
    if isinstance(value, list):
        return [_as_tuples(each, dtype) for each in value]
    if not isinstance(value, Mapping) or dtype.names is None:
        return value
    if set(value) != set(dtype.names):
        raise ValueError(f"the fields are {', '.join(dtype.names)}")
    return tuple(_as_tuples(value[name], dtype[name].base) for name in dtype.names)


def _can_cast(source: np.dtype[Any], target: np.dtype[Any]) -> bool:
    """NumPy pairs fields by position and repeats a scalar, which would hide a wrong name or size."""
    if source.names != target.names or source.shape != target.shape:
        return False
    if target.names is not None:
        return all(_can_cast(source[name], target[name]) for name in target.names)
    return _can_cast(source.base, target.base) if target.shape else bool(np.can_cast(source, target, "same_kind"))
