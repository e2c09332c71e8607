"""Arrays of PyTorch, CuPy and JAX on the cuda engine. Each test needs its library."""

import numpy as np
import pytest

import brook

pytestmark = pytest.mark.skipif(brook.current_device().engine != "cuda", reason="needs the cuda engine")


@pytest.fixture(scope="module")
def k():
    return brook.compile("""
    kernel void add(float a<>, float b<>, out float o<>) { o = a + b; }
    kernel void shift(float g[], out float o<>) { o = g[instance().x - 1]; }
    kernel void swap(float2 z<>, out float2 o<>) { o = z.yx; }
    kernel void turn(inout float3 p<>) { p = p.yzx; }
    """)


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


def test_tensors_are_used_in_place(k, torch):
    a = torch.arange(24.0, device="cuda").reshape(4, 6)
    expected = a.cpu().numpy()
    assert k.add(a.T[1::2], 100, a.T[::2]).data_ptr() == a.data_ptr()
    expected[:, ::2] = expected[:, 1::2] + 100
    k.shift(a[1], a[1])
    expected[1, 1:] = expected[1, :-1]
    k.turn(a.reshape(-1)[1:22].reshape(7, 3))
    expected.flat[1:22] = np.roll(expected.flat[1:22].reshape(7, 3), -1, 1)
    np.testing.assert_equal(a.cpu().numpy(), expected)
    assert torch.from_dlpack(k.swap(torch.tensor([1 + 2j], device="cuda"))).tolist() == [2 + 1j]


def test_work_on_another_librarys_stream_comes_first(k, torch):
    stream = brook.Stream.zeros(1 << 20)
    shared, own = torch.from_dlpack(stream), torch.zeros(1 << 20, device="cuda")
    k.add(own, stream, stream)
    with torch.cuda.stream(torch.cuda.Stream()):
        for tensor, value in (own, 1), (shared, 10):
            torch.cuda._sleep(100_000_000)
            tensor += value
            k.add(own if tensor is own else 0, stream, stream)
        assert shared.unique().tolist() == [11]


def test_cupy(k):
    cupy = pytest.importorskip("cupy")
    a = cupy.arange(6, dtype=cupy.float32)
    result = k.add(a[::-1], a * 10)
    view = cupy.from_dlpack(result[1::2])
    view += 0.5
    assert result.numpy().tolist() == [5, 14.5, 23, 32.5, 41, 50.5]


def test_jax(k, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jnp = pytest.importorskip("jax.numpy")
    a = jnp.arange(3.0)
    assert jnp.from_dlpack(k.add(a, a)).tolist() == [0, 2, 4]
    with pytest.raises(ValueError, match="read-only"):
        k.add(1, a, a)
