"""The meter and its probes, tried on the test's own process."""

import os
from unittest.mock import Mock

import pytest
from user_files import write

from plycourt_server.processes import probes
from plycourt_server.processes.meter import Meter, TotalMemory

MB = 10**6


def test_the_portable_probe_agrees_with_the_exact_one(monkeypatch):
    exact = Meter(os.getpid())
    monkeypatch.setattr(probes, "open_probe", probes.PortableProbe)
    portable = Meter(os.getpid())
    exact.read()
    exact.take_peak()
    exact.read()
    portable.read()
    assert portable.cpu == pytest.approx(exact.cpu, abs=0.1)
    assert portable.take_peak() == pytest.approx(exact.take_peak(), rel=0.05)
    exact.follow([])


def test_a_costly_measurement_is_repeated_only_if_memory_goes_missing(monkeypatch):
    monkeypatch.setattr(probes, "available_memory", lambda: 8000 * MB)
    total = TotalMemory()
    assert total.is_due(1000 * MB)
    with monkeypatch.context() as slowly:
        slowly.setattr("time.thread_time", Mock(side_effect=[0, 100]))
        assert total.measure([os.getpid()]) > 0
    assert not total.is_due(1000 * MB)
    monkeypatch.setattr(probes, "available_memory", lambda: 6900 * MB)
    assert total.is_due(1000 * MB)


def test_memory_is_read_past_a_long_list_of_groups(here):
    """Only root can have so many, so the kernel's file is stood in for."""
    groups = " ".join(str(10**9 + number) for number in range(5000))
    write({"status": f"Name:\tbot\nGroups:\t{groups}\nVmHWM:\t300000 kB\nVmRSS:\t9 kB\n"})
    probe = probes.LinuxProbe(os.getpid(), lasting=False)
    probe._files["status"] = os.open("status", os.O_RDONLY)
    assert probe.sample()[1] == 300000 * 1024
