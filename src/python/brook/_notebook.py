"""The cell magic `%%brook`."""

from __future__ import annotations

import shlex
import sys
from typing import Any

from ._module import compile


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext brook` calls."""

    def brook(line: str, cell: str) -> None:
        """%%brook [NAME] [FLAG ...]: defines the cell's kernels and structs, and NAME as their module."""
        words = shlex.split(line)
        name = words.pop(0) if words and words[0].isidentifier() else None
        # The magic's own line comes first, so that errors give the cell's line numbers.
        module = compile("\n" + cell, flags=words)
        shell.push({member: module[member] for member in module})
        if name is not None:
            shell.push({name: module})

    shell.register_magic_function(brook, "cell")


def register_if_in_notebook() -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython is not None else None
    if shell is not None:
        load_ipython_extension(shell)
