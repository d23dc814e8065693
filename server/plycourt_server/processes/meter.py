"""The CPU time and memory of an agent's whole process tree, measured from outside."""

from collections.abc import Collection
from contextlib import suppress

from plycourt_server.processes import system


class Meter:
    def __init__(self, pid: int) -> None:
        self._probes: dict[int, system.Probe] = {}
        self._reaped = 0.0
        self._vanished = 0.0
        self._cpu = 0.0
        self._peak = 0
        self.baseline: int | None = None
        """Memory once loaded."""
        self.follow([pid])

    @property
    def pids(self) -> list[int]:
        return list(self._probes)

    def follow(self, pids: Collection[int]) -> None:
        """Measure these processes from now on."""
        for pid in self._probes.keys() - pids:
            self._probes.pop(pid).close()
        for pid in pids:
            if pid not in self._probes:
                with suppress(*system.GONE):
                    self._probes[pid] = system.open_probe(pid)

    def cpu(self, *, quick: bool = False) -> float:
        """Seconds so far. A `quick` reading may lack children that ended since the last one."""
        quick = quick and len(self._probes) == 1
        own = reaped = 0.0
        for probe in self._probes.values():
            try:
                own += probe.own_cpu()
                reaped += self._reaped if quick else probe.reaped_cpu()
            except system.GONE:
                continue
        self._reaped = reaped
        if not quick:
            # An orphan's time passes to no parent of ours when it ends, so carry it here.
            self._vanished = max(self._vanished, self._cpu - own - reaped)
        self._cpu = max(self._cpu, own + reaped + self._vanished)
        return self._cpu

    def peak(self) -> int:
        """The most memory since `take_peak`: one process's high-water mark, or the tree's total."""
        for probe in self._probes.values():
            try:
                self._peak = max(self._peak, probe.take_peak())
            except system.GONE:
                continue
        return self._peak

    def take_peak(self) -> int | None:
        """`peak`, which then starts afresh. None if no process was there to measure."""
        peak, self._peak = self.peak(), 0
        return peak or None

    def saw_total(self, memory: int) -> None:
        """Count a measurement of the whole tree, which is too slow to make here."""
        self._peak = max(self._peak, memory)
