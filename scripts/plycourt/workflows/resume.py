"""What an interrupted or finished run goes on with, given what has changed since."""

from collections.abc import Iterator, Sequence
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from plycourt.workflows.entrants import Notify, check_field, enter_all, with_files
from plycourt.workflows.games import reopen_game
from plycourt.workflows.sandboxing import confine, wants_sandbox
from plycourt_agents.adapters.agent_files import files_of
from plycourt_agents.specs import parse_again
from plycourt_protocol import shell
from plycourt_protocol.errors import InputError, unknown
from plycourt_protocol.games import parse_game
from plycourt_protocol.text import listed
from plycourt_server.model.config import (
    Casual,
    Gauntlet,
    League,
    RoundRobin,
    RunConfig,
    Swiss,
    Tuning,
)
from plycourt_server.model.entrant import Entrant
from plycourt_server.model.events import Notice
from plycourt_server.processes import versions
from plycourt_server.store.results import Results
from plycourt_server.tournament.scoreboard import Scoreboard


class Resumption(NamedTuple):
    """The arguments of `Results.reconfigure`."""

    config: RunConfig
    forget: Sequence[str]
    notices: Sequence[Notice]


def plan_resumption(
    results: Results,
    add: Sequence[str],
    replay: Sequence[str],
    keep_changed: bool,
    sandbox: bool | None,
    notify: Notify,
) -> Resumption:
    """Nothing is written yet. Raises `InputError`."""
    config = results.config
    _check_request(results, add, replay)
    results.load_versions()
    config, of_the_game = reopen_game(results, keep_changed, notify)
    for entrant in config.entrants:
        if not versions.is_kept(entrant.digest):  # format 1 kept none, but they may be as they were
            versions.capture(entrant.folder, entrant.files)
    added, resubmitted = _newcomers(add, config, replay, notify) if add else ((), {})
    field = [*config.entrants, *added]
    notices, edited = [], []
    for place, entrant in enumerate(config.entrants):
        has_successor = any(_succeeds(later, entrant) for later in field[place + 1 :])
        code, data = _changes(entrant)
        if has_successor and _can_go_on_as_entered(entrant):
            # The folder is its successor's now, and so is any data there that differs.
            field[place] = structs.replace(entrant, private=entrant.private or bool(data))
        elif entrant.name in replay:
            field[place] = _entered_again(entrant, config, resubmitted.get(entrant.name))
        elif code and keep_changed:
            field[place] = _entered_again(entrant, config)
            notices.append(Notice("changed", "its files changed during the run", entrant.name))
        elif code:
            edited.append(entrant)
        elif data:
            notices.append(Notice("changed", "its data changed during the run", entrant.name))
    if edited or notices:
        is_over = not (added or replay) and Scoreboard(config, results.games()).complete
        _settle_edits(edited, is_over, notify)
        notices = notices if keep_changed or not is_over else []
    settled = _with_sandbox(config, field, sandbox, notify)
    notices += [*of_the_game, *_sandbox_notices(config, settled, results, replay)]
    return Resumption(settled, replay, notices)


def _with_sandbox(
    config: RunConfig, field: Sequence[Entrant], flag: bool | None, notify: Notify
) -> RunConfig:
    """Without the flag, each goes on as it was, and newcomers enter as they would a new run."""
    old, new = field[: len(config.entrants)], field[len(config.entrants) :]
    is_on = config.sandbox if flag is None else flag
    for_new = is_on or wants_sandbox(new, flag, notify)
    wanted = [e.sandboxed if flag is None else flag for e in old] + [for_new] * len(new)
    entrants = (
        confine(entrant, field, notify) if on else structs.replace(entrant, sandboxed=False)
        for entrant, on in zip(field, wanted, strict=True)
    )
    return structs.replace(config, entrants=tuple(entrants), sandbox=is_on)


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


def _newcomers(
    texts: Sequence[str], config: RunConfig, replay: Sequence[str], notify: Notify
) -> tuple[tuple[Entrant, ...], dict[str, Entrant]]:
    """Those who are in already are passed over, so the same command can be given again.

    Also returns, by name, what those have handed in since in another download.
    """
    resubmitted = {}

    def is_new(entrant: Entrant, in_folder: bool) -> bool:
        is_same = _is_same_submission if in_folder else _is_same_entry
        olds = [old for old in config.entrants if is_same(entrant, old)]
        if olds and (entrant.download or olds[0].download) and entrant.digest != olds[0].digest:
            resubmitted[olds[0].name] = entrant
        return not olds

    game = parse_game(config.game)
    added = enter_all(texts, game, config.limits, notify, beside=config.entrants, wanted=is_new)
    check_field((*config.entrants, *added))
    names = listed(entrant.name for entrant in added)
    notify(f"adding {names}" if added else "--add names nobody who has not entered already")
    for name in sorted(resubmitted.keys() - replay):
        notify(f"{name} has handed in other files; to play those, add --replay {shell.quote(name)}")
    return added, resubmitted


def _same_main_file(a: Entrant, b: Entrant) -> bool:
    paths = {Path(entrant.folder or "", *entrant.files[:1]) for entrant in (a, b)}
    return bool(a.files and b.files) and len(paths) == 1


def _is_same_submission(new: Entrant, old: Entrant) -> bool:
    """It may have been mended since, or the whole class's folder moved."""
    if ids := _ids(new) and _ids(old):
        return not ids.isdisjoint(_ids(new))
    if (new.download or old.download) and old.students:
        return [s.name for s in new.students] == [s.name for s in old.students]
    in_place = (new.folder, new.command[-1:]) == (old.folder, old.command[-1:])
    is_copy = new.digest == old.digest and new.name == old.name.rpartition("/")[2]
    return in_place or is_copy or _same_main_file(new, old)


def _ids(entrant: Entrant) -> set[tuple[str, str]]:
    """Classroom's are cut from the folders' names, and so depend on who else is there."""
    known = (s for s in entrant.students if s.platform not in (None, "classroom"))
    return {(student.platform or "", student.id) for student in known if student.id}


def _is_same_entry(new: Entrant, old: Entrant) -> bool:
    is_alike = (new.name, new.command, new.limits) == (old.name, old.command, old.limits)
    is_unedited = _same_main_file(new, old) and not _changes(old)[0]
    return is_alike and (new.digest == old.digest or is_unedited)


def _succeeds(later: Entrant, earlier: Entrant) -> bool:
    """Whether `later` entered from the same file once that had changed."""
    return _same_main_file(later, earlier) and later.digest != earlier.digest


def _changes(entrant: Entrant) -> tuple[list[str], list[str]]:
    """Its code and its data that differ now. Without its version, any change may be to code."""
    if not versions.is_kept(entrant.digest):
        return list(entrant.files), []
    files = versions.changed_files(entrant)
    return [f.name for f in files if f.is_code], [f.name for f in files if not f.is_code]


def _can_go_on_as_entered(entrant: Entrant) -> bool:
    return versions.is_kept(entrant.digest) and (entrant.sandboxed or not entrant.is_program)


def _settle_edits(edited: Sequence[Entrant], is_over: bool, notify: Notify) -> None:
    """With no game left, whoever resumes after an edit must have meant something by it."""
    for entrant in edited:
        mended = is_over and _main_file(entrant).is_file()
        if mended or not _can_go_on_as_entered(entrant):
            names = ", ".join(entrant.name for entrant in edited)
            raise InputError(
                f"the files of {names} have changed since the run began. To play their games "
                f"again, add --replay {shell.quote(entrant.name)} for each; to keep the games "
                "already played, add --keep-changed"
            )
    for entrant in () if is_over else edited:
        notify(
            f"the files of {entrant.name} have changed, and it goes on as it entered. For the new "
            f"ones, use --replay {shell.quote(entrant.name)}, or --add them under another name"
        )


def _main_file(entrant: Entrant) -> Path:
    return Path(entrant.folder or "", *entrant.files[:1])


def _entered_again(entrant: Entrant, config: RunConfig, newer: Entrant | None = None) -> Entrant:
    """A mended bot may have dropped some files, and import new ones."""
    if newer := newer or _in_its_download(entrant, config):
        kept = {"name": entrant.name, "limits": entrant.limits, "sandboxed": entrant.sandboxed}
        return structs.replace(newer, **kept)
    if entrant.download or not (entrant.files or entrant.is_folder):
        return entrant
    main, folder = _main_file(entrant), Path(entrant.folder or "")
    if not (folder.is_dir() if entrant.is_folder else main.is_file()):
        if _can_go_on_as_entered(entrant):
            return entrant
        raise InputError(f"{entrant.name} needs {main}, which is gone; put it back to resume")
    if entrant.is_program:
        others = filter(Path.is_file, (folder / name for name in entrant.files))
        return with_files(entrant, dict.fromkeys([*files_of(main), *others]))
    with chdir(folder):
        spec = parse_again(entrant.command[-1], parse_game(config.game))
    return with_files(structs.replace(entrant, problem=spec.problem), spec.files)


def _in_its_download(entrant: Entrant, config: RunConfig) -> Entrant | None:
    """As the download has it now, if that is still there."""
    if not (entrant.download and Path(entrant.download).exists()):
        return None
    text, game = entrant.download + entrant.options, parse_game(config.game)
    found = enter_all([text], game, config.limits, lambda line: None)
    same = (new for new in found if not entrant.students or _is_same_submission(new, entrant))
    return next(same, None)
