"""SIGTERM and SIGHUP, made to act as Ctrl-C does, so that they too end a run in good order."""

import signal
from typing import NoReturn

_STOPS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


def treat_stops_as_ctrl_c() -> None:
    for number in _STOPS:
        if signal.getsignal(number) == signal.SIG_DFL:  # under nohup, SIGHUP stays ignored
            signal.signal(number, interrupt)


def treated_stops() -> list[signal.Signals]:
    return [number for number in _STOPS if signal.getsignal(number) is interrupt]


def interrupt(*_: object) -> NoReturn:
    """They often come twice, and the second must not cut short the saving that the first began."""
    for number in treated_stops():
        signal.signal(number, lambda *_: None)
    raise KeyboardInterrupt
