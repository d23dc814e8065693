"""`plycourt check`: the pre-flight test of an agent."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.text import Text

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, LimitFlags
from plycourt.files import read_text
from plycourt.terminal import out
from plycourt.workflows.check.exam import Exam, candidates, likely_game
from plycourt.workflows.check.findings import Finding
from plycourt.workflows.check.rules import check_rules, is_game_file
from plycourt.workflows.check.suite import read_suite
from plycourt.workflows.games import names_a_file, open_game
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_protocol.common.errors import InputError
from plycourt_protocol.common.text import counted, printable
from plycourt_protocol.common.units import parse_duration
from plycourt_protocol.games.interface import Game
from plycourt_protocol.games.notation import outcome_in_words, play_moves, read_moves
from plycourt_server.model.entrant import Entrant

STYLES = {"ok": "green", "note": "cyan", "warn": "yellow", "FAIL": "bold red"}
MAX_EVIDENCE_LINES = 30
INDENT = 6


def run(
    agent: str | None = None,
    /,
    *,
    game: str | None = None,
    moves: str | None = None,
    positions: Annotated[Path | None, Parameter(allow_leading_hyphen=True)] = None,
    in_process: Annotated[bool, Parameter(alias="--debug")] = False,
    start_time: str = "60s",
    entry: EntryFlags = NO_ENTRY_FLAGS,
    limits: LimitFlags = NO_LIMITS,
) -> int:
    """Test an agent or a game file before using it. The exit status is 1 if a check fails.

    Args:
        agent: Such as my_bot.py, my_eval.py, "cmd:node bot.js", a folder or zip file of bots, or
            my_game.py.
        game: With any options; connect4 unless given, or the agent is for another game.
        moves: Ask only for the position after these moves.
        positions: Ask only for those in this file, each with its right moves: "4453: 4 5".
        in_process: Run it in this process, with no limit enforced, so that a debugger works.
        start_time: How long it may take to load and say that it is ready.
    """
    if agent is None and not (game and names_a_file(game)):
        raise InputError(
            "name the agent or the game file to check, as in: plycourt check my_bot.py"
        )
    if agent is None or is_game_file(agent):
        agent = agent or game or ""
        if entry.sandbox or entry.share:
            raise InputError(
                "a game's rules run in the referee, outside any sandbox; drop --sandbox and --share"
            )
        _print(f"Checking the game {agent}", "bold")
        findings = (_shown(finding) for finding in check_rules(Path(agent.strip())))
        return 0 if _verdict(agent, findings) else 1
    rules = open_game(game) if game else likely_game(agent)
    position = None if moves is None else _read_position(rules, moves)
    if moves is not None and positions is not None:
        raise InputError("--moves and --positions each say what to ask; use only one")
    suite = read_suite(rules, read_text(positions), str(positions)) if positions else ()
    exam = Exam(rules, limits.parse(), parse_duration(start_time), in_process, position, suite)
    with candidates(agent, rules, entry.share) as field:
        entrants = exam.enter(field, entry.options())
        failed = []
        for submission, entrant in zip(field.submissions, entrants, strict=True):
            if not _passes(exam, submission.spec, entrant):
                failed.append(entrant.name)
            if field.name:
                out.print()
    if field.name:
        passed = f"{len(entrants) - len(failed)} of {len(entrants)} passed"
        _print(f"{passed}; these did not: {', '.join(failed)}" if failed else passed, "bold")
    return 1 if failed else 0


def _passes(exam: Exam, spec: AgentSpec, entrant: Entrant) -> bool:
    where = ", in the sandbox" * entrant.sandboxed
    _print(f"Checking {spec.name} at {exam.game.spec}{where}", "bold")
    findings = exam.sit(spec, entrant, _show)
    if exam.suite:
        right = sum(finding.grade == "ok" for finding in findings)
        _print(f"{right:,} of {counted(len(exam.suite), 'position')} right.", "")
    return _verdict(spec.name, findings)


def _verdict(name: str, findings: Iterable[Finding]) -> bool:
    if failures := sum(finding.grade == "FAIL" for finding in findings):
        _print(f"{name} failed {counted(failures, 'check')}.", STYLES["FAIL"])
    else:
        _print(f"{name} passed.", "bold green")
    return not failures


def _shown(finding: Finding) -> Finding:
    _show(finding)
    return finding


def _read_position(game: Game, text: str) -> list[str]:
    moves = read_moves(game, text)
    if game.is_over(state := play_moves(game, moves)):
        raise InputError(f"--moves: the game is over ({outcome_in_words(game, state)})")
    return [game.move_name(move) for move in moves]


def _print(line: str, style: str) -> None:
    out.print(Text(printable(line), style), soft_wrap=True)


def _show(finding: Finding) -> None:
    words = Text(printable(finding.title))
    if finding.detail:
        words.append(f": {printable(finding.detail)}", "dim" if finding.grade == "ok" else "")
    label = Text(finding.grade.ljust(INDENT), STYLES[finding.grade])
    # A pipe gets whole lines, which can be searched.
    lines = words.wrap(out, out.width - INDENT) if out.is_terminal else [words]
    out.print(label + Text("\n" + " " * INDENT).join(lines), soft_wrap=True)
    evidence = finding.evidence.splitlines()
    if len(evidence) > MAX_EVIDENCE_LINES:
        evidence[MAX_EVIDENCE_LINES // 2 : -MAX_EVIDENCE_LINES // 2] = ["..."]
    for line in evidence:
        _print(" " * (INDENT + 2) + line.expandtabs(), "")
