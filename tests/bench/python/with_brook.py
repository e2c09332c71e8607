"""The kernels of ../kernels, as they are."""

from pathlib import Path

import brook

FOLDER = Path(__file__).parents[1] / "kernels"
dense, ordinary = (brook.load(FOLDER / name, flags=["--fast-math", "-w0"]) for name in ("kernels.br", "ordinary.br"))
ABOUT = f"Brook+ {brook.__version__} on {brook.current_device().name}"

saxpy, blur, total, mandelbrot = dense.saxpy, dense.blur, dense.sum, dense.mandelbrot
black_scholes, hash, sparse_product = dense.blackScholes, dense.hash, ordinary.sparse_product


def nbody(bodies, result):
    dense.nbody(len(bodies), bodies, bodies, result)


def multiply(a, b, result):
    dense.multiply(len(b), a, b, result)


def search(ordered, keys, result):
    ordinary.search(len(ordered), ordered, keys, result)
