"""The choice of device."""

from __future__ import annotations

from contextlib import AbstractContextManager, ExitStack

from . import _native
from ._native import Device


def devices(engine: str = "all") -> list[Device]:
    """Those of the engine "cpu", "cuda", "opencl" or "check"; or all that are meant for work, the default first."""
    return _native.devices(engine)


def current_device() -> Device:
    """Where calls on arrays run, and new streams go."""
    return _native.find_device(None)


def use_device(device: Device | str) -> AbstractContextManager[object]:
    """Makes a device, or the first of an engine, current in this thread or task. In a `with`, only until its end."""
    scope = ExitStack()
    scope.callback(_native.chosen_device.set, _native.chosen_device.get())
    _native.chosen_device.set(_native.find_device(device))
    return scope
