"""Making SIGTERM and SIGHUP act as Ctrl-C does, so that they too end a run in good order.

Every command loads this module, so it is kept apart from `loop`, which imports trio.
"""

import signal
from typing import NoReturn

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def treat_stops_as_ctrl_c() -> None:
    """Have SIGTERM and SIGHUP raise `KeyboardInterrupt`, unless they are handled or ignored."""
    for number in _STOPS:
        if signal.getsignal(number) == signal.SIG_DFL:  # under nohup, SIGHUP stays ignored
            signal.signal(number, interrupt)


def treated_stops() -> list[signal.Signals]:
    """The signals that currently act as Ctrl-C."""
    return [number for number in _STOPS if signal.getsignal(number) is interrupt]


def interrupt(*_: object) -> NoReturn:
    """Raise `KeyboardInterrupt`, and ignore SIGTERM and SIGHUP from now on.

    These signals often come twice, and the second must not cut short the saving that the first
    began.
    """
    for number in treated_stops():
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt
