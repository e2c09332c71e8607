"""Compiles a source file into an object that has its kernels and structs."""

from __future__ import annotations

import functools
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, SupportsInt, TypeGuard

import numpy as np

from . import _native
from ._errors import CompileError, CompileWarning
from ._kernel import Kernel

if TYPE_CHECKING:
    from _typeshed import StrPath

    from ._native import Headers


class Module:
    """The kernels of a source file, and the dtypes of their structs, as attributes or by `module[name]`."""

    def __init__(self, text: bytes, arguments: tuple[bytes, ...], compilation: _native.Compilation) -> None:
        if not compilation.succeeded:
            raise CompileError(compilation.diagnostics.rstrip("\n"))
        self.__source = (text, arguments, compilation.headers)
        self.__members = {**compilation.structs, **{each.name: Kernel(self, each) for each in compilation.kernels}}
        vars(self).update(self.__members)
        self.__doc__ = "\n\n".join(str(each.__doc__) for each in self.__members.values() if isinstance(each, Kernel))

    def __getitem__(self, name: str) -> Any:
        return self.__members[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.__members)

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore_module, self.__source

    def __repr__(self) -> str:
        return f"<brook.Module with {', '.join(self) or 'no kernels'}>"

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def load(
    path: StrPath,
    defines: Mapping[str, object] | None = None,
    include: Iterable[StrPath] = (),
    flags: Iterable[str] = (),
) -> Module:
    """Compiles a .br file. `defines` and `include` are brcc's -D and -I, and `flags` are others, like --fast-math."""
    with open(os.fspath(path), "rb") as file:
        return _compile(file.read(), _arguments(path, defines, include, flags))


def compile(
    text: str | bytes,
    defines: Mapping[str, object] | None = None,
    include: Iterable[StrPath] = (),
    flags: Iterable[str] = (),
) -> Module:
    """As `load`, for the text of a file in the current folder."""
    if not isinstance(text, (str, bytes)):
        raise TypeError(f"compile() argument 'text' is the source, not {type(text).__name__}; load() takes a path")
    source = text.encode(errors="surrogateescape") if isinstance(text, str) else text
    return _compile(source, _arguments("<string>", defines, include, flags))


def _arguments(
    path: StrPath, defines: Mapping[str, object] | None, include: Iterable[StrPath], flags: Iterable[str]
) -> tuple[bytes, ...]:
    if not isinstance(defines, Mapping | None):
        raise TypeError(f"'defines' maps names to values, so it cannot be {type(defines).__name__}")
    words: list[StrPath] = [flags] if isinstance(flags, str) else list(flags)
    for name, value in (defines or {}).items():
        words += ["-D", name if value is None else f"{name}={int(value) if _is_boolean(value) else value}"]
    for folder in [include] if isinstance(include, (str, os.PathLike)) else include:
        words += ["-I", folder]
    return tuple(os.fsencode(word) for word in [*words, "-o", "module", "--", path])


def _is_boolean(value: object) -> TypeGuard[SupportsInt]:
    return isinstance(value, bool) or (hasattr(value, "__array__") and np.asarray(value).dtype == bool)


def _compile(text: bytes, arguments: tuple[bytes, ...]) -> Module:
    compilation = _native.Compilation(text, arguments, None)
    module = Module(text, arguments, compilation)
    if compilation.diagnostics:
        warnings.warn(compilation.diagnostics.rstrip("\n"), CompileWarning, stacklevel=3)
    return module


@functools.lru_cache(maxsize=64)
def _restore_module(text: bytes, arguments: tuple[bytes, ...], headers: Headers) -> Module:
    """Pickles name this function. A worker gets the same kernel with each task, and compiles it once."""
    return Module(text, arguments, _native.Compilation(text, arguments, headers))
