"""The large arrays in which `engine` and `mcts` remember things: their sizes and their making."""

from dataclasses import fields, replace
from typing import Any, TypeAlias

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import format_size

Numbers: TypeAlias = Any
"""A numpy array in compiled code, and a memoryview of one in the interpreter."""

SMALLEST = 10**4  # holds the children of any root
LARGEST = 32 * 10**9  # beyond it, places would not fit 31 bits


def zeros(length: int, kind: str = "int64") -> Numbers:
    import numpy as np

    try:
        return np.zeros(length, kind)
    except MemoryError:
        size = format_size(length * np.dtype(kind).itemsize)
        raise InputError(f"there is no room for another {size}; choose a smaller size") from None


def for_interpreter(holder: Any) -> Any:
    """The dataclass with its arrays as memoryviews, whose items are Python's own fast numbers."""
    values = {field.name: getattr(holder, field.name) for field in fields(holder)}
    return replace(holder, **{k: v.data for k, v in values.items() if hasattr(v, "dtype")})
