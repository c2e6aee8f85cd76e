"""The three kernels in Taichi, on its CUDA back end. A field's shape is a constant there."""

import taichi as ti
from problems import BATCH, DIRECTIONS, FEED, KILL, WEIGHTS, Kernel, Problem, Result, measure


@ti.kernel
def gray_scott(old: ti.template(), new: ti.template()):
    n = ti.static(old.shape[0])
    for y, x in old:
        spread = ti.Vector([0.0, 0.0])
        for dy, dx in ti.static(ti.ndrange((-1, 2), (-1, 2))):
            spread += ti.static([-1, 0.2, 0.05][dx * dx + dy * dy]) * old[(y + dy) % n, (x + dx) % n]
        here = old[y, x]
        eaten = here.x * here.y * here.y
        reaction = ti.Vector([FEED * (1 - here.x) - eaten, eaten - (FEED + KILL) * here.y])
        new[y, x] = here + ti.Vector([1, 0.5]) * spread + reaction


@ti.kernel
def lattice_boltzmann(old: ti.template(), new: ti.template()):
    n = ti.static(old.shape[1])
    for y, x in ti.ndrange(n, n):
        arriving = ti.Vector.zero(ti.f32, 9)
        flow = ti.Vector([0.0, 0.0])
        for k in ti.static(range(9)):
            arriving[k] = old[k, (y - DIRECTIONS[k][1]) % n, (x - DIRECTIONS[k][0]) % n]
            flow += arriving[k] * ti.Vector(DIRECTIONS[k])
        density = arriving.sum()
        flow /= density
        for k in ti.static(range(9)):
            along = 3 * flow.dot(ti.Vector(DIRECTIONS[k]))
            balance = WEIGHTS[k] * density * (1 + along + 0.5 * along * along - 1.5 * flow.norm_sqr())
            new[k, y, x] = arriving[k] + 1.5 * (balance - arriving[k])


@ti.kernel
def all_pairs(old: ti.template(), new: ti.template()):
    for index in old:
        own = old[index]
        pull = ti.Vector([0.0, 0.0, 0.0])
        for j in range(old.shape[0]):
            other = old[j]
            apart = other.xyz - own.xyz
            nearness = ti.rsqrt(apart.norm_sqr() + 0.01)
            pull += apart * (other.w * nearness * nearness * nearness)
        new[index] = own + 1e-5 * ti.Vector([pull.x, pull.y, pull.z, 0])


KERNELS = {Kernel.GRAY_SCOTT: gray_scott, Kernel.LATTICE_BOLTZMANN: lattice_boltzmann, Kernel.ALL_PAIRS: all_pairs}


def run(problem: Problem) -> Result:
    ti.init(arch=ti.cuda, enable_fallback=False, offline_cache=False, log_level=ti.ERROR)
    first = problem.first_state()
    if problem.kernel is Kernel.LATTICE_BOLTZMANN:
        sides = [ti.field(ti.f32, first.shape) for _ in range(2)]
    else:
        sides = [ti.Vector.field(first.shape[-1], ti.f32, first.shape[:-1]) for _ in range(2)]
    sides[0].from_numpy(first)

    def run_batch() -> None:
        for step in range(BATCH):
            KERNELS[problem.kernel](sides[step % 2], sides[1 - step % 2])

    return measure(problem, run_batch, sides[0].to_numpy, ti.sync)
