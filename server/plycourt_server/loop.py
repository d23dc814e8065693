"""Entering trio from ordinary code."""

from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

import trio

from plycourt_protocol.errors import PlycourtError

T = TypeVar("T")


def run_loop(main: Callable[[], Awaitable[T]]) -> T:
    """`trio.run`, with Ctrl-C and our own errors raised bare instead of in nested groups."""
    try:
        return trio.run(main, restrict_keyboard_interrupt_to_checkpoints=True)
    except BaseExceptionGroup as group:
        errors = list(_leaves(group))
        if all(isinstance(error, KeyboardInterrupt | PlycourtError | OSError) for error in errors):
            raise errors[0] from None
        raise


def _leaves(error: BaseException) -> Iterator[BaseException]:
    if isinstance(error, BaseExceptionGroup):
        for inner in error.exceptions:
            yield from _leaves(inner)
    else:
        yield error
