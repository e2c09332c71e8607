"""The kernels of simulations, at sizes around those where the cpu engine changes its ways."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brook

WIDTHS = [31, 32, 33, 40, 63, 64, 65, 97, 200, 255, 256, 257, 1030]


@pytest.fixture(scope="module")
def k():
    return brook.compile("""
    #define POSITION int x = instance().x, y = instance().y
    kernel void clamped(int a[][], int r, out int o<>) {
      POSITION; o = a[y][x - r] + 2 * a[y + 1][x + r] + 3 * a[y][x];
    }
    kernel void periodic(int a[][], int n, out int o<>) {
      POSITION; o = a[y][(x + n - 2) % n] + 2 * a[y - 1][(x + 1) % n];
    }
    kernel void in_place(uchar3 a[][], inout uchar3 o<>) { POSITION; o += a[y][x - 1] ^ a[y][x + 1]; }
    kernel void sparse(int a[][], out int o<>) { POSITION; if (a[y][x + 1] & 1) discard; o = a[y][x - 1]; }
    kernel void looping(int a[][], inout int o<>) { POSITION; while (o > a[y][x + 1]) o -= 7; o += 1000; }

    kernel void deposit(int2 p<>, out float sums[][], out int least[][]) {
      atomicAdd(sums[p.y][p.x], 0.25f);
      atomicMin(least[p.y][p.x], instance().x);
    }
    kernel void count(int bin<>, out float counts[]) { atomicAdd(counts[bin], 1.0f); }
    kernel void take(int bin<>, out int counts[], out int ticket<>) { ticket = atomicAdd(counts[bin], 1); }
    """)


def shifted(a, dy, dx):
    rows, columns = np.indices(a.shape[:2])
    return a[np.clip(rows + dy, 0, a.shape[0] - 1), np.clip(columns + dx, 0, a.shape[1] - 1)]


@pytest.mark.parametrize("width", WIDTHS)
def test_the_ends_of_rows(k, width):
    random = np.random.default_rng(width)
    a, old = random.integers(0, 200, (2, 70, width), "i")
    for r in 1, 3, 0, 20, -2:
        np.testing.assert_equal(k.clamped(a, r), shifted(a, 0, -r) + 2 * shifted(a, 1, r) + 3 * a)
    np.testing.assert_equal(k.periodic(a, width), np.roll(a, 2, 1) + 2 * np.roll(shifted(a, -1, 0), -1, 1))

    colours, own = random.integers(0, 256, (2, 70, width, 3), "u1")
    np.testing.assert_equal(k.in_place(colours, own.copy()), own + (shifted(colours, 0, -1) ^ shifted(colours, 0, 1)))
    np.testing.assert_equal(k.sparse(a, old.copy()), np.where(shifted(a, 0, 1) & 1, old, shifted(a, 0, -1)))
    steps = np.maximum(-((shifted(a, 0, 1) - old) // 7), 0)
    np.testing.assert_equal(k.looping(a, old.copy()), old - 7 * steps + 1000)


@pytest.mark.parametrize("columns", [np.s_[:3], np.s_[1:40], np.s_[5:-5], np.s_[-35:], np.s_[100:133]])
def test_a_domain_leaves_the_rest_of_its_rows(k, columns):
    a, old = np.random.default_rng(0).integers(0, 200, (2, 70, 300), "i")
    expected = old.copy()
    expected[:, columns] = (shifted(a, 0, -1) + 2 * shifted(a, 1, 1) + 3 * a)[:, columns]
    np.testing.assert_equal(k.clamped.domain(np.s_[:, columns])(a, 1, old), expected)


@pytest.mark.parametrize(("side", "particles"), [(4, 100), (64, 300_000), (300, 300_000), (2000, 5000)])
def test_accumulators_of_any_size(k, side, particles):
    p = np.random.default_rng(side).integers(0, side, (particles, 2), "i")
    sums, least = np.ones((side, side), "f"), np.full((side, side), 250_000, "i")
    expected_sums, expected_least = sums.copy(), least.copy()
    np.minimum.at(expected_least, (p[:, 1], p[:, 0]), np.arange(particles))
    for _ in range(3):
        k.deposit(p, sums, least)
        np.add.at(expected_sums, (p[:, 1], p[:, 0]), 0.25)
    np.testing.assert_equal(sums, expected_sums)
    np.testing.assert_equal(least, expected_least)


def test_a_count_in_floats_goes_beyond_what_adding_1_reaches(k):
    bins = np.zeros(40_000_000, "i")
    for _ in range(2):
        assert k.count(bins, np.zeros(4, "f"))[0] == pytest.approx(len(bins), rel=1e-4)


def test_each_ticket_is_given_once(k):
    bins = np.arange(400_000, dtype="i") % 4
    for _ in range(3):
        _, tickets = k.take(bins, np.zeros(4, "i"))
        np.testing.assert_equal(np.sort(tickets.reshape(-1, 4), 0), np.arange(100_000).repeat(4).reshape(-1, 4))


def test_threads_may_count_into_one_stream(k):
    counts, bins = brook.Stream.zeros(3), brook.Stream(np.arange(30_000, dtype="i") % 3)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: k.count(bins, counts), range(200)))
    assert counts.numpy().tolist() == [2_000_000] * 3


@pytest.mark.parametrize("dtype", ["float", "double"])
def test_a_small_literal_exponent_needs_no_logarithm(dtype):
    x = np.array([-np.inf, -3, -0.0, 0, 0.5, 7, np.inf, np.nan], dtype.replace("float", "f"))
    for exponent in -1, 1, 2, 3, 4:
        power = brook.compile(f"kernel void f({dtype} x<>, out {dtype} o<>) {{ o = pow(x, {exponent}); }}").f
        assert power.il.count("\n") < 40
        with np.errstate(all="ignore"):
            np.testing.assert_equal(power(x), x**exponent)


def profile_of(script, cache, **variables):
    settings = {**os.environ, **variables, "BRT_RUNTIME": "cpu", "BRT_PROFILE": "1", "BRT_CACHE_DIR": str(cache)}
    settings.pop("BRT_FUSION", None)
    prelude = """if True:
        import brook, numpy as np, time
        k = brook.compile("kernel void inc(float a<>, out float o<>) { o = a + 1; }")
    """
    run = subprocess.run([sys.executable, "-c", prelude + script], env=settings, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return run.stderr


def test_sizes_that_never_repeat_are_fused(tmp_path):
    script = """
        for size in range(1_000_000, 1_000_400):
            a = brook.Stream.zeros(size)
            for _ in range(8):
                k.inc(a, a)
            assert a[-1] == 8
            time.sleep(0.001)
    """
    assert "inc*8: timed fused and apart" in profile_of(script, tmp_path)


@pytest.mark.parametrize(
    ("shape", "step", "batch"),
    [
        ((2000, 2000), "move(a, b); b[0] = b[1]; b[:, -1] = 7; b[9, 9] = 1; a, b = b, a", "move, (copy)*3, move"),
        ((2000, 2000), "move(a, b); a[...] = b", "move, (copy), move"),
        ((2000, 2000), "move(a, a)", "move, (copy), move"),
        ((3, 1200, 1100), "move(a, b); a, b = b, a", "move*1"),
    ],
)
def test_loops_with_copies_and_planes_run_in_bands_after_a_smaller_size_has_not(tmp_path, shape, step, batch):
    script = f"""
        axes, plane = "[]" * {len(shape)}, "[p.z]" * {len(shape) - 2}
        body = f"int4 p = instance(); o = g{{plane}}[p.y - 1][p.x] + 1;"
        kernel = brook.compile(f"kernel void move(int g{{axes}}, out int o<>) {{{{ {{body}} }}}}").move
        def by_numpy(g, o):
            o[...] = np.concatenate([g[..., :1, :], g[..., :-1, :]], -2) + 1
        def run(move, a, b, steps):
            for _ in range(steps):
                {step}
            return np.asarray(a)
        for shape, steps in ({shape[:-2]} + (400, 400), 600), ({shape}, 40):
            start = np.random.default_rng(0).integers(0, 99, (2, *shape), np.int32)
            assert (run(kernel, *map(brook.Stream, start), steps) == run(by_numpy, *start, steps)).all()
    """
    batches = [line for line in profile_of(script, tmp_path, BRT_CPU_THREADS="2").splitlines() if "in bands" in line]
    assert any(batch in line for line in batches), batches


def test_short_runs_add_up_to_a_fused_shader(tmp_path):
    script = """
        a = brook.Stream.zeros(1_000_000)
        for _ in range(100):
            for _ in range(4):
                k.inc(a, a)
            a.finish()
            time.sleep(0.001)
    """
    runs = ("inc*4: timed fused and apart" in profile_of(script, tmp_path) for _ in range(12))
    assert not next(runs)
    assert any(runs)
