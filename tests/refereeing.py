"""Entrants and games for the tests of the referee."""

import sys

import psutil
from support import ROOT

from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.entrant import Entrant, Fixture, Program

ROGUE = (sys.executable, "-S", str(ROOT / "tests" / "rogue.py"))


def rogue(on_turn="", on_import="", name="rogue", **limits):
    return Entrant(name=name, agent=Program((*ROGUE, on_turn, on_import)), limits=Limits(**limits))


def fixture(first, second=None, id=1, game="connect4", opening=()):
    second = second or rogue(name="honest")
    return Fixture(id=id, game=game, first=first, second=second, opening=tuple(opening))


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
