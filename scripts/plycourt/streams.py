"""Making the standard streams safe to use when they are closed, or when their reader leaves.

A tournament must go on and be saved even if its terminal hangs up, or its output goes to `head`.
"""

import errno
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from typing import Any

# From a pipe, from a terminal that has hung up, and from a pipe on Windows.
_READER_GONE = (errno.EPIPE, errno.EIO, errno.EINVAL)


class _Tolerant:
    """Wraps a stream, and discards what is written once its reader has gone.

    Any other failure, such as a full disk, is still raised.
    """

    def __init__(self, stream: Any) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._stream, name)
        return _Tolerant(value) if name == "buffer" else value

    def write(self, data: Any) -> int:
        with self._unless_gone():
            self._stream.write(data)
        return len(data)

    def writelines(self, pieces: Iterable[Any]) -> None:
        for piece in pieces:
            self.write(piece)

    def flush(self) -> None:
        with self._unless_gone():
            self._stream.flush()

    @contextmanager
    def _unless_gone(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if error.errno not in _READER_GONE:
                raise
            silence(self._stream)


def silence(stream: Any) -> None:
    """Point a broken stream at the null device, so that Python's last flush of it cannot fail."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def prepare_streams() -> None:
    """Open any standard stream that is closed, write UTF-8, and let stderr lose its reader."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # in this order, each gets its own descriptor back
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Into a file or a pipe, Windows would write a code page that cannot draw a board.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    sys.stderr = _Tolerant(sys.stderr)


@contextmanager
def optional_stdout() -> Iterator[None]:
    """Within the block, go on working if the reader of standard output leaves, as `head` does.

    This is for a command whose real product is a file.
    """
    with redirect_stdout(_Tolerant(sys.stdout)):
        yield
        sys.stdout.flush()
