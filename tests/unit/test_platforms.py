"""What Windows and macOS need, as far as Linux can show it without starting a process."""

import os
import socket
import sqlite3
import sys
import tomllib
from contextlib import closing
from pathlib import PureWindowsPath
from unittest.mock import Mock, call

import pytest
from packaging.requirements import Requirement
from support import ROOT

from plycourt_agents.specs import parse_agent
from plycourt_agents.standalone.dialogue import WINDOWS_TERMINALS, colour_is_wanted
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.games import parse_game
from plycourt_server import system
from plycourt_server.network.address import Address
from plycourt_server.network.listener import Listener
from plycourt_server.processes.versions import FileStore
from plycourt_server.referee.account import exit_offence
from plycourt_server.store.database import uri_of


@pytest.fixture
def pretend(monkeypatch):
    """Have one module of ours, and no library, take this for another system."""

    def pretend(platform, module=system.__name__, **others):
        monkeypatch.setattr(f"{module}.sys", Mock(wraps=sys, platform=platform, **others))

    return pretend


def test_sqlite_is_given_no_host_for_a_network_drive(tmp_path):
    assert uri_of(PureWindowsPath(r"C:\my runs\a.db")) == "file:///C:/my%20runs/a.db"
    # To Linux, //tmp/x is /tmp/x.
    uri = uri_of(PureWindowsPath(f"/{tmp_path}", "a #1.db"))
    with closing(sqlite3.connect(uri, uri=True)) as db:
        db.execute("CREATE TABLE games (id)")
    assert (tmp_path / "a #1.db").exists()


@pytest.mark.parametrize("typed", ["'my bot'", '"./my bot"', "'my bot.exe'"])
def test_on_windows_a_program_is_captured_without_its_suffix(here, monkeypatch, typed):
    monkeypatch.setattr(shell, "WINDOWS", True)
    (here / "my bot.exe").touch(mode=0o755)
    spec = parse_agent(rf"stdio:{typed} books\a", parse_game("connect4"))
    assert (spec.command, spec.files) == (("./my bot.exe", r"books\a"), (here / "my bot.exe",))


def test_on_windows_a_program_is_looked_for_in_its_own_folder(tmp_path, pretend):
    (tmp_path / "bot.exe").touch(mode=0o755)
    pretend("win32")
    assert system.program_to_start("./bot.exe", str(tmp_path)) == str(tmp_path / "bot.exe")


def test_on_windows_agents_skip_the_environments_launcher(pretend):
    pretend("win32", executable="venv.exe", _base_executable="real.exe")
    assert system.own_python() == ("real.exe", {"__PYVENV_LAUNCHER__": "venv.exe"})


def test_data_is_no_code_though_windows_would_execute_anything(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: True)
    (tmp_path / "table.bin").write_bytes(b"\0")
    file_store = FileStore()
    (file,) = file_store.files_in(file_store.capture(str(tmp_path), ["table.bin"]))
    assert not file.is_code


def test_a_crash_on_windows_is_named():
    assert exit_offence(3221225725).detail == "it exited with status 0xC00000FD (a stack overflow)"


def test_windows_old_console_gets_no_colour_codes(pretend, monkeypatch):
    pretend("win32", "plycourt_agents.standalone.dialogue", stdout=Mock(isatty=lambda: True))
    for name in (*WINDOWS_TERMINALS, "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)
    assert not colour_is_wanted()
    monkeypatch.setenv("WT_SESSION", "1")
    assert colour_is_wanted()


def test_keepalive_goes_by_its_name_on_macos(pretend, monkeypatch):
    pretend("darwin")
    monkeypatch.delattr(socket, "TCP_KEEPIDLE")
    monkeypatch.setattr(socket, "TCP_KEEPALIVE", 0x10, raising=False)
    system.keep_alive(sock := Mock())
    assert call(socket.IPPROTO_TCP, 0x10, 30) in sock.setsockopt.mock_calls


@pytest.mark.parametrize(
    ("error", "said"),
    [
        (OSError(10048, "Only one usage is permitted"), "Only one usage is permitted;"),
        (socket.gaierror(8, "nodename nor servname provided"), "no such host;"),
    ],
    ids=["Windows", "macOS"],
)
def test_an_address_is_refused_in_the_systems_own_words(monkeypatch, error, said):
    monkeypatch.setattr(socket.socket, "bind", Mock(side_effect=error))
    with pytest.raises(InputError, match=said):
        Listener(Address())


@pytest.mark.parametrize(
    ("platform", "machine", "wanted"),
    [("darwin", "x86_64", False), ("darwin", "arm64", True), ("win32", "AMD64", True)],
)
def test_numba_is_required_only_where_it_has_a_wheel(platform, machine, wanted):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    (numba,) = (r for r in map(Requirement, project["dependencies"]) if r.name == "numba")
    assert numba.marker.evaluate({"sys_platform": platform, "platform_machine": machine}) == wanted
