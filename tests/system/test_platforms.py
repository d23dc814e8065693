"""What Windows and macOS need, as far as Linux can show it. scripts/check-windows does more."""

import sys
from unittest.mock import Mock

from refereeing import fixture, rogue

from plycourt_server import system
from plycourt_server.processes import families, probes
from plycourt_server.referee.referee import open_referee


def test_redirected_output_is_utf8_whatever_the_code_page(plycourt):
    done = plycourt("new", "bot", "王.py", env={"PYTHONIOENCODING": "cp1252"})
    assert "Wrote the bot 王.py" in done.stdout


async def test_agents_are_metered_and_ended_with_only_what_macos_has(monkeypatch):
    for module in (system, probes, families):
        macos = Mock(wraps=sys, platform="darwin", executable=sys.executable)
        monkeypatch.setattr(module, "sys", macos)
    spender = rogue("held = b'x' * 80_000_000; burn(60)", cpu_time=0.3)
    async with open_referee() as referee:
        result = (await referee.play(fixture(spender))).result
    assert result.faults[0].detail == "it used up its 300ms of CPU time"
    assert result.usage[0].peak_memory_bytes > 80_000_000
