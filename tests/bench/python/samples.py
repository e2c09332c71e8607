#!/usr/bin/env python3
"""Times the Python samples beside the same in Taichi, as whole processes. A first run fills the caches of both."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROUNDS = 3


def seconds_for(script):
    with tempfile.TemporaryDirectory() as pictures:
        start = time.perf_counter()
        subprocess.run([sys.executable, script], cwd=pictures, check=True, stdout=subprocess.DEVNULL)
        return time.perf_counter() - start


if __name__ == "__main__":
    print("| Sample | Lines | In Taichi | Brook+ s | Taichi s | Speed beside Taichi |\n|---|--:|--:|--:|--:|--:|")
    for peer in sorted((HERE / "taichi_samples").glob("*.py")):
        scripts = HERE.parents[2] / "samples/python" / peer.name, peer
        lines = [sum(1 for line in script.read_text().splitlines() if line) for script in scripts]
        ours, theirs = map(min, zip(*([*map(seconds_for, scripts)] for _ in range(ROUNDS)), strict=True))
        print(f"| {peer.stem} | {lines[0]} | {lines[1]} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.2f} |")
