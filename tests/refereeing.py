"""Entrants and games for the tests of the referee."""

import sys
from types import SimpleNamespace

import psutil
from support import ROOT

from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import Entrant, Fixture, Program
from plycourt_server.model.events import Feed
from plycourt_server.processes.versions import FileStore
from plycourt_server.referee.clock import FairClock
from plycourt_server.referee.options import DEFAULT_OPTIONS
from plycourt_server.referee.pool import Pool
from plycourt_server.referee.referee import Referee

ROGUE = (sys.executable, "-S", str(ROOT / "tests" / "rogue.py"))


def rogue(on_turn="", on_import="", name="rogue", **limits):
    return Entrant(name=name, agent=Program((*ROGUE, on_turn, on_import)), limits=Limits(**limits))


def fixture(first, second=None, id=1, game="connect4", opening=()):
    second = second or rogue(name="honest")
    return Fixture(id=id, game=game, first=first, second=second, opening=tuple(opening))


def referee_of_remote_players(nursery):
    """A referee that has no listener and can launch nothing."""
    clock = FairClock()
    clock.hold = lambda seat: None  # with no heartbeat, every sleep would pass for a suspend
    launcher, file_store = SimpleNamespace(scratch="."), FileStore()
    pool = Pool(nursery, launcher, None, clock, Feed(), DEFAULT_OPTIONS, file_store)
    return Referee("", pool, clock, Feed(), file_store)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
