"""Calls Brook+ kernels on NumPy arrays, on the CPU or a GPU.

>>> k = brook.compile("kernel void saxpy(float a, float x<>, float y<>, out float r<>) { r = a * x + y; }")
>>> k.saxpy(2, [1, 2], [10, 20])
array([12., 24.], dtype=float32)
"""

from . import _native
from ._devices import current_device, devices, use_device
from ._errors import CheckWarning, CompileError, CompileWarning, Error
from ._kernel import Kernel
from ._module import Module, compile, load
from ._native import Device, Stream
from ._notebook import load_ipython_extension, register_if_in_notebook
from ._profile import Profile, profile

__all__ = [
    "CheckWarning",
    "CompileError",
    "CompileWarning",
    "Device",
    "Error",
    "Kernel",
    "Module",
    "Profile",
    "Stream",
    "compile",
    "current_device",
    "devices",
    "load",
    "load_ipython_extension",
    "profile",
    "use_device",
]
__version__: str = _native.version

# Tracebacks and pickles then use the public names.
for _public in (CheckWarning, CompileError, CompileWarning, Device, Error, Kernel, Module, Profile, Stream):
    _public.__module__ = __name__

register_if_in_notebook()
