"""DLPack's protocol, in both directions: https://dmlc.github.io/dlpack/latest/python_spec.html."""

from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._native import Stream

_CPU, _CUDA = 1, 2
_READ_ONLY = 1
_VERSIONED = b"dltensor_versioned"


class _VersionedHeader(ctypes.Structure):
    """The start of a `DLManagedTensorVersioned`."""

    _fields_ = (("version", ctypes.c_uint32 * 2), ("owner", ctypes.c_void_p * 2), ("flags", ctypes.c_uint64))


_header_of = ctypes.PYFUNCTYPE(ctypes.POINTER(_VersionedHeader), ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def gpu_of(value: Any) -> int | None:
    """CUDA's number for the GPU that holds an array, if one does."""
    kind, number = value.__dlpack_device__() if hasattr(value, "__dlpack_device__") else (_CPU, 0)
    return int(number) if kind == _CUDA else None


def borrow(array: Any, cuda_stream: int) -> tuple[object, bool]:
    """A capsule whose elements are ready for later work on `cuda_stream`, and whether they may be written."""
    try:
        capsule = array.__dlpack__(stream=cuda_stream, max_version=(1, 0))
    except TypeError:
        capsule = array.__dlpack__(stream=cuda_stream)
    try:
        return capsule, not _header_of(capsule, _VERSIONED).contents.flags & _READ_ONLY
    except ValueError:
        # Before version 1.0 a capsule does not say, and JAX's arrays never change.
        return capsule, not hasattr(array, "at")


def export(
    source: Stream,
    *,
    stream: object = None,  # The work on `source` has finished, so any stream may use it.
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> object:
    """The stream's own memory where the consumer can reach that, and otherwise a copy on the host."""
    versions: dict[str, Any] = {} if max_version is None else {"max_version": max_version}
    if dl_device is None or tuple(dl_device) == source.__dlpack_device__():
        shared = (source.copy() if copy else source)._exported()
        if shared is not None:
            return shared.__dlpack__(**versions)
    if copy is False or (dl_device is not None and dl_device[0] != _CPU):
        raise BufferError(f"this stream on {source.device.engine} can be given only as a copy on the host")
    return source.numpy().__dlpack__(**versions)
