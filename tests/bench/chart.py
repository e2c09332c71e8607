#!/usr/bin/env python3
"""Draws docs/images/speeds.svg from the benchmarks' figures in speeds.csv beside it."""

import csv
import statistics
from collections import defaultdict
from pathlib import Path

import matplotlib.pyplot as plt

IMAGES = Path(__file__).resolve().parents[2] / "docs/images"


def speeds_in(path):
    speeds = defaultdict(list)
    for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines()):
        speeds[f"{row['device']}: {row['benchmark']}, beside {row['peer']}"].append(float(row["speed"]))
    return speeds


def draw(speeds, path):
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "speeds", "font.size": 9})
    figure, axes = plt.subplots(figsize=(9, 0.28 * len(speeds) + 0.7), layout="constrained")
    for row, (name, values) in enumerate(speeds.items()):
        colour = "tab:green" if name.startswith("GPU") else "tab:blue"
        axes.plot(values, [row] * len(values), "o", color=colour, alpha=0.35, markersize=4)
        axes.plot(statistics.geometric_mean(values), row, "|", color="black", markersize=12, markeredgewidth=2)
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_xscale("log")
    ticks = 0.25, 0.5, 1, 2, 4, 8, 16, 32, 64
    axes.set_xticks(ticks, map(str, ticks))
    axes.minorticks_off()
    axes.set_yticks(range(len(speeds)), speeds)
    axes.invert_yaxis()
    axes.set_xlabel("Speed beside the peer. A dot is a program, and a bar the geometric mean.")
    figure.savefig(path, metadata={"Date": None})


if __name__ == "__main__":
    draw(speeds_in(IMAGES / "speeds.csv"), IMAGES / "speeds.svg")
