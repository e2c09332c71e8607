#!/usr/bin/env python3
"""Draws docs/images/speeds.svg from the columns of docs/performance.md whose headings start with "Beside"."""

import re
import statistics
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

DOCS = Path(__file__).resolve().parents[2] / "docs"
GPU_PEERS = "CUDA|CUB|JAX|PyTorch"


def speeds_in(page):
    """By section and column, without the rows of means."""
    speeds, section, headings = defaultdict(list), None, None
    for line in page.splitlines():
        if line.startswith("## "):
            section = line[3:]
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        if not cells or headings is None:
            headings = cells or None
            continue
        for heading, cell in zip(headings, cells, strict=True):
            if heading.startswith("Beside") and not cell.startswith("**"):
                speeds[f"{section}, b{heading[1:].replace('`', '')}"] += map(float, re.findall(r"\d+\.\d+", cell))
    return speeds


def draw(speeds, path):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "speeds", "font.size": 9})
    figure, axes = plt.subplots(figsize=(9, 0.28 * len(speeds) + 0.7), layout="constrained")
    for row, (name, values) in enumerate(speeds.items()):
        colour = "tab:green" if re.search(GPU_PEERS, name) else "tab:blue"
        axes.plot(values, [row] * len(values), "o", color=colour, alpha=0.35, markersize=4)
        axes.plot(statistics.geometric_mean(values), row, "|", color="black", markersize=12, markeredgewidth=2)
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_xscale("log")
    ticks = 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.set_yticks(range(len(speeds)), speeds)
    axes.invert_yaxis()
    axes.set_xlabel("Speed beside the peer. Blue is the CPU, green the GPU, and a bar the geometric mean.")
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(speeds_in((DOCS / "performance.md").read_text(encoding="utf-8")), DOCS / "images/speeds.svg")
