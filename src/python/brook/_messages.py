"""The text of kernels and engines, as Python's users expect it."""

from __future__ import annotations

import re
import warnings

from ._errors import CheckWarning

_SIZES = re.compile(r"\{((?:\d+, )*\d+|width, height)\}")


def in_numpy_terms(message: str) -> str:
    """The runtime gives sizes as C++ does, `{width, height}`. They become shapes, `(height, width)`."""

    def shape_of(sizes: re.Match[str]) -> str:
        axes = sizes[1].split(", ")
        return f"({', '.join(reversed(axes))}{',' if len(axes) == 1 else ''})"

    return _SIZES.sub(shape_of, message).replace("size (", "shape (")


def print_text(text: str) -> None:
    print(text, end="")


def warn_of(report: str) -> None:
    warnings.warn(in_numpy_terms(report.rstrip()), CheckWarning, stacklevel=2)
