"""Sweeps the Ising model over temperature, and plots it against Onsager's exact solution for an endless lattice.

pip install matplotlib
python examples/ising.py ising.png
"""

import argparse

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import passgraph
from numpy.typing import NDArray

CRITICAL_TEMPERATURE = 2 / np.log(1 + np.sqrt(2))


def exact_magnetisation(temperature: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.maximum(1 - np.sinh(2 / temperature) ** -4, 0) ** (1 / 8)


def exact_energy(temperature: NDArray[np.float64]) -> NDArray[np.float64]:
    coupling = 2 / temperature
    modulus = 2 * np.sinh(coupling) / np.cosh(coupling) ** 2
    # The complete elliptic integral of the first kind, over π/2, by the midpoint rule.
    angles = (np.arange(2000) + 0.5) * np.pi / 4000
    integral = np.mean(1 / np.sqrt(1 - np.outer(modulus, np.sin(angles)) ** 2), axis=1)
    return -(1 + (2 * np.tanh(coupling) ** 2 - 1) * integral) / np.tanh(coupling)


def measure(size: int, ticks: int) -> pd.DataFrame:
    """A lattice that starts at random can freeze into stripes, so this one starts aligned."""
    return passgraph.sweep(
        "ising",
        set={"size": size, "start": "Aligned"},
        vary={"T": np.linspace(1.5, 3.2, 18)},
        seeds=2,
        ticks=ticks,
        measure=["abs(m)", "energy"],
        average_from=ticks // 2,
    )


def plot(table: pd.DataFrame, size: int, file: str) -> None:
    temperatures = np.linspace(table["T"].min(), table["T"].max(), 1000)
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.4), layout="constrained")
    curves = [("abs(m)", "Magnetisation", exact_magnetisation), ("energy", "Energy of a spin", exact_energy)]
    for panel, (column, title, exact) in zip(panels, curves, strict=True):
        panel.plot(temperatures, exact(temperatures), color="0.3", label="Onsager")
        panel.plot(table["T"], table[column], "o", alpha=0.7, label=f"passgraph, {size} × {size}")
        panel.axvline(CRITICAL_TEMPERATURE, color="0.7", linestyle=":")
        panel.set(xlabel="Temperature", title=title)
    panels[0].legend()
    figure.savefig(file)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", help="the picture to write")
    parser.add_argument("--size", type=int, default=64, help="spins along each side")
    parser.add_argument("--ticks", type=int, default=400, help="of each run, half of which are averaged")
    arguments = parser.parse_args()
    plot(measure(arguments.size, arguments.ticks), arguments.size, arguments.file)


if __name__ == "__main__":
    main()
