"""Times programs of many steps in turns. A step returns its arrays for the next, of which the first is the result."""

import statistics
import time

import numpy as np

import brook

ROUNDS, ROUND_SECONDS = 5, 0.05
random = np.random.default_rng(0)


def noise(*shape):
    return random.random(shape, np.float32)


class Run:
    def __init__(self, step, state):
        self.step, self.state = step, state

    def seconds_each(self, steps):
        time.sleep(0.02)  # The other side's threads stop spinning.
        start = time.perf_counter()
        for _ in range(steps):
            self.state = self.step(*self.state)
        if isinstance(self.state[0], brook.Stream):
            self.state[0].finish()
        return (time.perf_counter() - start) / steps


def speed_of(ours, theirs):
    """Checks the first steps, warms both up, and takes the best of some rounds."""
    for run in ours, theirs:
        run.seconds_each(4)
    np.testing.assert_allclose(ours.state[0], theirs.state[0], rtol=1e-3, atol=2e-3)
    steps = max(int(ROUND_SECONDS / theirs.seconds_each(4)), 12)
    rounds = [(ours.seconds_each(steps), theirs.seconds_each(steps)) for _ in range(ROUNDS + 2)]
    return min(each[1] for each in rounds) / min(each[0] for each in rounds)


def beside_numba(programs, peers):
    """`programs` has by name a step, what makes its arrays, and three sizes. `peers` may lay those arrays out anew."""
    print("| Speed beside Numba | Small | Medium | Large |\n|---|--:|--:|--:|")
    speeds = []
    for name, (step, make, sizes) in programs.items():
        for state in map(make, sizes):
            theirs = Run(getattr(peers, name), getattr(peers, f"{name}_layout", lambda *same: same)(*state))
            speeds.append(speed_of(Run(step, [*map(brook.Stream, state)]), theirs))
        print(f"| {name} | {' | '.join(f'{speed:.2f}' for speed in speeds[-len(sizes) :])} |", flush=True)
    print(f"\nGeometric mean {statistics.geometric_mean(speeds):.2f}, least {min(speeds):.2f}.\n")
