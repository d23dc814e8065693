"""One file on its way in. It comes a chunk at a time, each asked for, and waits on the disk."""

from collections.abc import Callable
from tempfile import TemporaryFile
from typing import IO

from plycourt_protocol.common.errors import InputError, ProtocolError
from plycourt_protocol.common.units import format_size
from plycourt_protocol.wire.codec import FromClient
from plycourt_protocol.wire.messages.league import CHUNK_BYTES, Checked, Chunk, Received, Submit
from plycourt_server.network.connection import ClientConnection, Violation

MAX_UPLOAD_BYTES = 10**7
MAX_UNPACKED_BYTES = 3 * 10**7  # the zip file's own bytes included


class Upload:
    """One file that a student is sending. It is the `Peer` of the submitter's connection.

    It first awaits `submit`, then takes chunks until the file `has_arrived`, and then waits to be
    checked. `finish` ends it from any of these states.
    """

    def __init__(
        self,
        connection: ClientConnection,
        token: str,
        on_start: Callable[["Upload"], None],
        on_arrival: Callable[["Upload"], None],
    ) -> None:
        """`on_start` is called at `submit`, and `on_arrival` after the last chunk.

        Either may raise `InputError`, to refuse the file.
        """
        self._connection = connection
        self.token = token
        self._on_start = on_start
        self._on_arrival = on_arrival
        self._file: IO[bytes] | None = None
        self._size = 0
        self.name = ""
        """The file's name as its sender gave it, which must never be used as a path."""
        self.has_arrived = False

    def receive(self, message: FromClient) -> None:
        """Take the upload's next message. Raises `ProtocolError` if it is out of place."""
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
        """The whole content of the file, once it has arrived."""
        assert self._file is not None
        self._file.seek(0)
        return self._file.read()

    def finish(self, outcome: Checked) -> None:
        """Tell the sender the outcome, close the connection, and delete the file."""
        self._connection.send(outcome)
        self._connection.close()
        self._discard()

    def lost(self, connection: ClientConnection, violation: Violation | None) -> None:
        """Delete an unfinished file whose sender has gone. A whole one is checked all the same."""
        if not self.has_arrived:
            self._discard()

    def _begin(self, submit: Submit) -> None:
        if not 0 < submit.size <= MAX_UPLOAD_BYTES:
            too_large = f"it is larger than the limit of {format_size(MAX_UPLOAD_BYTES)}"
            raise InputError(too_large if submit.size else "the file is empty")
        self.name = submit.file
        self._size = submit.size
        self._on_start(self)
        self._file = TemporaryFile()  # noqa: SIM115
        self._connection.ask(Received(size=0))

    def _add(self, file: IO[bytes], data: bytes) -> None:
        # Each answer lifts the limit on rate by one frame, so small chunks would be a free flood.
        if len(data) != min(CHUNK_BYTES, self._size - file.tell()):
            raise ProtocolError(f"a chunk must hold {CHUNK_BYTES:,} bytes, or all that are left")
        file.write(data)
        self._connection.ask(Received(size=file.tell()))
        if file.tell() == self._size:
            self._on_arrival(self)
            self.has_arrived = True

    def _discard(self) -> None:
        if self._file is not None:
            self._file.close()
