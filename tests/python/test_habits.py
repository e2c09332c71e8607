"""What Python programmers expect of a function, and of a library."""

import inspect
import multiprocessing
import pickle
import pydoc
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from IPython.core.interactiveshell import InteractiveShell

import brook

ROOT = Path(__file__).parents[2]
on_cpu = pytest.mark.skipif(brook.current_device().engine != "cpu", reason="a GPU has its own memory, and no fork")


def test_help_and_signature(k):
    assert str(inspect.signature(k.saxpy)) == "(a, x, y, result=None)"
    assert str(inspect.signature(k.keywords)) == "(lambda_, self, from_=None)"
    text = pydoc.plain(pydoc.render_doc(k.saxpy))
    assert "saxpy(a, x, y, result=None)" in text
    assert "Scales x by a, and adds y." in text
    assert "kernel void saxpy(float a, float x<>, float y<>, out float result<>)" in text
    assert {"saxpy", "Body"} <= set(k) <= set(dir(k))


def test_il(k):
    assert k.saxpy.il.startswith("il_ps_2_0\n; kernel saxpy")
    assert "il_ps_2_0" in k.saxpy.il


def test_defines_includes_and_files_as_editors_save_them(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "far.h").write_text("#define FAR 100")
    (tmp_path / "near.h").write_text("#define NEAR 20")
    source = b'\xef\xbb\xbf#include "near.h"\r\n#include "far.h"\r\n// Gr\xf6\xdfe\r\n'
    (tmp_path / "k.br").write_bytes(source + b"kernel void f(int a<>, out int o<>) { o = a + N + NEAR + FAR; }")
    module = brook.load(tmp_path / "k.br", defines={"N": 3}, include=[tmp_path / "inc"])
    assert module.f([0]) == 123

    pickled = pickle.dumps(module.f.domain(np.s_[1:]))
    for path in tmp_path.rglob("*.*"):
        path.unlink()
    assert pickle.loads(pickled)([0, 1]).tolist() == [0, 124]


@pytest.mark.parametrize("method", [pytest.param("fork", marks=on_cpu), "spawn"])
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_multiprocessing(k, method):
    rows = np.ones((3, 500_000), np.int32)
    assert k.total(rows) == rows.size
    with multiprocessing.get_context(method).Pool(2) as pool:
        assert pool.map(k.total, rows) == [500_000] * 3
        with pytest.raises(brook.CompileError):
            pool.apply(brook.compile, ["kernel void"])


@on_cpu
def test_other_threads_run_during_a_call():
    # This kernel ends only once another thread has changed the array that it is given.
    wait = brook.compile("""kernel void wait(int limit, out int flags[]) {
        for (int i = 0; i < limit && flags[1 + i % 2] == 0; i++) flags[0] = i + 1;
    }""").wait.over(1)
    flags, limit = np.zeros(3, np.int32), 2**31 - 1
    worker = threading.Thread(target=wait, args=(limit, flags))
    worker.start()
    while flags[0] == 0:
        pass
    flags[1:] = 1
    worker.join()
    assert flags[0] < limit


def test_threads_share_kernels_and_streams(k):
    shared = brook.Stream(np.ones((500, 4), np.float32))

    def work(n):
        return (k.reverse4(shared) if n % 2 else k.saxpy(n, shared, 1)).numpy().sum()

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(work, range(200))) == [2000 * (1 if n % 2 else n + 1) for n in range(200)]


def test_a_program_may_end_while_a_daemon_thread_calls():
    program = """import threading, time, brook, numpy
fill, target = brook.compile("kernel void fill(out int o<>) { o = 1; }").fill, numpy.zeros(9999, "i4")
def loop():
    while True: fill(target)
threading.Thread(target=loop, daemon=True).start()
while not target.all(): time.sleep(0.01)"""
    subprocess.run([sys.executable, "-c", program], check=True, timeout=60)


def test_notebook_cells(tmp_path):
    shell = InteractiveShell(ipython_dir=str(tmp_path))
    shell.run_line_magic("load_ext", "brook")
    shell.run_cell_magic("brook", "k -DN=2", "kernel void times(int a<>, out int o<>) { o = N * a; }")
    assert shell.ev("times([4]) + k.times([1])") == 10
    with pytest.raises(brook.CompileError, match=":2:"):
        shell.run_cell_magic("brook", "", "kernel void broken(")


@pytest.mark.parametrize("page", ["docs/python.md", "docs/python-tutorial.md", "docs/library.md", "README.md"])
def test_the_examples_in_the_docs(page, tmp_path, monkeypatch):
    blocks = re.findall(r"```(c|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks:
        if language == "python":
            exec(code, names)
        else:
            Path(re.match(r"// (\S+\.br)", code)[1]).write_text(code)
    assert "k" in names


def test_the_links_in_the_docs():
    def anchors(page):
        headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
        return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}

    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
            target = page.parent / path if path else page
            assert target.exists(), page
            assert not anchor or anchor in anchors(target), page


def test_the_dask_sample():
    output = subprocess.check_output([sys.executable, ROOT / "samples/python/heat.py"], text=True, timeout=600)
    assert "agrees with NumPy" in output
