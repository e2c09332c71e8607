#!/usr/bin/env python3
"""Times the first launch of large kernels, with no cache, on the engine that BRT_RUNTIME names.

Usage: first_launch.py [--growth] BRCC BROOK-IL... Each brook-il runs the same IL, so an older one can stand beside this
build's. --growth takes two kernels at two sizes instead.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

THREADS = 256


def cleared_array() -> str:
    return "float t[256] = {0}; for (int j = 0; j < (int)a; j++) t[(int)g[j] & 255] += 1; o = (uint)t[a & 255];"


def gathers(count: int) -> str:
    return "".join(f"o = o * 31 + g[a + {7 * i}];\n" for i in range(count))


def else_ifs(count: int) -> str:
    return " else ".join(f"if (a < {3 * i + 1}) o = g[{i}] + {i};\n" for i in range(count))


def cases(count: int) -> str:
    return "switch (a) {" + "".join(f"case {i}: o = a * {i + 3} + {i * i}; break;\n" for i in range(count)) + "}"


def sha256() -> str:
    """The rounds of SHA-256, with other constants."""

    def mix(word: str, *rotations: int) -> str:
        return "(" + " ^ ".join(f"({word} >> {n} | {word} << {32 - n})" for n in rotations) + ")"

    lines = [f"uint w{i} = g[a + {i}];" for i in range(16)] + [f"uint s{i} = a + {i};" for i in range(8)]
    for i in range(16, 64):
        near, far = f"w{i - 2}", f"w{i - 15}"
        spread = f"({mix(far, 7, 18)} ^ {far} >> 3) + ({mix(near, 17, 19)} ^ {near} >> 10)"
        lines.append(f"uint w{i} = w{i - 16} + w{i - 7} + {spread};")
    for i in range(64):
        a, b, c, d, e, f, g, h = (f"s{(n - i) % 8}" for n in range(8))
        lines.append(f"{h} += {mix(e, 6, 11, 25)} + ({e} & {f} ^ ~{e} & {g}) + {0x9E3779B9 * (i + 1) % 2**32}u + w{i};")
        lines.append(f"{d} += {h}; {h} += {mix(a, 2, 13, 22)} + ({a} & {b} ^ {a} & {c} ^ {b} & {c});")
    return "\n".join(lines) + "o = s0 ^ s1 ^ s2 ^ s3 ^ s4 ^ s5 ^ s6 ^ s7;"


KERNELS = {
    "`float t[256] = {0}`": cleared_array(),
    "1,000 gathers": gathers(1000),
    "900 `else if`s": else_ifs(900),
    "2,560 cases": cases(2560),
    "SHA-256, unrolled": sha256(),
}

GROWING = {
    **{f"{count:,} gathers": gathers(count) for count in (1000, 10000)},
    **{f"{count:,} cases": cases(count) for count in (2560, 25600)},
}


def first_launch(tool: str, shader: Path) -> tuple[str, bytes]:
    """The time and the peak memory as text, and what the kernel computed."""
    values = "uint:" + ",".join(str(i * 11 % 2600) for i in range(THREADS))
    command = [tool, "run", str(shader), f"i0={values}", f"i1={values}", f"o0=uint@{THREADS}"]
    with tempfile.TemporaryDirectory() as cache:
        start = time.perf_counter()
        env = {**os.environ, "BRT_CACHE_DIR": cache, "POCL_CACHE_DIR": cache}
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=env) as run:
            output = run.stdout.read() if run.stdout else b""
            _, status, usage = os.wait4(run.pid, 0)
        figures = f"{time.perf_counter() - start:.2f} s, {usage.ru_maxrss // 1024} MB"
        return figures if status == 0 else "fails", output


def main(kernels: dict[str, str], brcc: str, *tools: str) -> None:
    print("| Kernel | " + " | ".join(tools) + " |\n|---|" + "--:|" * len(tools))
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "large.br")
        for name, body in kernels.items():
            source.write_text(f"kernel void k(uint a<>, uint g[], out uint o<>) {{ {body} }}")
            subprocess.run([brcc, "-k", "-r", "-w", "0", source], check=True)
            times, results = zip(*(first_launch(tool, source.with_name("large_k.il")) for tool in tools), strict=True)
            verdict = " THE RESULTS DIFFER" if len(set(filter(None, results))) > 1 else ""
            print(f"| {name} | {' | '.join(times)} |{verdict}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(GROWING, *sys.argv[2:]) if sys.argv[1] == "--growth" else main(KERNELS, *sys.argv[1:])
