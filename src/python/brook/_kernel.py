"""A kernel as a Python function."""

from __future__ import annotations

import inspect
from typing import TYPE_CHECKING, Any

from . import _native
from ._conversions import to_shape

if TYPE_CHECKING:
    from ._module import Module


class Kernel(_native.Launcher):
    """Runs a kernel on arrays or streams, and returns its outputs. It makes those that are left out."""

    def __init__(
        self,
        module: Module,
        compiled: _native.CompiledKernel,
        shape: tuple[int, ...] | None = None,
        box: tuple[slice, ...] = (),
    ) -> None:
        super().__init__(compiled, shape, box)
        self._module = module
        self._compiled = compiled
        self._shape = shape
        self._box = box
        self.__name__ = self.__qualname__ = compiled.name
        self.__signature__ = _signature_of(compiled)
        self.__doc__ = "\n\n".join(filter(None, [compiled.comment, _declaration_of(compiled)]))

    @property
    def il(self) -> str:
        """The AMD IL of each pass, as `brcc -k` writes it."""
        return self._compiled.il

    def scan(self, /, *args: object, **kwargs: object) -> Any:
        """Takes a reduction's arguments, and gives its running results along an `axis`, or else over all elements."""
        return self._scan(None, args, kwargs)

    def exclusive_scan(self, first: object, /, *args: object, **kwargs: object) -> Any:
        """As `scan`, but the results start at `first`, and each leaves out its own element."""
        if first is None:
            raise TypeError("exclusive_scan() argument 'first' must be an element, not None")
        return self._scan(first, args, kwargs)

    def over(self, shape: int | tuple[int, ...]) -> Kernel:
        """This kernel with a thread for each element of `shape`, which is also that of the outputs that it makes."""
        return self._selecting(to_shape(shape), self._box)

    def domain(self, box: slice | tuple[slice, ...]) -> Kernel:
        """This kernel with only the threads in a box, such as `np.s_[1:-1, 1:-1]`. Other elements keep their values."""
        slices = box if isinstance(box, tuple) else (box,)
        if not all(isinstance(each, slice) for each in slices):
            raise TypeError(f"a domain is a slice for each axis, not {box!r}")
        return self._selecting(self._shape, slices)

    def _selecting(self, shape: tuple[int, ...] | None, box: tuple[slice, ...]) -> Kernel:
        if self._compiled.is_reduction:
            raise TypeError(f"{self.__name__}() is a reduction, whose threads cannot be chosen; slice its input")
        # A loop may do this for each call, and making the signature anew would take longer than a small launch.
        selected = Kernel.__new__(Kernel)
        _native.Launcher.__init__(selected, self._compiled, shape, box)
        vars(selected).update(vars(self), _shape=shape, _box=box)
        return selected

    def __get__(self, instance: object, owner: type | None = None) -> Kernel:
        # With this, help() takes a kernel for a function.
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_kernel, (self._module, self.__name__, self._shape, self._box)

    def __repr__(self) -> str:
        return f"<brook.Kernel {self.__name__}{self.__signature__}>"


def _restore_kernel(module: Module, name: str, shape: tuple[int, ...] | None, box: tuple[slice, ...]) -> Kernel:
    """Pickles name this function."""
    return Kernel(module, module[name]._compiled, shape, box)


def _declaration_of(kernel: _native.CompiledKernel) -> str:
    parameters = ", ".join(parameter.declaration for parameter in kernel.parameters)
    return f"{'reduce' if kernel.is_reduction else 'kernel'} void {kernel.name}({parameters})"


def _signature_of(kernel: _native.CompiledKernel) -> inspect.Signature:
    """Python lets only the last parameters show a default, though any output may be left out."""
    parameters: list[inspect.Parameter] = []
    has_default = True
    for each in reversed([parameter for parameter in kernel.parameters if not parameter.is_vout]):
        has_default &= each.is_optional
        default = None if has_default else inspect.Parameter.empty
        parameters.insert(0, inspect.Parameter(each.name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=default))
    return inspect.Signature(parameters)
