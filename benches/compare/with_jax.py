"""The two grid kernels as JAX array code, with a batch of steps in one compiled call."""

import os

# Left alone, JAX takes most of the GPU's memory from the other programs.
os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
import numpy as np
from problems import BATCH, DIRECTIONS, FEED, KILL, WEIGHTS, Kernel, Problem, Result, measure


def gray_scott(dish: jax.Array, feed: float | jax.Array = FEED) -> jax.Array:
    sides = sum(jnp.roll(dish, shift, (0, 1)) for shift in DIRECTIONS[1:5])
    corners = sum(jnp.roll(dish, shift, (0, 1)) for shift in DIRECTIONS[5:])
    food = dish[..., 0]
    catalyst = dish[..., 1]
    eaten = food * catalyst * catalyst
    reaction = jnp.stack([feed * (1 - food) - eaten, eaten - (feed + KILL) * catalyst], axis=-1)
    return dish + jnp.array([1, 0.5]) * (0.2 * sides + 0.05 * corners - dish) + reaction


def lattice_boltzmann(planes: jax.Array) -> jax.Array:
    arriving = [jnp.roll(planes[k], (y, x), (0, 1)) for k, (x, y) in enumerate(DIRECTIONS)]
    density = sum(arriving)
    flow_x = sum(x * plane for (x, _), plane in zip(DIRECTIONS, arriving, strict=True)) / density
    flow_y = sum(y * plane for (_, y), plane in zip(DIRECTIONS, arriving, strict=True)) / density
    relaxed = []
    for (x, y), weight, plane in zip(DIRECTIONS, WEIGHTS, arriving, strict=True):
        along = 3 * (x * flow_x + y * flow_y)
        balance = weight * density * (1 + along + 0.5 * along * along - 1.5 * (flow_x * flow_x + flow_y * flow_y))
        relaxed.append(plane + 1.5 * (balance - plane))
    return jnp.stack(relaxed)


def run(problem: Problem) -> Result | None:
    """Array code for all pairs would hold every pair in memory, so that is left out."""
    if problem.kernel is Kernel.ALL_PAIRS:
        return None
    step = gray_scott if problem.kernel is Kernel.GRAY_SCOTT else lattice_boltzmann
    batch = jax.jit(lambda first: jax.lax.fori_loop(0, BATCH, lambda _, state: step(state), first))
    state = jnp.asarray(problem.first_state())

    def run_batch() -> None:
        nonlocal state
        state = batch(state)

    return measure(problem, run_batch, lambda: np.asarray(state), lambda: state.block_until_ready())
