"""Threads that share streams and arrays, but not elements, and their choices of device."""

import asyncio
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import brook

ROUNDS = 60


@pytest.fixture(autouse=True)
def _switch_often():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    yield
    sys.setswitchinterval(before)


def repeat_side_by_side(*steps):
    with ThreadPoolExecutor(len(steps)) as pool:
        list(pool.map(lambda step: [step(i) for i in range(ROUNDS)], steps))


def test_a_stream_may_be_taken_as_vectors_and_as_scalars(k):
    s = brook.Stream.zeros((600, 3))
    a, b = s[:300], s[300:]
    repeat_side_by_side(lambda _: k.shift3((1, 1, 1), a, a), lambda _: k.saxpy(1, 1, b, b))
    assert (s.numpy() == ROUNDS).all()


def test_components_may_be_written_apart(k):
    s = brook.Stream.zeros((ROUNDS, 3), np.int32)
    repeat_side_by_side(
        lambda i: s.__setitem__(np.s_[:, 0], s[:, 0].numpy() + 1),
        lambda i: s.__setitem__((i, 1), ROUNDS),
        lambda i: k.bump(1, s[:, 2]),
    )
    assert (s.numpy() == ROUNDS).all()


@pytest.mark.parametrize("step", [1, 2])
def test_domains_of_one_array(k, step):
    values = np.zeros(1000 * step, np.int32)[::step]
    bodies = np.ones(1000 * step, k.Body)[::step]

    def advance(box):
        return lambda _: (k.bump.domain(box)(1, values), k.fall.domain(box)(bodies, bodies))

    repeat_side_by_side(advance(np.s_[:500]), advance(np.s_[500:]))
    assert (values == ROUNDS).all()
    assert (bodies["position"][:, 1] == 1 - ROUNDS).all()


@pytest.mark.parametrize(
    "bins",
    [
        lambda: np.zeros(2, np.uint32),
        lambda: np.zeros(4, np.uint32)[::2],
        lambda: np.zeros(9, np.uint8)[1:].view(np.uint32),
    ],
    ids=["contiguous", "strided", "unaligned"],
)
def test_atomics_on_one_array(k, bins):
    counts = bins()
    repeat_side_by_side(*[lambda _: k.histogram([0, 1, 1], counts[:])] * 2)
    assert counts.tolist() == [2 * ROUNDS, 4 * ROUNDS]


def test_the_choice_of_device_belongs_to_its_thread_or_task():
    default, check = brook.current_device(), brook.devices("check")[0]
    with brook.use_device(check), ThreadPoolExecutor(1) as pool:
        assert pool.submit(brook.current_device).result() == default

    async def choose(device):
        with brook.use_device(device):
            await asyncio.sleep(0)
            return brook.current_device()

    async def both():
        return await asyncio.gather(choose(check), choose(default))

    assert asyncio.run(both()) == [check, default]
    assert brook.current_device() == default
