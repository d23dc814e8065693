from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import trio
from cyclopts import Parameter

from plycourt.commands.entry_flags import TrustFlag
from plycourt.commands.flags import NO_LIMITS, LimitFlags
from plycourt.commands.network_flags import NO_NETWORK, NetworkFlags
from plycourt.commands.running import check_concurrency, tell_of_removal
from plycourt.display import show_games
from plycourt.files import write_new
from plycourt.terminal import say, warn
from plycourt.workflows.entrants import EntryOptions, enter, readmit
from plycourt.workflows.games import reopen_game
from plycourt.workflows.league import setup
from plycourt.workflows.league.bots import enter_upload, export_bots
from plycourt.workflows.league.roster import read_roster, write_links
from plycourt.workflows.runs.playing import run_with_watcher
from plycourt.workflows.runs.trust import safe_config
from plycourt_agents.remote.invitation import DEFAULT_PORT, link_to
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted, listed
from plycourt_protocol.games import parse_game
from plycourt_protocol.wire.limits import Limits
from plycourt_server.hosting.admission import AccessTokens
from plycourt_server.hosting.server import Hosting
from plycourt_server.league.api import open_league
from plycourt_server.league.membership import Membership
from plycourt_server.league.submissions import CheckSetup
from plycourt_server.model.config import League
from plycourt_server.model.entrant import Student
from plycourt_server.processes.sandbox.bubblewrap import require_sandbox
from plycourt_server.store.files import create_results, read_results, write_results
from plycourt_server.store.results import Results
from plycourt_server.tournament.local import LocalExecutor
from plycourt_server.tournament.run import ActiveRun

RIVAL = "random,name=the opponent for checks"


@Parameter(name="*", group="The league")
@dataclass(frozen=True, kw_only=True)
class LeagueFlags:
    game: str | None = None
    """With any options; connect4 unless given."""
    roster: Path | None = None
    """A CSV file with a column `name`, and perhaps `id`. Give it again to add students."""
    links: Path | None = None
    """A CSV file to write each new student's private link to."""
    staff: Annotated[tuple[str, ...], Parameter(show_default=False)] = ()
    """An agent that always plays; random unless given. The first is rated 0. Repeat it for more."""
    deadline: str | None = None
    """When submissions close, like "2027-05-01 17:00"; or none."""
    versions_a_day: int | None = None
    """New versions that a student may have in 24 hours; 5 unless given."""
    openings: str | None = None
    """A number of them, or a file; 500 unless given."""
    concurrency: int | None = None
    """Games and checks at once; one for each usable core unless given."""
    sandbox: Annotated[bool, Parameter(negative="--no-sandbox")] = True
    """Keep students' code from your files, the network and one another."""
    share: Annotated[tuple[Path, ...], Parameter(show_default=False)] = ()
    """A file or a folder to give to every student's bot. Can be repeated."""
    trust: TrustFlag = False


AS_IT_WAS = LeagueFlags()


def run(
    file: Path,
    /,
    *,
    league: LeagueFlags = AS_IT_WAS,
    export: Path | None = None,
    backup: Path | None = None,
    limits: LimitFlags = NO_LIMITS,
    network: NetworkFlags = NO_NETWORK,
) -> None:
    """Host a league, to which students submit their bots. Run it again to carry on.

    Args:
        file: The one file that holds it all. It is made if it is not there.
        export: Only write each student's playing version into this folder, for a final tournament.
        backup: Only copy the file to this one, which is safe while the league runs.
    """
    if export or backup:
        if (league, limits, network) != (AS_IT_WAS, NO_LIMITS, NO_NETWORK):
            raise InputError("--export and --backup only read the league; drop the other flags")
        return _copy_out(file, export, backup)
    check_concurrency(league.concurrency)
    students = read_roster(league.roster) if league.roster else ()
    if league.sandbox:
        require_sandbox()
    with _opened(file, league, students, limits.parse(), network) as (results, hosting):
        return _host(results, hosting)


@contextmanager
def _opened(
    file: Path,
    flags: LeagueFlags,
    students: Sequence[Student],
    limits: Limits,
    network: NetworkFlags,
) -> Iterator[tuple[Results, Hosting]]:
    if not file.exists():
        if flags.roster is None:
            raise InputError(f"{file} is not there; to start a league in it, give --roster CSV")
        new = setup.new_league(flags.game or "connect4", limits, flags.openings)
        register, hosting = _settle(new, flags, students, network)
        create_results(file, register.config)
        with write_results(file) as results:
            # The first write starts the write-ahead log, which cannot be done once a report reads.
            results.amend(register.config)
            yield results, hosting
        return
    with write_results(file) as results:
        _require_a_league(results)
        config = safe_config(results, trust=flags.trust, sandbox=flags.sandbox)
        results.load_versions([config.game_digest, config.shared])
        reopen_game(results, False, warn)
        setup.require_same_terms(config, flags.game, limits)
        if flags.openings is not None:
            warn("a league keeps the openings that it began with, so --openings is not used")
        register, hosting = _settle(Membership(config), flags, students, network)
        results.amend(register.config)
        yield results, hosting


def _settle(
    register: Membership, flags: LeagueFlags, students: Sequence[Student], network: NetworkFlags
) -> tuple[Membership, Hosting]:
    """The links are written first: a stop in between must not leave a student with none."""
    entry = EntryOptions(sandbox=flags.sandbox, share=flags.share, notify=warn)
    register = Membership(readmit(register.config, entry))
    register = setup.with_staff(register, flags.staff, replace(entry, share=()))
    register = setup.with_rules(register, flags.deadline, flags.versions_a_day)
    register, tokens = setup.with_students(register, students)
    if tokens and flags.links is None:
        raise InputError("give --links CSV, a file to write the new students' private links to")
    served = register.plan.served | _given(network, flags.concurrency)
    hosting = _network(served).hosting(DEFAULT_PORT)
    page, before = hosting.listener.page_url, register.plan.served.get("page")
    if before not in (None, page):
        warn(f"the links given out so far begin with {before}; that part must now be {page}")
    if tokens and flags.links:
        links = [
            (name, register.member(name).id, link_to(page, token=token))
            for name, token in tokens.items()
        ]
        write_links(flags.links, links)
        written = counted(len(links), "private link")
        say(f"Wrote {written} to {flags.links}. Send each student theirs.")
    register = register.changed(served=served | {"port": hosting.listener.port, "page": page})
    hosting = replace(hosting, tokens=AccessTokens(spectator=register.plan.spectator_token))
    address = hosting.listener.address
    if address.is_loopback and not address.public_name:
        warn("only this machine can reach it; for a class, see --host and --public-name")
    return register, hosting


def _given(network: NetworkFlags, concurrency: int | None) -> dict[str, Any]:
    flags, usual = asdict(network) | {"concurrency": concurrency}, asdict(NO_NETWORK)
    given = {name: value for name, value in flags.items() if value != usual.get(name)}
    return {k: str(v.absolute()) if isinstance(v, Path) else v for k, v in given.items()}


def _network(served: dict[str, Any]) -> NetworkFlags:
    flags = {name: value for name, value in served.items() if name in asdict(NO_NETWORK)}
    flags |= {name: Path(flags[name]) for name in ("certificate", "key") if name in flags}
    return replace(NetworkFlags(**flags), web=True)


def _host(results: Results, hosting: Hosting) -> None:
    config, run = results.config, ActiveRun(results)
    plan, slots = Membership(config).plan, trio.CapacityLimiter(1)
    rival = enter(RIVAL, parse_game(config.game), Limits())
    examiner = CheckSetup(partial(enter_upload, config), rival, slots)
    concurrency = int(plan.served.get("concurrency", 0)) or None
    executor = LocalExecutor(
        concurrency, open_server=partial(open_league, hosting, examiner), slots=slots
    )
    so_far = f"{counted(len(plan.members), 'student')}, {counted(run.scoreboard.played, 'game')}"
    say(f"{config.title}: {so_far}, {config.limits}. Saving to {results.path}. Ctrl-C stops it.")
    if not config.sandbox:
        warn("with --no-sandbox, anyone who has a link can run code with your rights")
    try:
        run_with_watcher(run, executor, show_games)
    finally:
        run.close()
        tell_of_removal(results)


def _copy_out(file: Path, folder: Path | None, backup: Path | None) -> None:
    with read_results(file) as results:
        _require_a_league(results)
        if backup is not None:
            write_new(backup, b"")
            results.back_up(backup)
            say(f"Wrote {backup}")
        if folder is not None:
            if absent := list(export_bots(results, folder)):
                warn(f"no version plays for {listed(absent)}")
            final = shell.join([str(folder), "--game", results.config.game])
            say(f"Wrote {folder}. For a final, add your limits to: plycourt tournament {final}")


def _require_a_league(results: Results) -> None:
    if not isinstance(results.config.plan, League):
        raise InputError(
            f"{results.path} holds no league ({results.config.title}); name a new file"
        )
