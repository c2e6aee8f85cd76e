"""`kernels.cu`, compiled by CuPy. A batch is replayed as a CUDA graph, so that Python's launches cost nothing."""

from pathlib import Path

import cupy
import numpy as np
from problems import BATCH, FEED, KILL, Kernel, Problem, Result, measure


def run(problem: Problem) -> Result:
    options = ("--use_fast_math", f"-DFEED={FEED}f", f"-DKILL={KILL}f")
    kernel = cupy.RawKernel(Path(__file__).with_name("kernels.cu").read_text(), problem.kernel.value, options=options)
    kernel.compile()
    block = (128,) if problem.kernel is Kernel.ALL_PAIRS else (32, 8)
    grid = tuple(-(-problem.size // threads) for threads in block)
    with cupy.cuda.Stream(non_blocking=True) as stream:
        sides = [cupy.asarray(problem.first_state()) for _ in range(2)]
        stream.synchronize()
        stream.begin_capture()
        for step in range(BATCH):
            kernel(grid, block, (sides[step % 2], sides[1 - step % 2], np.uint32(problem.size)))
        return measure(problem, stream.end_capture().launch, sides[0].get, stream.synchronize)
