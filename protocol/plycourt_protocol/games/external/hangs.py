"""Noticing that a call into a game file does not return.

Nothing is added to the call itself. Another thread looks at the caller's stack once a tick, and a
call that it finds there again and again has hung. The stack also gives the file's line.

The referee and the commands use `watched`, which runs their calls on a thread that can be left
behind, whether it spins or sleeps. An agent's process makes its calls directly, and has a
`CallTimer` of its own.
"""

import reprlib
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from types import FrameType
from typing import Any, TypeVar

from plycourt_protocol.common.errors import RulesError
from plycourt_protocol.common.text import printable

T = TypeVar("T")

MAX_CALL_SECONDS = 10.0
MAX_LOAD_SECONDS = 30.0
TICK_SECONDS = 0.1

GAME_NAME_VARIABLE = "__plycourt_game__"
"""A global of every game file, which holds its name and so marks its frames in a stack."""


class CallTimer:
    """Times the call into a game file that one thread is in.

    It counts ticks and reads no clock, so time for which the process was paused does not count.
    """

    def __init__(self) -> None:
        self.seconds = 0.0
        """How long the present call has lasted; 0 if there is none, or it has just begun."""
        self._caller: FrameType | None = None

    def tick(self, stack: list[FrameType]) -> None:
        """Take one look at the thread's stack. Raises `RulesError` if the call has hung."""
        in_the_file = [frame for frame in stack if GAME_NAME_VARIABLE in frame.f_globals]
        caller = _our_caller(in_the_file[-1]) if in_the_file else None
        if caller is None or caller is not self._caller:
            self._caller, self.seconds = caller, 0.0
            return
        self.seconds += TICK_SECONDS
        is_loading = in_the_file[-1].f_code.co_name == "<module>"
        limit = MAX_LOAD_SECONDS if is_loading else MAX_CALL_SECONDS
        if self.seconds >= limit:
            what = (
                "it has not loaded" if is_loading else f"{_call(in_the_file[-1])} has not returned"
            )
            name = printable(in_the_file[-1].f_globals[GAME_NAME_VARIABLE])
            place = f"{name}, line {_line(in_the_file)}"
            raise RulesError.of(name, f"{what} after {limit:g} s ({place})")


def stack_from(frame: FrameType | None) -> list[FrameType]:
    """The frame and its callers, the innermost first."""
    stack = []
    while frame is not None:
        stack.append(frame)
        frame = frame.f_back
    return stack


def watched(work: Callable[..., T], *arguments: Any) -> T:
    """What `work(*arguments)` returns. Raises `RulesError` if a call into a game file hangs.

    The limit is on each such call, so the work as a whole may take any time. Handing it to another
    thread takes some microseconds; calls of `watched` from within the work do not pay that again.
    """
    if isinstance(threading.current_thread(), _Worker):
        return work(*arguments)
    try:
        worker = _idle_workers.pop()
    except IndexError:
        worker = _Worker()
        worker.start()
    try:
        value, error = worker.perform(lambda: work(*arguments))
    except BaseException:  # a hang, or Ctrl-C
        worker.abandon()
        raise
    _idle_workers.append(worker)
    if error is not None:
        raise error
    result: T = value
    return result


class _Abandoned(BaseException):
    """Raised within a worker that nobody waits for any more."""


class _Worker(threading.Thread):
    """Does one job at a time. It is a daemon, so one that hangs does not keep the process alive."""

    def __init__(self) -> None:
        super().__init__(name="game file", daemon=True)
        self._jobs: SimpleQueue[Callable[[], Any] | None] = SimpleQueue()
        self._outcomes: SimpleQueue[tuple[Any, BaseException | None]] = SimpleQueue()

    def run(self) -> None:
        with suppress(_Abandoned):
            while (job := self._jobs.get()) is not None:
                try:
                    self._outcomes.put((job(), None))
                except BaseException as error:
                    self._outcomes.put((None, error))

    def perform(self, job: Callable[[], Any]) -> tuple[Any, BaseException | None]:
        """What the job returned, and what it raised. Raises `RulesError` if it hangs."""
        self._jobs.put(job)
        timer = CallTimer()
        while True:
            with suppress(Empty):
                return self._outcomes.get(timeout=TICK_SECONDS)
            timer.tick(stack_from(sys._current_frames().get(self.ident or 0)))

    def abandon(self) -> None:
        """End the thread at its next line of Python, or a busy loop would slow a server down."""
        import ctypes

        thread = ctypes.c_ulong(self.ident or 0)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, ctypes.py_object(_Abandoned))
        self._jobs.put(None)


_idle_workers: list[_Worker] = []


def _our_caller(frame: FrameType) -> FrameType | None:
    """The frame in this package that called the file.

    None if a bot has called one of the file's other functions, which may take as long as it likes.
    """
    for caller in stack_from(frame):
        if caller.f_globals.get("__package__") == __package__:
            return caller
    return None


def _line(in_the_file: list[FrameType]) -> int:
    """The line of the file that is running, in the innermost frame that has one.

    The methods that `dataclass` writes belong to the file, but to no line.
    """
    for frame in in_the_file:
        if frame.f_code.co_filename == frame.f_globals["__file__"]:
            return frame.f_lineno or frame.f_code.co_firstlineno
    return in_the_file[0].f_code.co_firstlineno


def _call(frame: FrameType) -> str:
    """The call that a frame is running, as text like `result((27, 2), 3)`."""
    code = frame.f_code
    arguments = (frame.f_locals.get(name) for name in code.co_varnames[: code.co_argcount])
    return printable(f"{code.co_name}({', '.join(map(_BuiltInRepr().repr, arguments))})")


class _BuiltInRepr(reprlib.Repr):
    """Shows a value without calling a `__repr__` of the file's, which may be what has hung."""

    def repr_instance(self, x: Any, level: int) -> str:
        if x is None or type(x) in (bool, float):
            return repr(x)
        if isinstance(x, tuple):
            return type(x).__name__ + self.repr_tuple(x, level)
        return f"{type(x).__name__}(...)"
