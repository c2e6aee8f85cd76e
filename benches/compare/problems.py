"""What is compared: three kernels, their sizes and their first states."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

State = NDArray[np.float32]

# Each program is asked for this many steps at a time, and the states are compared after the first such batch.
BATCH = 16

FEED = 0.0545
KILL = 0.062
# The nine directions of the lattice, as (x, y), and their weights.
DIRECTIONS = [(0, 0), (1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)]
WEIGHTS = [4 / 9] + 4 * [1 / 9] + 4 * [1 / 36]


class Kernel(Enum):
    GRAY_SCOTT = "gray_scott"
    LATTICE_BOLTZMANN = "lbm"
    ALL_PAIRS = "nbody"


@dataclass(frozen=True)
class Problem:
    kernel: Kernel
    size: int

    def __str__(self) -> str:
        titles = {
            Kernel.GRAY_SCOTT: f"Gray-Scott {self.size}²",
            Kernel.LATTICE_BOLTZMANN: f"Lattice Boltzmann {self.size}²",
            Kernel.ALL_PAIRS: f"All pairs, {self.size:,} bodies",
        }
        return titles[self.kernel]

    def first_state(self) -> State:
        """Random, so that a wrong neighbour anywhere shows."""
        random = np.random.default_rng(1)
        side = self.size
        if self.kernel is Kernel.GRAY_SCOTT:
            state = random.uniform([0.5, 0], [1, 0.4], (side, side, 2))
        elif self.kernel is Kernel.LATTICE_BOLTZMANN:
            state = random.uniform(0.9, 1.1, (9, side, side)) * np.reshape(WEIGHTS, (9, 1, 1))
        else:
            state = random.uniform([0, 0, 0, 0.5], [40, 40, 40, 1.5], (side, 4))
        return state.astype(np.float32)

    def batches_in_a_sample(self) -> int:
        """Enough for a sample to last some milliseconds in the fastest program."""
        if self.kernel is Kernel.ALL_PAIRS:
            return 1
        return 400 if self.size <= 256 else 40


@dataclass
class Result:
    microseconds: float
    """For one step."""
    state: State
    """After the first batch."""
    note: str = ""


def measure(
    problem: Problem, run_batch: Callable[[], object], read: Callable[[], State], wait: Callable[[], object]
) -> Result:
    """Times a peer as `passgraph bench` times a pipeline: by the median of nine samples, after one to warm up."""
    run_batch()
    state = read()
    batches = problem.batches_in_a_sample()
    samples = []
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(batches):
            run_batch()
        wait()
        samples.append(time.perf_counter() - start)
    return Result(1e6 * statistics.median(samples[1:]) / (batches * BATCH), state)
