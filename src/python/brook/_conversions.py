"""Makes arrays of the arguments that the native code cannot use as they are. Each error starts with `subject`."""

from __future__ import annotations

import operator
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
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
    return _cast(array, wanted, subject)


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


def to_complex(value: object) -> NDArray[Any] | None:
    """A plain array over the value's complex numbers, or None if it has none."""
    with suppress(TypeError, ValueError):  # The argument's own conversion says what is wrong.
        array = _view_of(value, "")
        array = np.asarray(value) if array is None else array
        return array if array.dtype.kind == "c" else None
    return None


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
            return _output_tensor(value) if is_written else np.from_dlpack(value)
        if hasattr(value, "__array__"):
            return None if is_written else np.asarray(value)
        return _buffer_of(value)
    except (BufferError, RuntimeError, TypeError, ValueError) as cause:
        raise TypeError(f"{subject} cannot be read as an array in the CPU's memory: {cause}") from cause


def _output_tensor(tensor: Any) -> NDArray[Any]:
    """Read-only unless its owner lends it for writing, which DLPack cannot say before version 1.0."""
    with suppress(BufferError, TypeError):
        return np.from_dlpack(tensor, copy=False)
    lent = np.from_dlpack(tensor)
    lent.flags.writeable = False
    # PyTorch's older tensors say so through NumPy's own protocol.
    own = np.asarray(tensor) if hasattr(tensor, "__array__") else lent
    return own if (own.ctypes.data, own.shape, own.strides) == (lent.ctypes.data, lent.shape, lent.strides) else lent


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
            array = np.array(_as_tuples(value, dtype), _of_objects(dtype))
        else:
            array = np.asarray(value)
    except (OverflowError, TypeError, ValueError) as cause:
        raise ValueError(f"{subject} does not make an array: {cause}") from cause
    if dtype is None:
        return array
    if is_struct:
        records = np.zeros(array.shape, dtype)
        _fill_fields(records, array, subject)
        return records
    is_integral = array.dtype.kind in "iu" or all(isinstance(each, int) for each in np.array(value, object).flat)
    if not is_integral and array.dtype.kind not in ("bfc" if dtype.kind == "c" else "bf"):
        raise TypeError(f"{subject} must hold numbers of {dtype}, but is {type(value).__name__} of {array.dtype}")
    return _cast(np.array(value, object), dtype, subject) if is_integral else array


def _cast(array: NDArray[Any], dtype: np.dtype[Any], subject: str) -> NDArray[Any]:
    """A real may be rounded, but no value wraps around or becomes infinite."""
    if np.can_cast(array.dtype, dtype, "safe"):
        return np.asarray(array, dtype, order="C")
    try:
        if _holds_integers(dtype, array):
            with np.errstate(over="raise"):
                return np.asarray(array, dtype, order="C")
    except (FloatingPointError, OverflowError):
        pass
    raise ValueError(f"{subject} has a value outside the range of {dtype}")


def _holds_integers(dtype: np.dtype[Any], array: NDArray[Any]) -> bool:
    if dtype.names is not None:
        return all(_holds_integers(dtype[name].base, array[name]) for name in dtype.names)
    if dtype.kind not in "iu" or array.size == 0 or np.can_cast(array.dtype, dtype, "safe"):
        return True
    limits = np.iinfo(dtype)
    return limits.min <= int(array.min()) and int(array.max()) <= limits.max


def _of_objects(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same fields, holding Python's objects unconverted."""
    if dtype.names is None:
        return np.dtype(object)
    return np.dtype([(name, _of_objects(dtype[name].base), dtype[name].shape) for name in dtype.names])


def _fill_fields(records: NDArray[Any], objects: NDArray[Any], subject: str) -> None:
    """Each field converts as an argument of its type would, where NumPy would truncate a real to an integer."""
    for name in records.dtype.names or ():
        field, inner = records[name], f"{subject}, field '{name}',"
        if field.dtype.names is not None:
            _fill_fields(field, objects[name], inner)
        elif field.size != 0:
            field[...] = to_input(objects[name].tolist(), field.dtype, inner)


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
