"""A fork of a process that has used the GPU cannot use it, so it hands its work to a fresh process."""

import functools
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any

from .errors import Error, GpuError


@functools.cache
def _helper() -> "subprocess.Popen[bytes]":
    """It ends when this process does, since its input is then closed."""
    command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


def call(function: Callable[..., Any], *arguments: object) -> Any:
    helper = _helper()
    assert helper.stdin and helper.stdout
    try:
        pickle.dump((function, arguments), helper.stdin)
        helper.stdin.flush()
        outcome = pickle.load(helper.stdout)
    except (BrokenPipeError, EOFError):
        _helper.cache_clear()
        raise GpuError(f"the process that was making the runs ended with code {helper.wait()}") from None
    if isinstance(outcome, Error):
        raise outcome
    return outcome


def serve() -> None:
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        function, arguments = pickle.load(sys.stdin.buffer)
        try:
            outcome = function(*arguments)
        except Error as error:
            outcome = error
        pickle.dump(outcome, sys.stdout.buffer)
        sys.stdout.buffer.flush()
