"""Uses an installed package: installed.py ROUTE."""

import os
import re
import subprocess
import sys
from pathlib import Path

import brook

package = Path(brook.__file__).parent
assert package.is_relative_to(sys.prefix)
assert (package / "py.typed").exists()
assert (package / "_native.pyi").exists()
assert subprocess.check_output(["brcc", "--version"], text=True).split() == ["brcc", brook.__version__]

kernels = brook.compile("kernel void power(float x<>, out float o<>) { o = round(pow(x, 3.0f)); }")


def run_on(engine):
    with brook.use_device(engine):
        assert kernels.power([2, 3]).tolist() == [8, 27]


run_on("cpu")
run_on("check")
if sys.argv[1] == "wheel":
    (metadata,) = package.parent.glob("brook_plus-*.dist-info")
    notices = {path.parent.name for path in metadata.glob("licenses/*/*")}
    assert all(any(name in each for each in notices) for name in ("llvm", "tbb", "sleef", "fmt", "zstd", "nanobind"))
    assert ("abi3" in (metadata / "WHEEL").read_text()) == (sys.version_info >= (3, 12))
    libraries = set(re.findall(r"/\S*lib(?:LLVM|tbb|sleef|fmt|zstd)\S*", Path("/proc/self/maps").read_text()))
    assert libraries
    assert all(Path(library).is_relative_to(sys.prefix) for library in libraries), libraries

# PoCL runs the system's linker.
os.environ["PATH"] = os.defpath
run_on("opencl")
