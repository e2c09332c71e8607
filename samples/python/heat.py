"""Diffuses heat over a plate that is larger than a worker's memory, on a Dask cluster of two processes.

Needs `pip install "dask[array,distributed]"`. For several machines, give `Client` the address of their scheduler.
"""

from __future__ import annotations

from pathlib import Path

import dask.array as da
import numpy as np
from dask.distributed import Client, LocalCluster
from numpy.typing import NDArray

import brook

Plate = NDArray[np.float32]

SHAPE, CHUNK = (65536, 4096), (1024, 4096)
WORKER_BYTES = 768 * 2**20
STEPS, RATE = 3, 0.125


def initial_heat(block_id: tuple[int, int]) -> Plate:
    return np.random.default_rng(block_id).random(CHUNK, np.float32)


def advance(block: Plate, diffuse: brook.Kernel) -> Plate:
    """The kernel reaches the worker by pickle, and the steps between stay on its device."""
    plate = brook.Stream(block)
    for _ in range(STEPS):
        plate = diffuse(RATE, plate)
    return plate.numpy()


def advance_in_numpy(plate: Plate) -> Plate:
    for _ in range(STEPS):
        wide = np.pad(plate, 1, mode="edge")
        around = wide[:-2, 1:-1] + wide[2:, 1:-1] + wide[1:-1, :-2] + wide[1:-1, 2:]
        plate = plate + np.float32(RATE) * (around - 4 * plate)
    return plate


def main() -> None:
    kernels = brook.load(Path(__file__).with_name("heat.br"))
    chunks = [(size,) * (whole // size) for whole, size in zip(SHAPE, CHUNK, strict=True)]
    before = da.map_blocks(initial_heat, chunks=chunks, dtype=np.float32)
    after = before.map_overlap(advance, depth=STEPS, boundary="none", meta=before._meta, diffuse=kernels.diffuse)

    # The rows around the first seam between two chunks; and the total, which diffusion keeps.
    seam = slice(CHUNK[0] - 8, CHUNK[0] + 8)
    wanted = [
        after[seam],
        before[seam.start - STEPS : seam.stop + STEPS],
        after.sum(dtype="f8"),
        before.sum(dtype="f8"),
    ]
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, memory_limit=WORKER_BYTES, dashboard_address=None) as cluster,
        Client(cluster),
    ):
        rows, rows_before, heat, heat_before = da.compute(*wanted)

    np.testing.assert_array_equal(rows, advance_in_numpy(rows_before)[STEPS:-STEPS])
    np.testing.assert_allclose(heat, heat_before, rtol=1e-7)
    print(f"{after.nbytes >> 20} MiB on two workers of {WORKER_BYTES >> 20} MiB: the result agrees with NumPy.")


if __name__ == "__main__":
    main()
