"""NumPy's types, as `crates/python/src/arrays.rs` describes them."""

from typing import Any

import numpy as np


def to_dtype(description: Any) -> np.dtype[Any]:
    if isinstance(description, str):
        return np.dtype(description)
    return np.dtype([(name, to_dtype(element), tuple(shape)) for name, element, shape in description])


def describe(dtype: np.dtype[Any]) -> Any:
    """The type as it goes to the GPU: little-endian, with no padding, and with bytes for bools."""
    if dtype.names is None:
        return "|u1" if dtype.kind == "b" else dtype.newbyteorder("<").str
    return [[name, describe(dtype[name].base), dtype[name].shape] for name in dtype.names]
