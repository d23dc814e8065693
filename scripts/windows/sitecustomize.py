"""Fills the holes in Wine 8 that Python, trio and psutil fall into. Windows needs none of this."""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType
from typing import Any

# Wine's WMI stops the `platform` module, which does without it if it cannot be imported.
sys.modules["_wmi"] = None  # type: ignore[assignment]


def mend_trio(module: Any) -> None:
    """trio asks what lies beneath each socket. Wine cannot say, and there nothing does."""

    def itself(sock: Any, **_: object) -> Any:
        return module._handle(getattr(sock, "fileno", lambda: sock)())

    module._get_underlying_socket = itself


def mend_psutil(module: Any) -> None:
    """Asked for any process's CPU time, Wine gives the asker's. Its process list has the truth."""

    def cpu_times(process: Any) -> Any:
        row, places = process._proc_info(), module.pinfo_map
        return module.ntp.pcputimes(row[places["user_time"]], row[places["kernel_time"]], 0.0, 0.0)

    module.Process.cpu_times = module.wrap_exceptions(cpu_times)


MENDS = {"trio._core._io_windows": mend_trio, "psutil._pswindows": mend_psutil}


class Mender(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        MENDS[self.name](module)


class Finder:
    """Waits for each to be imported, so that agents start as they would without this file."""

    def find_spec(self, name: str, path: Any, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in MENDS else None
        if spec and spec.origin:
            spec.loader = Mender(name, spec.origin)
        return spec


sys.meta_path.insert(0, Finder())
