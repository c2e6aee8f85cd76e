"""The pipelines in this folder, run by the passgraph command."""

import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from problems import BATCH, Kernel, Problem, Result

RESOURCES = {Kernel.GRAY_SCOTT: "dish", Kernel.LATTICE_BOLTZMANN: "f", Kernel.ALL_PAIRS: "bodies"}
# A Compute pass sets its own workgroup size, so the best of these is taken.
WORKGROUPS = [(8, 8), (32, 4), (32, 8), (128, 1), (256, 1), (256, 2)]


def run(problem: Problem, command: str) -> Result:
    if problem.kernel is Kernel.GRAY_SCOTT:
        return run_with(problem, command, {"size": problem.size}, steps_per_tick=BATCH)
    results = []
    for across, down in WORKGROUPS:
        result = run_with(problem, command, {"n": problem.size, "across": across, "down": down}, steps_per_tick=1)
        result.note = f"{across}×{down}"
        results.append(result)
    return min(results, key=lambda result: result.microseconds)


def run_with(problem: Problem, command: str, uniforms: dict[str, int], steps_per_tick: int) -> Result:
    resource = RESOURCES[problem.kernel]
    ticks_per_batch = BATCH // steps_per_tick
    sample = problem.batches_in_a_sample() * ticks_per_batch
    with tempfile.TemporaryDirectory() as folder:
        first = Path(folder, "first.npy")
        last = Path(folder, "last.npy")
        np.save(first, problem.first_state())
        target = [str(Path(__file__).with_name(f"{problem.kernel.value}.ron")), f"--file={resource}={first}"]
        target += [f"--set={name}={value}" for name, value in uniforms.items()]
        subprocess.check_output(
            [command, "run", *target, "--headless", f"--ticks={ticks_per_batch}", f"--dump={resource}={last}"]
        )
        figures = subprocess.check_output(
            [command, "bench", *target, "--json", f"--warmup={sample}", f"--ticks={9 * sample}"]
        )
        return Result(1e3 * json.loads(figures)["ms_per_tick"] / steps_per_tick, np.load(last))
