"""What an interrupted or finished run goes on with, given what has changed since."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from plycourt.workflows.entrants import EntryOptions, readmit
from plycourt.workflows.games import reopen_game
from plycourt.workflows.runs.resume.edits import Request, with_changed_files
from plycourt.workflows.runs.resume.newcomers import find_newcomers
from plycourt.workflows.runs.trust import safe_config
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError, unknown
from plycourt_server.model.config import (
    Casual,
    Gauntlet,
    League,
    RoundRobin,
    RunConfig,
    Swiss,
    Tuning,
)
from plycourt_server.model.events import Notice
from plycourt_server.store.results import Results
from plycourt_server.tournament.scoreboard import Scoreboard


class Resumption(NamedTuple):
    """The arguments of `Results.reconfigure`."""

    config: RunConfig
    forget: Sequence[str]
    notices: Sequence[Notice]


def plan_resumption(
    results: Results,
    entry: EntryOptions,
    *,
    add: Sequence[str] = (),
    replay: Sequence[str] = (),
    keep_changed: bool = False,
    trust: bool = False,
) -> Resumption:
    """Work out what the run goes on with, given the flags of `resume`. Raises `InputError`.

    Nothing is written yet.
    """
    _check_request(results, add, replay)
    has_requests = bool(add or replay or keep_changed or trust)
    if not (results.is_trusted or has_requests or _has_code_to_run(results)):
        return Resumption(results.config, (), ())
    config = safe_config(
        results, trust=trust, sandbox=entry.sandbox, rereads_files=bool(replay or keep_changed)
    )
    results.load_versions()
    with_game, of_the_game = reopen_game(results, keep_changed, entry.notify)
    config = structs.replace(with_game, entrants=config.entrants, sandbox=config.sandbox)
    added, resubmitted = find_newcomers(add, config, replay, entry) if add else ((), {})
    entrants, notices = list(config.entrants), list[Notice]()
    if results.is_trusted:  # or else the folders that it names are none of its business
        request = Request(added, resubmitted, replay, keep_changed)
        entrants, notices = with_changed_files(results, config, request, entry.notify)
    recaptured = [
        new.name for old, new in zip(config.entrants, entrants, strict=True) if new != old
    ]
    settled = readmit(structs.replace(config, entrants=(*entrants, *added)), entry, recaptured)
    notices += [*of_the_game, *_sandbox_notices(results.config, settled, results, replay)]
    if settled.shared != config.shared and results.count():
        notices.append(Notice("changed", "the shared files changed during the run"))
    return Resumption(settled, replay, notices)


def _has_code_to_run(results: Results) -> bool:
    """A finished run starts no agent, but its game file is run whenever it is resumed."""
    config = results.config
    return bool(config.game_digest) or not Scoreboard(config, results.games()).complete


def _sandbox_notices(
    before: RunConfig, after: RunConfig, results: Results, replay: Sequence[str]
) -> Iterator[Notice]:
    for old, new in zip(before.entrants, after.entrants, strict=False):
        if old.sandboxed != new.sandboxed and old.name not in replay and results.count(old.name):
            where = "inside" if old.sandboxed else "outside"
            yield Notice("changed", f"its earlier games were played {where} the sandbox", old.name)


def _check_request(results: Results, add: Sequence[str], replay: Sequence[str]) -> None:
    config = results.config
    if isinstance(config.plan, Casual):
        more = f"; to host more: plycourt serve --out {shell.quote(results.path)}"
        raise InputError(
            f"{results.path} holds casual games, so there is no schedule to resume"
            + more * (not config.game)
        )
    if isinstance(config.plan, League):
        command = f"plycourt league {shell.quote(results.path)}"
        raise InputError(f"{results.path} holds a league; to carry it on: {command}")
    if add and not isinstance(config.plan, RoundRobin | Gauntlet):
        raise InputError(
            f"--add is for a round robin or a gauntlet, and {results.path} holds a {config.title}, "
            "whose games depend on its field; start a new run"
        )
    names = [entrant.name for entrant in config.entrants]
    for name in replay:
        if name not in names:
            raise unknown("entrant", name, names)
    if replay and isinstance(config.plan, Tuning):
        raise InputError("a tuning's games each follow from those before; start a new one")
    if replay and isinstance(config.plan, Swiss):
        raise InputError(
            "a Swiss pairs by results, so one agent's games cannot be replayed alone; "
            "start a new tournament, or go on with --keep-changed"
        )
