"""The profile names the kernel, the line and the cause of what is slow on the cpu engine."""

import os
import subprocess
import sys

import pytest

KERNELS = """\
kernel void plain(float a[], out float o<>) {
  o = a[instance().x - 1] + a[instance().x + 1];
}
kernel void shuffle(int seed<>, out int place<>) {
  place = seed * 7919 & 0xFFFFF;
}
kernel void look_up(float table[], int place<>, out float o<>) {
  float scale = 2 * place;
  o = scale * table[place];
}
kernel void place_all(int place<>, out float o[]) {
  float value = 2 * place;
  o[place] = value;
}
kernel void number(int bin<>, out int counts[], out int total[], out int ticket<>) {
  atomicAdd(total[0], 1);
  ticket = atomicAdd(counts[bin], slowly(bin));
}
kernel void column(float a[], int pitch, out float o<>) {
  o = a[instance().x * pitch + 3];
}
kernel void mirror(float a[], out float o<>) {
  o = a[extent(a).x - 1 - instance().x] + a[instance().x ^ 1] + a[instance().x / 2];
}
int slowly(int x) { for (int i = 0; i < 2000; ++i) x = x * x + i; return x; }
"""


def slow_paths_of(call, folder, **settings):
    (folder / "k.br").write_text(KERNELS)
    script = f"""if True:
        import brook, numpy as np
        k, Stream = brook.load("k.br"), brook.Stream
        reals, integers = Stream.zeros(1 << 20), Stream(np.arange(1 << 20, dtype=np.int32))
        with brook.profile() as profile:
            {call}
        print(profile.table)
    """
    settings = {**os.environ, "BRT_RUNTIME": "cpu", **settings}
    return subprocess.check_output([sys.executable, "-c", script], cwd=folder, env=settings, text=True)


@pytest.mark.parametrize(
    ("call", "line", "cause"),
    [
        ("k.look_up(reals, integers).finish()", "look_up: k.br:9: ", "threads read elements that lie apart"),
        ("k.place_all(integers, reals).finish()", "place_all: k.br:13: ", "threads store to elements that lie apart"),
        ("k.column(reals, 100).finish()", "column: k.br:20: ", "threads read elements that lie apart"),
    ],
)
def test_the_costliest_access_is_named(call, line, cause, tmp_path):
    assert any(line in each and cause in each for each in slow_paths_of(call, tmp_path).splitlines())


def test_a_fused_kernel_keeps_its_lines(tmp_path):
    table = slow_paths_of("k.look_up(reals, k.shuffle(integers)).finish()", tmp_path, BRT_FUSION="always")
    assert "shuffle+look_up: k.br:9: " in table


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core takes no locks")
def test_the_atomic_that_needs_locks_is_named(tmp_path):
    table = slow_paths_of("k.number(integers, integers.copy(), integers.copy())[2].finish()", tmp_path)
    assert "number: k.br:17: atomics take locks, since the kernel uses their results" in table


@pytest.mark.parametrize("kernel", ["plain", "mirror"])
def test_neighbours_that_stay_close_are_no_slow_path(kernel, tmp_path):
    # The autotuner's choice would depend on the machine's load.
    assert "No slow path was taken" in slow_paths_of(f"k.{kernel}(reals).finish()", tmp_path, BRT_CPU_LAYOUT="gangs")
