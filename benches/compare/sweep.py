#!/usr/bin/env python3
"""Times a sweep of small Gray-Scott runs over their feed rate, in passgraph and, if it is installed, in batched JAX.

passgraph's time is that of its whole process. JAX's is given with its compilation, and without.
"""

import argparse
import importlib.util
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from problems import BATCH, State

RUNS = 1000
SIDE = 64
STEPS = 1024
FEEDS = np.linspace(0.03, 0.06, RUNS).round(6)
# The mean catalyst of a run may differ by this much between the two programs.
TOLERANCE = 1e-3


def report(what: str, seconds: float) -> None:
    print(f"| {what} | {1e3 * seconds / RUNS:.3f} | {RUNS / seconds:,.0f} |", flush=True)


def run_passgraph(command: str) -> State:
    with tempfile.TemporaryDirectory() as folder:
        out = Path(folder, "rows.csv")
        arguments = ["sweep", str(Path(__file__).with_name("sweep.ron")), f"--out={out}", f"--ticks={STEPS // BATCH}"]
        arguments += [f"--vary=feed={','.join(map(str, FEEDS))}", "--measure=catalyst"]
        start = time.perf_counter()
        subprocess.check_output([command, *arguments])
        report("passgraph", time.perf_counter() - start)
        rows = np.genfromtxt(out, delimiter=",", names=True, usecols=("feed", "catalyst"))
        return np.sort(rows, order="feed")["catalyst"]


def run_jax() -> State:
    import with_jax
    from with_jax import jax

    first = np.tile(np.float32([1, 0]), (SIDE, SIDE, 1))
    first[:8, :8] = 0.5

    def one_run(feed: jax.Array) -> jax.Array:
        return jax.lax.fori_loop(0, STEPS, lambda _, dish: with_jax.gray_scott(dish, feed), first)[..., 1].mean()

    all_runs = jax.jit(jax.vmap(one_run))
    feeds = jax.numpy.asarray(FEEDS).block_until_ready()
    for what in ["JAX, with its compilation", "JAX, compiled"]:
        start = time.perf_counter()
        means = np.asarray(all_runs(feeds))
        report(what, time.perf_counter() - start)
    return means


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passgraph", nargs="?", default="passgraph", help="the passgraph command")
    print("| Program | Milliseconds a run | Runs a second |\n|---|---|---|")
    ours = run_passgraph(parser.parse_args().passgraph)
    if not importlib.util.find_spec("jax"):
        print("JAX is left out, since it is not installed.", file=sys.stderr)
        return 0
    difference = float(np.abs(ours - run_jax()).max())
    print(f"The measures range from {ours.min():.3f} to {ours.max():.3f}, and differ by at most {difference:.0e}.")
    return 0 if difference <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
