"""The headers of brook/lib, against NumPy."""

import math

import numpy as np
import pytest

import brook

REALS = [("float", np.float32, 2e-4), ("double", np.float64, 1e-12)]
random = np.random.default_rng(0)


@pytest.mark.parametrize("rows", ["{{1, 2}, {3, 4}}", "{{{1, 2}, {3, 4}}}", "{1, 2, 3, 4}"])
def test_a_matrix_is_initialised_by_its_rows(rows):
    k = brook.compile(
        """#include <brook/lib/matrix.br>
        kernel void f(out float2x2 o<>) { float2x2 m = ROWS; o = m; }""",
        defines={"ROWS": rows},
    )
    assert k.f.over(1)()["rows"].tolist() == [[[1, 2], [3, 4]]]


@pytest.mark.parametrize(("name", "dtype", "tolerance"), REALS)
@pytest.mark.parametrize("n", [2, 3, 4])
def test_matrices(name, dtype, tolerance, n):
    k = brook.compile(
        """#include <brook/lib/matrix.br>
        kernel void f(M a<>, M b<>, V v<>, out M product<>, out M inverted<>, out M mixed<>, out V both<>, out T d<>) {
          product = mul(transpose(a), b);
          inverted = inverse(a);
          mixed = 2 * a - b / 4 + -outer(v, a[1]) * 3;
          mixed += IDENTITY();
          both = mul(a, v) - 10 * mul(v, b);
          d = determinant(a) + trace(b);
        }""",
        defines={"T": name, "V": f"{name}{n}", "M": f"{name}{n}x{n}", "IDENTITY": f"{name}{n}x{n}_identity"},
    )
    a, b = (random.uniform(-1, 1, (2, 50, n, n)) + 3 * np.eye(n)).astype(dtype)
    v = random.uniform(-1, 1, (50, n)).astype(dtype)
    *matrices, both, d = k.f(*(m.reshape(50, -1).view(k[f"{name}{n}x{n}"])[:, 0] for m in (a, b)), v)
    mixed = 2 * a - b / 4 - 3 * v[:, :, None] * a[:, None, 1] + np.eye(n)
    expected = [a.transpose(0, 2, 1) @ b, np.linalg.inv(a), mixed]
    np.testing.assert_allclose([m["rows"] for m in matrices], expected, atol=tolerance)
    np.testing.assert_allclose(both, np.einsum("ijk,ik->ij", a, v) - 10 * np.einsum("ij,ijk->ik", v, b), atol=tolerance)
    np.testing.assert_allclose(d, np.linalg.det(a) + np.trace(b, axis1=1, axis2=2), rtol=tolerance)


@pytest.mark.parametrize(("name", "dtype", "tolerance"), REALS)
def test_complex_numbers(name, dtype, tolerance):
    k = brook.compile(
        """#include <brook/lib/complex.br>
        kernel void f(C a<>, C b<>, out C m<>, out C d<>, out C e<>, out C l<>, out C r<>, out C p<>, out C same<>) {
          m = cmul(a, conj(b)), d = cdiv(a * 1e30f, b * 1e30f), e = cexp(a), l = clog(b), r = csqrt(a), p = cpow(a, b);
          same = cpolar(cabs(a), carg(a));
        }""",
        defines={"C": f"{name}2"},
    )
    a, b = random.uniform(-2, 2, (2, 80, 2)).astype(dtype).view(np.result_type(dtype, np.complex64))[..., 0]
    a[:3], b[0] = (0, -4, complex(-4, -0.0)), 2
    results = k.f(a, b)
    assert {result.dtype for result in results} == {a.dtype}
    expected = [a * b.conj(), a / b, np.exp(a), np.log(b), np.sqrt(a), a**b, a]
    np.testing.assert_allclose(results, expected, rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize(("name", "dtype", "tolerance"), REALS)
def test_complex_numbers_at_the_ends_of_the_range(name, dtype, tolerance):
    k = brook.compile(
        """#include <brook/lib/complex.br>
        kernel void f(C z<>, C x<>, out C d<>, out C h<>, out C l<>, out C r<>, out C p<>, out C e<>) {
          d = cdiv(z, conj(z)), h = cdiv(z, C(2, 2)), l = clog(z), r = csqrt(z), p = cpow(z, 0.5), e = cexp(x);
        }""",
        defines={"C": f"{name}2"},
    )
    top, pair = float(np.finfo(dtype).max), np.result_type(dtype, np.complex64)
    unit, angles = np.array([0.9 + 0.9j, -0.8 + 0.9j, 0.99 - 0.3j]), np.array([0.78, 2.36, -0.8])
    results = k.f((unit * top).astype(pair), (math.log(top) + 0.25 + 1j * angles).astype(pair))
    root = np.sqrt(unit) * math.sqrt(top)
    expected = [unit / unit.conj(), unit / (2 + 2j) * top, np.log(unit) + math.log(top), root, root]
    expected.append(np.exp(0.25 + 1j * angles) * top)
    np.testing.assert_allclose(np.array(results) / 2, np.array(expected) / 2, rtol=tolerance)
    least = float(np.finfo(dtype).smallest_subnormal)
    results = k.f(pair.type(least + least * 1j), 0j)
    expected = [np.log(1 + 1j) + math.log(least), np.sqrt(1 + 1j) * math.sqrt(least)]
    np.testing.assert_allclose(results[2:4], expected, rtol=tolerance)


@pytest.mark.parametrize(("name", "dtype"), [("float", np.complex64), ("double", np.complex128)])
def test_a_real_argument_has_no_imaginary_part(name, dtype):
    k = brook.compile(
        """#include <brook/lib/complex.br>
        kernel void f(C z<>, out C m<>, out C d<>, out C p<>, out C q<>, out C r<>) {
          m = cmul(z, 2.0f), d = cdiv(1, z), p = cpow(z, 2), q = cpow(0.5, z), r = csqrt(z.x);
        }""",
        defines={"C": f"{name}2"},
    )
    z = dtype([2j, -4 + 1j, 3])
    np.testing.assert_allclose(k.f(z), [2 * z, 1 / z, z**2, 0.5**z, np.sqrt(z.real + 0j)], atol=1e-5)


def test_random_numbers_have_their_distribution_and_depend_only_on_seed_and_position():
    k = brook.compile("""#include <brook/lib/random.br>
    kernel void f(uint seed, out float4 u<>, out float4 n<>, out double2 d<>, out int same<>) {
      int i = instance().x;
      u = random_uniform4(seed, i), n = random_normal4(seed, instance(), 1);
      d = double2(random_uniform_double(seed, i, 2), random_normal_double(seed, instance().xy, 3));
      same = random_uniform(seed, instance().xyz) == u.x && random_normal(seed, i, 1) == n.x;
    }""")
    count = 20000
    u, n, d, same = k.f.over(count)(1)
    assert same.all()
    uniform = np.column_stack([u, d[:, 0], 0.5 + np.vectorize(math.erf)(np.c_[n, d[:, 1]] / math.sqrt(2)) / 2])
    # Kolmogorov and Smirnov's test, at a level of 0.001.
    assert abs(np.sort(uniform, axis=0) - np.linspace(0, 1, count)[:, None]).max() < 1.95 / math.sqrt(count)
    assert abs(np.corrcoef(np.c_[uniform, np.roll(uniform, 1, 0)].T) - np.eye(20)).max() < 0.03
    assert (d[:, 0] * 2**32 % 1).any()
    np.testing.assert_equal(k.f.over(10)(1)[0], u[:10])
    assert not np.isin(k.f.over(10)(2)[0], u[:10]).any()


@pytest.mark.parametrize(("ending", "mode"), [("_wrapped", "wrap"), ("_mirrored", "symmetric"), ("", "edge")])
@pytest.mark.parametrize("shape", [(5,), (3, 5), (4, 3, 5)])
def test_sampling(ending, mode, shape):
    rank, width = len(shape), "" if len(shape) == 1 else len(shape)
    k = brook.compile(f"""#include <brook/lib/sample.br>
    kernel void f(float2 g{"[]" * rank}, float{width} p<>, out float2 between<>, out float2 near<>) {{
      between = sample_linear{ending}(g, p);
      near = {f"sample{ending}(g, int{width}(floor(p)))" if ending else "g[floor(p)]"};
    }}""")
    g, points = random.random((*shape, 2), np.float32), random.uniform(-12, 12, (200, rank)).astype(np.float32)
    padded = np.pad(g, [(13, 13)] * rank + [(0, 0)], mode)
    whole, rest = np.floor(points).astype(int) + 13, points % 1
    expected = sum(
        padded[tuple((whole + corner).T)] * np.where(corner, rest, 1 - rest).prod(axis=1, keepdims=True)
        for corner in np.ndindex((2,) * rank)
    )
    between, near = k.f(g, points[:, ::-1] if rank > 1 else points[:, 0])
    np.testing.assert_allclose(between, expected, atol=1e-5)
    np.testing.assert_equal(near, padded[tuple(whole.T)])


def test_extent_holds_in_a_long_loop_of_fused_steps():
    k = brook.compile("""#include <brook/lib/sample.br>
    kernel void step(int a[][], out int o<>) {
      int2 p = instance().xy;
      o = (a[p.y - 1][p.x] + 2 * sample_wrapped(a, p + int2(1, 0)) + extent(o).y + 3 * extent(a).y) & 0xFFFF;
    }""")
    side = 30 if brook.current_device().engine == "check" else 1100
    a = random.integers(0, 100, (side, side + 7), np.int32)
    stream = brook.Stream(a)
    for _ in range(100):
        stream = k.step(stream)
        a = (np.r_[a[:1], a[:-1]] + 2 * np.roll(a, -1, 1) + 4 * side) & 0xFFFF
    np.testing.assert_equal(stream.numpy(), a)
