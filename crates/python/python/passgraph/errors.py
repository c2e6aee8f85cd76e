"""What passgraph raises and warns of. Each message is the one that the command line prints."""

from typing import Any


class Error(Exception):
    """Any failure in passgraph."""

    def __init__(self, message: str, details: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        vars(self).update(details or {})


class PipelineError(Error):
    """Mistakes in a pipeline's files or starting values, or things that the adapter cannot do for it."""

    diagnostics: list[dict[str, Any]]
    """Each has `severity`, `message`, `help` and `spans`, as in `passgraph check --json`."""


class InputError(Error, ValueError):
    """A wrong argument: an unknown name, a value out of range, an array of the wrong shape."""


class CheckError(Error):
    """One of the pipeline's `checks` failed. The simulation is left just after that tick."""

    name: str
    ticks: int
    values: list[list[Any]]
    """The name and the value of everything that the check reads."""


class ShaderError(Error):
    """With `debug=True`, a shader went wrong. The simulation is left just before that pass."""

    finding: dict[str, Any]
    """As in `passgraph run --debug --json`."""


class GpuError(Error):
    """There is no usable GPU, or it was lost. A new `Simulation` gets a new device."""


class PassgraphWarning(UserWarning):
    """Something doubtful in a pipeline's files, or state that a change could not carry over."""
