"""What reaches the user while kernels run: text, warnings, Ctrl-C, and the samples' pictures."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import brook

SAMPLES = Path(__file__).parents[2] / "samples/python"


def test_printf_keeps_its_place_among_prints(capsys):
    k = brook.compile('kernel void show(int a<>) { printf("got %d\\n", a); }')
    print("before")
    k.show(brook.Stream(np.int32([4, 5])))
    print("after")
    assert capsys.readouterr().out == "before\ngot 4\ngot 5\nafter\n"


PRINTS_LATE = """
import brook, numpy as np
k = brook.compile('kernel void late(int n, out int o<>) { o = n; if (n % 4 == 3) printf("%d ", n); }')
s = brook.Stream(np.int32([0]))
for n in range(8):
    k.late(n, s)
    if n == 4:
        print(s.numpy(), end=" ")
"""


def test_a_printf_that_seldom_fires_comes_before_the_results_and_the_exit():
    child = subprocess.run([sys.executable, "-c", PRINTS_LATE], capture_output=True, text=True, check=True)
    assert (child.stdout, child.stderr) == ("3 [4] 7 ", "")


def test_the_reports_of_check_are_warnings():
    k = brook.compile("""kernel void collide(int a<>, out int s[]) { s[0] = a; }
    kernel void swapped(int g[][], out int o<>) { o = g[instance().x][instance().y]; }""")
    with brook.use_device("check"):
        with pytest.warns(brook.CheckWarning, match=r"race on a scatter: stores to s\[0\]"):
            k.collide([1, 2], np.zeros(2, np.int32))
        with pytest.warns(brook.CheckWarning, match=r"\(height, width\) is indexed \[y\]\[x\]"):
            k.swapped(np.zeros((2, 9), np.int32))


QUIET = """import brook
k = brook.compile('kernel void f(int a<>) { if (a < 0) printf("%d;", a); }')
k.f([-1])
def resident_pages():
    return int(open("/proc/self/statm").read().split()[1])
before = resident_pages()
for _ in range(5):
    k.f([1])
print(resident_pages() - before < 2000)
"""


def test_a_printf_that_does_not_fire_leaves_its_log_alone():
    if brook.current_device().engine != "cpu":
        pytest.skip("the log is in the device's memory")
    assert subprocess.check_output([sys.executable, "-c", QUIET], text=True) == "-1;True\n"


FOREVER = """import brook, numpy as np
k = brook.compile('''kernel void f(float a<>, out float x<>) { x = a; while (x != 1) x = x * 0.5f + 1; }''')
def run(size, start):
    result = brook.Stream.zeros(size)
    try:
        k.f(brook.Stream(np.full(size, start, np.float32)), result)
        result.finish()
    except KeyboardInterrupt:
        try:
            result[1:].numpy() if size > 1 else result.numpy()
        except brook.Error as error:
            print(error, flush=True)
    return result
for size in 1, 100000:
    print(run(size, 1).numpy()[0], flush=True)
    run(size, 3)
try:
    print("ready", flush=True)
    k.f(np.float32([3]))
except KeyboardInterrupt:
    pass
"""


def test_ctrl_c_ends_a_thread_that_loops_for_ever():
    if brook.current_device().engine != "cpu":
        pytest.skip("a GPU cannot be interrupted")
    command = [sys.executable, "-c", FOREVER]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            for _ in range(2):
                assert child.stdout.readline() == "1.0\n"
                time.sleep(1)
                child.send_signal(signal.SIGINT)
                assert "interrupted" in child.stdout.readline()
            assert child.stdout.readline() == "ready\n"
            time.sleep(1)
            child.send_signal(signal.SIGINT)
            assert child.wait(60) == 0
            assert child.stderr.read() == ""
        finally:
            child.kill()


@pytest.mark.parametrize("name", ["fluid", "cylinder", "path_tracer"])
def test_the_samples_check_their_results_and_save_a_picture(name, tmp_path):
    subprocess.run([sys.executable, SAMPLES / f"{name}.py"], cwd=tmp_path, check=True, timeout=600)
    assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
