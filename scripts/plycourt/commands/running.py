"""What `tournament`, `compare` and `resume` share: where to play, and how a run is shown."""

import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cyclopts import Parameter

from plycourt.commands.cluster_flags import NO_CLUSTER, ClusterFlags
from plycourt.commands.flags import read_duration
from plycourt.commands.network_flags import NO_NETWORK, NetworkFlags
from plycourt.display import roughly, show_progress
from plycourt.files import unused_path, write_new
from plycourt.streams import optional_stdout
from plycourt.terminal import out, say, warn
from plycourt.workflows.games import with_its_rules
from plycourt.workflows.play.serve import browse
from plycourt.workflows.runs.playing import play_to_the_end
from plycourt_protocol.common import shell
from plycourt_protocol.common.errors import InputError, PlycourtError, RulesError
from plycourt_protocol.common.text import counted
from plycourt_protocol.games import long_game, parse_game
from plycourt_server.hosting.server import Hosting, open_server
from plycourt_server.model.config import RunConfig, Sequential, Sweep, Tuning
from plycourt_server.processes.sandbox.bubblewrap import require_sandbox
from plycourt_server.referee.cores import games_at_once
from plycourt_server.reports.as_json import json_report
from plycourt_server.reports.as_terminal import print_summary
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.sweep import strength_chart
from plycourt_server.reports.tables import what_happened
from plycourt_server.reports.tuning import values_chart
from plycourt_server.store.files import create_results, write_results
from plycourt_server.store.results import Results
from plycourt_server.system import usable_cores
from plycourt_server.tournament.local import MAX_CONCURRENCY, LocalExecutor
from plycourt_server.tournament.run import ActiveRun, Executor


@Parameter(name="*", group="Running")
@dataclass(frozen=True, kw_only=True)
class RunFlags:
    concurrency: int | None = None
    """Games at once. Unless given: one for each usable core, or more if moves take no time."""
    start_time: str = "60s"
    """How long an agent may take to load and say that it is ready."""
    join_time: str = "10m"
    """How long to wait for remote players before the first game."""
    json: bool = False
    """Print the results as JSON."""
    network: NetworkFlags = NO_NETWORK
    machines: ClusterFlags = NO_CLUSTER

    def executor(self, config: RunConfig) -> tuple[Executor, Hosting | None]:
        """Raises `InputError`, before anything is written or started."""
        check_concurrency(self.concurrency)
        start_seconds = read_duration("--start-time", self.start_time)
        join_seconds = read_duration("--join-time", self.join_time)
        is_sandboxed = config.sandbox or any(entrant.sandboxed for entrant in config.entrants)
        if is_sandboxed and self.machines.cluster in (None, "local"):
            require_sandbox()
        hosting = None
        if self.network != NO_NETWORK or any(entrant.is_remote for entrant in config.entrants):
            hosting = self.network.hosting(join_seconds=join_seconds)
        cluster = self.machines.executor(config, self.concurrency, start_seconds, hosting)
        server = partial(open_server, hosting) if hosting else None
        return cluster or LocalExecutor(self.concurrency, start_seconds, server), hosting


DEFAULT_RUN = RunFlags()


def check_concurrency(games: int | None) -> None:
    if games is not None and not 1 <= games <= MAX_CONCURRENCY:
        raise InputError(f"--concurrency: {games} is not from 1 to {MAX_CONCURRENCY}")


def start(config: RunConfig, path: Path | None, flags: RunFlags, stem: str) -> Summary:
    config = with_its_rules(config)
    executor, hosting = flags.executor(config)
    path = path or unused_path(stem, ".db")
    create_results(path, config)
    with write_results(path) as results:
        summary = play_out(results, executor, flags)
    keep_page_up(results.path, hosting)
    return summary


def play_out(results: Results, executor: Executor, flags: RunFlags) -> Summary:
    run = ActiveRun(results)
    played_before = run.scoreboard.played
    _introduce(run, executor)
    try:
        summary = play_to_the_end(run, executor, show_progress)
    except (KeyboardInterrupt, PlycourtError) as error:
        how = "Once the rules are mended" if isinstance(error, RulesError) else "To go on"
        tell_of_removal(results)
        saved = counted(run.scoreboard.played, "game is", "games are")
        say(f"Stopped; {saved} saved. {how}: plycourt resume {shell.quote(results.path)}")
        raise
    if summary.tuning and (failure := summary.tuning.cannot_play):
        raise PlycourtError(
            f"{run.config.entrants[0].name} cannot be tuned, since it forfeits with the values "
            f"that it starts from: {what_happened(failure.fault)}"
        )
    with optional_stdout():
        if flags.json:
            sys.stdout.buffer.writelines(map(str.encode, json_report(summary, results.games())))
        else:
            print_summary(out, summary)
    tell_of_removal(results)
    say(f"Saved in {results.path}")
    if run.scoreboard.played > played_before:
        _save_chart(results.path, summary)
    if any(student.platform for e in summary.config.entrants for student in e.students):
        report = f"plycourt report {shell.quote(results.path)}"
        say(f"For the grades: {report} --format gradebook --out grades.csv --feedback feedback")
    return summary


def _save_chart(results: Path, summary: Summary) -> None:
    if not (summary.tuning or isinstance(summary.config.plan, Sweep)):
        return
    chart = values_chart(summary.tuning) if summary.tuning else strength_chart(summary)
    if (path := results.with_suffix(".png")).exists():
        path = unused_path(str(results.with_suffix("")), ".png")
    write_new(path, chart.image())
    say(f"The chart is in {path}")


def tell_of_removal(results: Results) -> None:
    if results.was_removed:
        warn(f"the results file was deleted or moved, so it was written again as {results.path}")


def keep_page_up(path: Path, hosting: Hosting | None) -> None:
    """With `--web` in a terminal, show a finished run until Ctrl-C. A script must not wait."""
    if hosting and hosting.pages and sys.stderr.isatty():
        with suppress(KeyboardInterrupt):
            say("The page stays up until Ctrl-C.")
            browse(path, hosting.reopened())


def _introduce(run: ActiveRun, executor: Executor) -> None:
    board, config = run.scoreboard, run.config
    sandboxed = sum(entrant.sandboxed for entrant in config.entrants)
    room = games_at_once(config.entrants)
    concurrency = executor.concurrency or room
    if sandboxed and isinstance(executor, LocalExecutor):  # its games wait for a free core
        concurrency = min(concurrency, room)
    if board.complete:
        return say("Every game of this run has been played.")
    left = board.total - board.played
    games = "up to " * isinstance(config.plan, Sequential | Tuning) + counted(left, "game")
    seconds = _longest_game(config)
    estimate = f", at most about {roughly(seconds * left / concurrency)}" if seconds else ""
    agents = counted(len(config.entrants), "agent")
    if sandboxed:
        agents += f" ({sandboxed:,} in the sandbox)"
    say(f"{config.title}: {agents}, {games} to play{estimate}. Saving to {run.results.path}")
    crowded = isinstance(executor, LocalExecutor) and concurrency > room
    if crowded and any(entrant.limits.timed for entrant in config.entrants):
        warn(
            f"{concurrency} timed games at once on {counted(usable_cores(), 'core')}: agents will "
            "get less than their time, and may lose by it. Lower --concurrency, or use --cpu-time"
        )
    return None


def _longest_game(config: RunConfig) -> float | None:
    """For the mean pairing, if every entrant's time is limited; otherwise only play can tell."""
    moves = long_game(parse_game(config.game)) / 2
    total = 0.0
    for limits in (entrant.limits for entrant in config.entrants):
        bounds = [
            limits.move_time and limits.move_time * moves,
            limits.clock and limits.clock + limits.increment * moves,
            limits.cpu_time,
        ]
        if not any(bounds):
            return None
        total += min(bound for bound in bounds if bound)
    return 2 * total / len(config.entrants)
