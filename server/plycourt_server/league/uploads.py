"""One file on its way in. It comes a chunk at a time, each asked for, and waits on the disk."""

from collections.abc import Callable
from tempfile import TemporaryFile
from typing import IO

from plycourt_protocol.common.errors import InputError, ProtocolError
from plycourt_protocol.common.units import format_size
from plycourt_protocol.wire.codec import FromClient
from plycourt_protocol.wire.messages.league import CHUNK_BYTES, Checked, Chunk, Received, Submit
from plycourt_server.network.connection import ClientConnection, Violation

LARGEST_UPLOAD = 10**7


class Upload:
    """The peer of a submitter's connection, which carries one file."""

    def __init__(
        self,
        link: ClientConnection,
        token: str,
        on_start: Callable[["Upload"], None],
        on_arrival: Callable[["Upload"], None],
    ) -> None:
        """Both may raise `InputError`, to refuse it."""
        self._link, self.token, self._on_start, self._on_arrival = link, token, on_start, on_arrival
        self._file: IO[bytes] | None = None
        self._size = 0
        self.name = ""
        """As its sender gives it, so never a path."""
        self.has_arrived = False

    def receive(self, message: FromClient) -> None:
        try:
            if isinstance(message, Submit) and self._file is None:
                self._begin(message)
            elif isinstance(message, Chunk) and self._file and not self.has_arrived:
                self._add(self._file, message.data)
            else:
                raise ProtocolError(f"{message.type} is not allowed now")
        except InputError as error:
            self.finish(Checked(accepted=False, message=str(error)))
        except OSError as error:
            self.finish(
                Checked(accepted=False, message=f"the server cannot store it: {error.strerror}")
            )

    def read(self) -> bytes:
        assert self._file is not None
        self._file.seek(0)
        return self._file.read()

    def finish(self, outcome: Checked) -> None:
        self._link.send(outcome)
        self._link.close()
        self._discard()

    def lost(self, link: ClientConnection, violation: Violation | None) -> None:
        """One that has arrived is checked all the same."""
        if not self.has_arrived:
            self._discard()

    def _begin(self, submit: Submit) -> None:
        if not 0 < submit.size <= LARGEST_UPLOAD:
            too_large = f"it is larger than the limit of {format_size(LARGEST_UPLOAD)}"
            raise InputError(too_large if submit.size else "the file is empty")
        self.name, self._size = submit.file, submit.size
        self._on_start(self)
        self._file = TemporaryFile()  # noqa: SIM115
        self._link.ask(Received(size=0))

    def _add(self, file: IO[bytes], data: bytes) -> None:
        # Each answer lifts the limit on rate by one frame, so small chunks would be a free flood.
        if len(data) != min(CHUNK_BYTES, self._size - file.tell()):
            raise ProtocolError(f"a chunk must hold {CHUNK_BYTES:,} bytes, or all that are left")
        file.write(data)
        self._link.ask(Received(size=file.tell()))
        if file.tell() == self._size:
            self._on_arrival(self)
            self.has_arrived = True

    def _discard(self) -> None:
        if self._file is not None:
            self._file.close()
