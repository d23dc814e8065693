"""Other bodies for Python functions, used in compiled code alone. Every module here is loaded.

A body is a plain function, which is compiled like any other, or a numba intrinsic.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Any, TypeVar

Body = TypeVar("Body")

STAND_INS: dict[Callable[..., Any], Any] = {}


def stands_in_for(function: Callable[..., Any]) -> Callable[[Body], Body]:
    def register(body: Body) -> Body:
        STAND_INS[function] = body
        return body

    return register


def load_stand_ins() -> None:
    for found in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{found.name}")
