"""Pausing, waking and ending a sandbox, through a socket to its first process.

init.py is the other end, and lists the messages.
"""

import os
import signal
import socket
import struct
from collections.abc import Collection
from contextlib import ExitStack, suppress

import trio

from plycourt_server import system

MAX_MESSAGE_BYTES = 16
ONE_THREAD_LINKS = 3  # /proc/PID/task has a link for each thread, and the two of any folder


class ControlSocket:
    """The referee's end of the socket to a sandbox's first process.

    Two greetings come first. After them the referee sends orders, and `unfinished_orders` counts
    those that have not been answered. It is 0 once the sandbox has ended.
    """

    def __init__(self, sock: socket.socket) -> None:
        self.socket = sock
        sock.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, 1)
        sock.setblocking(False)
        self.unfinished_orders = 0
        self._status = -signal.SIGKILL  # stands if the first process is killed before it reports

    async def greeting(self) -> tuple[int, tuple[int, ...]] | None:
        """Wait for a greeting, and return its sender's process id and any descriptors with it.

        The kernel translates the id to what it is outside the sandbox. Returns None if what came
        was no whole greeting.
        """
        await trio.lowlevel.wait_readable(self.socket)
        greeting, extras, _, _ = self.socket.recvmsg(
            MAX_MESSAGE_BYTES, 256, socket.MSG_CMSG_CLOEXEC
        )
        given = {kind: struct.unpack(f"{len(data) // 4}i", data) for _, kind, data in extras}
        files = given.get(socket.SCM_RIGHTS, ())
        is_whole = (greeting, len(files)) in ((b"init", 0), (b"bot", 2))
        return (given[socket.SCM_CREDENTIALS][0], files) if is_whole else None

    def order(self, order: bytes) -> None:
        """Send an order, unless the sandbox has ended."""
        if self.unfinished_orders:
            self.read_answers()
        with suppress(OSError):
            self.socket.send(order)
            self.unfinished_orders += 1

    async def wait_until_obeyed(self) -> None:
        """Wait until every order has been carried out, or the sandbox has ended."""
        self.read_answers()
        while self.unfinished_orders:
            with suppress(trio.ClosedResourceError):
                await trio.lowlevel.wait_readable(self.socket)
            self.read_answers()

    def read_answers(self) -> None:
        """Read whatever has arrived, without waiting: answers to orders, or the exit status."""
        while True:
            try:
                message = self.socket.recv(MAX_MESSAGE_BYTES)
            except BlockingIOError:
                return
            except ConnectionResetError:  # it left an order unread; its own messages follow
                continue
            except OSError:  # our own end has been closed
                message = b""
            if not message:
                self.unfinished_orders = 0
                return
            if message == b"done":
                self.unfinished_orders -= 1
            else:
                with suppress(ValueError):  # a greeting, if the sandbox never opened
                    self._status = int(message)

    def exit_status(self) -> int:
        """The bot's exit status, once bubblewrap has ended.

        Bubblewrap's own status will not do, since it does not tell a signal from an exit code.
        """
        self.read_answers()
        return self._status

    def hang_up(self) -> None:
        """Tell the first process that no more orders will come, at which it exits."""
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_WR)


class Pauser:
    """Pauses and wakes everything in one sandbox, and moves it between cores.

    The first process can reach every process there, and answers once none is running. But that
    takes longer than a quick move does. So a bot that is one process with one thread, as most
    are, is signalled directly, and there is then no answer to wait for.
    """

    def __init__(self, control: ControlSocket, init: int, bot: int, cores: Collection[int]) -> None:
        self._control = control
        self._init = init
        self._bot = bot
        self._cores = cores
        self._was_paused_directly = False
        self.may_signal_directly = True
        """Is turned off for a bot that ran on after a direct pause, as in a long system call."""
        self._files = ExitStack()
        try:
            self._threads = self._open(f"/proc/{bot}/task")
            self._children = self._open(f"/proc/{bot}/task/{bot}/children")
            self._children_of_init = self._open(f"/proc/{init}/task/{init}/children")
        except OSError as error:  # it has ended already
            self.close()
            system.blame_host(error)

    def close(self) -> None:
        """Close the files of /proc by which the bot is watched."""
        self.may_signal_directly = self._was_paused_directly = False
        self._files.close()

    def pause(self) -> None:
        """Pause the bot: directly if that is enough, or else by an order to the first process."""
        self._was_paused_directly = self.may_signal_directly and self._pause_directly()
        if not self._was_paused_directly:
            self._control.order(b"pause")

    def wake(self, cores: Collection[int]) -> None:
        """End a pause, and hold every thread to `cores` from now on."""
        has_moved = cores != self._cores
        self._cores = cores
        # The first process moves ahead of its order, so as not to wait on another game's cores.
        is_in_place = not has_moved or (
            system.hold_to_cores(self._init, cores)
            and self._was_paused_directly
            and system.hold_to_cores(self._bot, cores)
        )
        if not is_in_place:
            self._control.order(f"move {','.join(map(str, cores))}".encode())
        elif not self._was_paused_directly:
            self._control.order(b"wake")
        else:
            with suppress(ProcessLookupError):
                os.kill(self._bot, signal.SIGCONT)

    def _pause_directly(self) -> bool:
        """Stop the bot's first process, and say whether that was all there was to stop."""
        try:
            if not self._has_one_thread():  # with none, its process id may now be another's
                return False
            os.kill(self._bot, signal.SIGSTOP)
            # From here on it can start nothing new, so what follows is exact.
            return (
                self._has_one_thread()
                and not os.pread(self._children, 64, 0)
                and len(os.pread(self._children_of_init, 64, 0).split()) == 1
            )
        except OSError:
            return False

    def _has_one_thread(self) -> bool:
        return os.fstat(self._threads).st_nlink == ONE_THREAD_LINKS

    def _open(self, path: str) -> int:
        """Open a file of /proc until `close`, since opening one costs more than reading it."""
        descriptor = os.open(path, os.O_RDONLY)
        self._files.callback(os.close, descriptor)
        return descriptor
