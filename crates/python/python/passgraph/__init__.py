"""GPU simulations as files, with NumPy arrays in and out.

>>> sim = Simulation("life", set={"size": 64})
>>> sim.step(100)
>>> sim["cells"].shape
(64, 64)
"""

import os
import sys
from importlib.metadata import version

from .errors import CheckError, Error, GpuError, InputError, PassgraphWarning, PipelineError, ShaderError
from .simulation import Row, Simulation
from .snapshot import Snapshot
from .sweeps import sweep

__version__ = version("passgraph")
__all__ = [
    "CheckError",
    "Error",
    "GpuError",
    "InputError",
    "PassgraphWarning",
    "PipelineError",
    "Row",
    "ShaderError",
    "Simulation",
    "Snapshot",
    "sweep",
]

if sys.platform == "linux":
    # Mesa looks for Wayland even when headless, and without this variable prints "error:" lines that mean nothing.
    os.environ.setdefault("XDG_RUNTIME_DIR", "/nonexistent")
