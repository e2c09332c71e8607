"""Where the time of some calls goes."""

from __future__ import annotations

import html
from contextlib import contextmanager
from typing import TYPE_CHECKING

from . import _native

if TYPE_CHECKING:
    from collections.abc import Iterator


class Profile:
    """The table of `BRT_PROFILE`, once its `with` block has ended. Print it, or end a notebook's cell with it."""

    def __init__(self) -> None:
        self.table = ""

    def __repr__(self) -> str:
        return self.table

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.table)}</pre>"


@contextmanager
def profile() -> Iterator[Profile]:
    """Times the calls, compiles and transfers of all threads during a `with` block, and names their slow paths."""
    result = Profile()
    _native.begin_profile()
    try:
        yield result
    finally:
        result.table = _native.end_profile()
