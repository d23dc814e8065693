"""The large arrays in which the engine, MCTS and the solver remember things."""

from dataclasses import fields, replace
from typing import Any, TypeAlias

from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.units import format_size

Numbers: TypeAlias = Any
"""A numpy array in compiled code, and a memoryview of one in the interpreter."""

MIN_ARRAY_BYTES = 10**4  # in bytes; a tree of this size holds the children of any root
MAX_ARRAY_BYTES = 32 * 10**9  # beyond this, an index would not fit in 31 bits


def zeros(length: int, kind: str = "int64") -> Numbers:
    """Make a numpy array of zeros, or raise `InputError` if there is no memory for it."""
    import numpy as np

    try:
        return np.zeros(length, kind)
    except MemoryError:
        size = format_size(length * np.dtype(kind).itemsize)
        raise InputError(f"there is no room for another {size}; choose a smaller size") from None


def for_interpreter(holder: Any) -> Any:
    """Copy a dataclass, with memoryviews in place of its arrays.

    Their items are Python's own numbers, which the interpreter handles much faster than numpy's.
    """
    values = {field.name: getattr(holder, field.name) for field in fields(holder)}
    return replace(holder, **{k: v.data for k, v in values.items() if hasattr(v, "dtype")})
