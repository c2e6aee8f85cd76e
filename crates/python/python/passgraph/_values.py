"""Uniforms' values and counts, on their way to and from the native module."""

import json
import operator
from collections.abc import Mapping
from typing import Any

import numpy as np

from .errors import InputError


def encode(values: Mapping[str, object]) -> str:
    """A JSON list of names, each with its value."""
    return json.dumps([[name, _plain(name, value)] for name, value in values.items()])


def _plain(name: str, value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_plain(name, item) for item in value]
    if isinstance(value, int | str) or (isinstance(value, float) and np.isfinite(value)):
        return value
    raise InputError(f"cannot set `{name}` to {value!r}: a value is a finite number, a bool, a string or a sequence")


def decode(text: str) -> Any:
    """Whole numbers become `int`s, so that a size can be used as one."""
    return json.loads(
        text, parse_float=lambda digits: int(number) if (number := float(digits)).is_integer() else number
    )


def count(name: str, value: float, bits: int = 64) -> int:
    """A whole number that is not negative. It may be written as `1e4`."""
    whole = int(value) if isinstance(value, float) and value.is_integer() else value
    try:
        whole = operator.index(whole)  # type: ignore[arg-type]
    except TypeError:
        whole = -1
    if not 0 <= whole < 2**bits:
        raise InputError(f"`{name}` is {value!r}, but must be a whole number from 0 to {2**bits - 1}")
    return whole
