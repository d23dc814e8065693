"""What code that may be compiled shares with the compiler. It loads no library."""

from collections.abc import Callable
from typing import Any, TypeVar

Body = TypeVar("Body")

STAND_INS: dict[Callable[..., Any], Any] = {}

BEFORE_COMPILING: list[Callable[[], None]] = []
"""Called when the cache lacks a function: compiling takes much time and memory."""


class CannotCompile(Exception):
    """The message says why in one line, to follow "runs interpreted, because"."""


def stands_in_for(function: Callable[..., Any]) -> Callable[[Body], Body]:
    """Give `function` another body in compiled code: a plain function, or a numba intrinsic."""

    def register(body: Body) -> Body:
        STAND_INS[function] = body
        return body

    return register
