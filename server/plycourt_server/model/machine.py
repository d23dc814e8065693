"""The machine that games run on, as far as it bears on their timing."""

from msgspec import Struct

from plycourt_protocol.common.text import counted
from plycourt_protocol.common.units import format_size


class Machine(Struct, frozen=True, kw_only=True):
    """A machine's hardware and software. `cores` counts those that Plycourt may use."""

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
