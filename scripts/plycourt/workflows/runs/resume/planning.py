"""What an interrupted or finished run goes on with, given what has changed since."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from plycourt.workflows.entrants import EntryOptions, readmit
from plycourt.workflows.games import reopen_game
from plycourt.workflows.runs.resume.edits import Request, with_changed_files
from plycourt.workflows.runs.resume.newcomers import find_newcomers
from plycourt.workflows.runs.trust import safe_config
from plycourt_protocol.common.errors import unknown
from plycourt_server.model.config import RunConfig
from plycourt_server.model.events import Notice
from plycourt_server.store.results import Results
from plycourt_server.tournament.scoreboard import Scoreboard


class Resumption(NamedTuple):
    """What a run goes on with, as the arguments of `Results.reconfigure`."""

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
    with_game, of_the_game = reopen_game(results, keep_changed)
    config = structs.replace(with_game, entrants=config.entrants, sandbox=config.sandbox)
    added, resubmitted = find_newcomers(add, config, replay, entry) if add else ((), {})
    entrants = list(config.entrants)
    notices: list[Notice] = []
    if results.is_trusted:  # an untrusted file must not make us read the folders that it names
        request = Request(added, resubmitted, replay, keep_changed)
        entrants, notices = with_changed_files(results, config, request)
    recaptured = [
        new.name for old, new in zip(config.entrants, entrants, strict=True) if new != old
    ]
    settled = readmit(structs.replace(config, entrants=(*entrants, *added)), entry, recaptured)
    notices += [*of_the_game, *_sandbox_notices(results.config, settled, results, replay)]
    if settled.shared != config.shared and results.count():
        notices.append(Notice("changed", "the shared files changed during the run"))
    return Resumption(settled, replay, notices)


def _has_code_to_run(results: Results) -> bool:
    """Return whether resuming would run code: an agent's, or a game file, which always is run."""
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
    """Raise `InputError` if this kind of run cannot be resumed in the way that is asked."""
    config = results.config
    config.plan.check_resume(config, results.path)
    if add:
        config.plan.check_add(config, results.path)
    names = [entrant.name for entrant in config.entrants]
    for name in replay:
        if name not in names:
            raise unknown("entrant", name, names)
    if replay:
        config.plan.check_replay()
