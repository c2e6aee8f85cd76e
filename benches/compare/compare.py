#!/usr/bin/env python3
"""Times three plain kernels in passgraph, and in whichever of CuPy, Taichi and JAX are installed.

It prints a table of microseconds a step, and fails if a peer's state differs from passgraph's by more than rounding.
"""

import argparse
import importlib
import importlib.util
import sys
from types import ModuleType

import numpy as np
import with_passgraph
from problems import Kernel, Problem, State

PROBLEMS = [
    Problem(Kernel.GRAY_SCOTT, 128),
    Problem(Kernel.GRAY_SCOTT, 1024),
    Problem(Kernel.GRAY_SCOTT, 4096),
    Problem(Kernel.LATTICE_BOLTZMANN, 256),
    Problem(Kernel.LATTICE_BOLTZMANN, 2048),
    Problem(Kernel.ALL_PAIRS, 65536),
]
# The package that each peer needs.
PACKAGES = {"CUDA": "cupy", "Taichi": "taichi", "JAX": "jax"}
# Two states may differ by this share of the largest change that the steps made.
TOLERANCE = 2e-3


def installed_peers() -> dict[str, ModuleType]:
    peers = {}
    for name, package in PACKAGES.items():
        if importlib.util.find_spec(package):
            peers[name] = importlib.import_module(f"with_{name.lower()}")
        else:
            print(f"{name} is left out, since {package} is not installed.", file=sys.stderr)
    return peers


def disagreement(first: State, ours: State, theirs: State) -> float:
    return float(np.abs(ours - theirs).max() / np.abs(ours - first).max())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("passgraph", nargs="?", default="passgraph", help="the passgraph command")
    command = parser.parse_args().passgraph
    peers = installed_peers()
    print("| Work | passgraph | " + "".join(f"{name} | " for name in peers) + "÷ the fastest peer | States differ by |")
    print("|---" * (len(peers) + 4) + "|")
    all_agree = True
    for problem in PROBLEMS:
        ours = with_passgraph.run(problem, command)
        results = [peer.run(problem) for peer in peers.values()]
        theirs = [result for result in results if result]
        first = problem.first_state()
        differences = [disagreement(first, ours.state, result.state) for result in theirs]
        all_agree = all_agree and all(difference <= TOLERANCE for difference in differences)

        cells = [str(problem), f"{ours.microseconds:.2f} {ours.note}".strip()]
        cells += [f"{result.microseconds:.2f}" if result else "" for result in results]
        if theirs:
            cells.append(f"{ours.microseconds / min(result.microseconds for result in theirs):.2f}")
            cells.append(f"{max(differences):.0e}")
        print("| " + " | ".join(cells) + " |", flush=True)
    if not all_agree:
        print(f"Some states differ by more than {TOLERANCE}.", file=sys.stderr)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
