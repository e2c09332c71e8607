"""What is wrong becomes an exception that names it."""

import itertools
import os
import subprocess
import sys

import numpy as np
import pytest

import brook

X = np.ones(4, np.float32)
N = np.ones(4, np.int32)
READ_ONLY = np.broadcast_to(X, X.shape)

MISTAKES = [
    (TypeError, "'y' is missing", lambda k: k.saxpy(1, X)),
    (TypeError, "at most 4 arguments", lambda k: k.saxpy(1, X, X, X, X)),
    (TypeError, "keyword argument 'z'", lambda k: k.saxpy(1, X, X, z=X)),
    (TypeError, "'x' is given twice", lambda k: k.saxpy(1, X, x=X)),
    (TypeError, "'value' is missing", lambda k: k.bump(1)),
    (TypeError, "'kept' is a vout", lambda k: k.positives(N, kept=N)),
    (TypeError, "'a' must hold numbers", lambda k: k.saxpy("2", X, X)),
    (TypeError, "'x' must hold numbers", lambda k: k.saxpy(2, None, X)),
    (TypeError, "'y' has dtype complex", lambda k: k.saxpy(2, X, X * 1j)),
    (TypeError, "'b' has dtype float32", lambda k: k.add(N, X)),
    (TypeError, "'step' has dtype float64", lambda k: k.bump(1.5, N.copy())),
    (TypeError, "'x' has dtype int32", lambda k: k.offset(1, 1, N)),
    (TypeError, "'b' has dtype", lambda k: k.fall(np.zeros(2, [("mass", "f4"), ("position", "f4", 3)]))),
    (TypeError, "'result' is written, so its dtype", lambda k: k.saxpy(1, X, X, np.ones(4))),
    (TypeError, "'result' is written, so its dtype", lambda k: k.saxpy(1, X, X, brook.Stream(N))),
    (TypeError, "'result' is written, so it must be an array", lambda k: k.saxpy(1, X, X, [0.0] * 4)),
    (TypeError, "'o' must be given", lambda k: k.position()),
    (TypeError, "'o' must be given", lambda k: k.outer(N, N[1:])),
    (TypeError, "is a reduction", lambda k: k.total.over(3)),
    (TypeError, "has no scan", lambda k: k.add.scan(N, N)),
    (ValueError, "'sum' has shape (2,), but a scan", lambda k: k.total.scan(N, N[:2].copy())),
    (TypeError, "cannot hold bool", lambda k: brook.Stream([True])),
    (ValueError, "'by' has a value outside", lambda k: k.offset(-1, 0, [1])),
    (ValueError, "'low' has a value outside", lambda k: k.offset(0, 256, [1])),
    (ValueError, "'b' has a value outside", lambda k: k.add(1, [2**70])),
    (ValueError, "'a' has shape (4,), but must have ()", lambda k: k.saxpy(X, X, X)),
    (ValueError, "'table' has shape (4,), but must have (2, 3)", lambda k: k.look_up(N, N)),
    (ValueError, "'x' does not make an array", lambda k: k.saxpy(1, [[1], [1, 2]], X)),
    (ValueError, "'y' has elements of shape (2,)", lambda k: k.saxpy(1, X, X[:2])),
    (ValueError, "'y' has elements of shape (2,)", lambda k: k.saxpy(1, brook.Stream(X), brook.Stream(X[:2]))),
    (ValueError, "'x' has elements of shape (4,)", lambda k: k.saxpy(1, X, 1, X[:1].copy())),
    (ValueError, "'rest' has elements of shape (2,)", lambda k: k.divide(N, N.copy(), 1, N[:2].copy())),
    (ValueError, "'v' has shape (3,), but the last axis", lambda k: k.reverse4(X[:3])),
    (ValueError, "'a' has shape (4,), but 'int a[][]' needs 2", lambda k: k.flip(N)),
    (ValueError, "'result' is written, but the array is read-only", lambda k: k.saxpy(1, X, X, READ_ONLY)),
    (ValueError, "shares memory with", lambda k: k.divide(N, N, 1, N)),
    (ValueError, "'sum' has elements of shape (3,)", lambda k: k.total(N, N[:3].copy())),
    (ValueError, "'x' has masked elements", lambda k: k.total(np.ma.array(X, mask=[0, 1, 0, 0]))),
    (ValueError, "'x' is empty", lambda k: k.total([])),
    (ValueError, "'o' has shape (4,), so the threads", lambda k: k.put(N.reshape(1, 2, 2), 1, N.copy())),
    (ValueError, "as many threads", lambda k: k.position.over((2**20, 2**20))()),
    (ValueError, "cannot have 2 axes", lambda k: k.add.domain(np.s_[:, :])(N, N)),
    (TypeError, "an integer, a slice, None or an ellipsis", lambda k: brook.Stream(N)[[0, 1]]),
    (IndexError, "outside an axis", lambda k: brook.Stream(N)[4]),
]


@pytest.mark.parametrize(("kind", "words", "mistake"), MISTAKES, ids=[words for _, words, _ in MISTAKES])
def test_a_mistake_is_named(k, kind, words, mistake):
    with pytest.raises(kind) as raised:
        mistake(k)
    assert words in str(raised.value)
    assert (X == 1).all()
    assert (N == 1).all()


def test_a_compile_error_has_carets():
    with pytest.raises(brook.CompileError) as raised:
        brook.compile("kernel void f(out float o<>) {\n  o = missing; }")
    assert str(raised.value).startswith("<string>:2:7: error:")
    assert str(raised.value).endswith("  o = missing; }\n      |       ^~~~~~~")


def test_a_warning_points_at_the_caller():
    with pytest.warns(brook.CompileWarning, match="warning:") as warnings:
        module = brook.compile("kernel void f(float a<>, out int o<>) { o = a; }")
    assert warnings[0].filename == __file__
    assert module.f([2.5]) == 2


def test_bad_files_and_flags(tmp_path):
    with pytest.raises(FileNotFoundError):
        brook.load(tmp_path / "absent.br")
    for options in ({"flags": ["--nonsense"]}, {"flags": ["--help"]}, {"defines": {"1": 2}}):
        with pytest.raises(ValueError, match=r"option|flags|-D"):
            brook.compile("", **options)
    for text in (b"kernel void f(\xff\0", "kernel void f(out int o<>) { o = " + "(" * 100_000):
        with pytest.raises(brook.CompileError):
            brook.compile(text)


def test_a_missing_device_is_an_error():
    program = "import brook\ntry: brook.Stream([1.0])\nexcept brook.Error as error: print(error)"
    output = subprocess.check_output([sys.executable, "-c", program], env={**os.environ, "BRT_RUNTIME": "abacus"})
    assert b"no engine 'abacus'" in output


def test_no_argument_crashes(k):
    values = [
        None, "text", 1, -(2**80), 1.5, object(), {}, [[]], b"", N[:0], N.reshape(2, 2), np.ones((2, 4), np.float32),
        np.zeros(2, k.Body), np.zeros(2, "O"), np.zeros(1, "M8[s]"), np.ones((1,) * 9, np.int32),
        np.broadcast_to(np.int32(0), (2**20, 2**20)), brook.Stream(N), brook.Stream(X)[1:1], brook.Stream(N)[0],
    ]  # fmt: skip
    outcomes = set()
    for name, count in itertools.product(["add", "bump", "reverse4", "fall", "take", "total", "positives"], [1, 2]):
        for arguments in itertools.product(values, repeat=count):
            try:
                k[name](*arguments)
                outcomes.add("result")
            except (TypeError, ValueError) as error:
                assert f"{name}()" in str(error)  # noqa: PT017
                outcomes.add("error")
    assert outcomes == {"result", "error"}
