"""The machine that games run on, as far as it bears on their timing."""

import platform
import socket

import psutil
from msgspec import Struct

from plycourt_protocol.text import counted
from plycourt_protocol.units import format_size
from plycourt_server.processes import system


class Machine(Struct, frozen=True, kw_only=True):
    host: str
    processor: str
    cores: int
    memory_bytes: int
    system: str
    python: str

    def __str__(self) -> str:
        hardware = (
            f"{self.processor}, {counted(self.cores, 'core')}, {format_size(self.memory_bytes)}"
        )
        return f"{hardware}; {self.system}; Python {self.python}"


def this_machine() -> Machine:
    return Machine(
        host=socket.gethostname(),
        processor=system.processor_name(),
        cores=system.usable_cores(),
        memory_bytes=psutil.virtual_memory().total,
        system=f"{platform.system()} {platform.machine()}",
        python=platform.python_version(),
    )
