"""`plycourt check`: the pre-flight test of an agent."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from rich.text import Text

from plycourt.commands.entry_flags import NO_ENTRY_FLAGS, EntryFlags
from plycourt.commands.flags import NO_LIMITS, LimitFlags
from plycourt.terminal import out
from plycourt.workflows.check.exam import Exam, game_file_to_check, set_exam
from plycourt.workflows.check.findings import Finding
from plycourt.workflows.check.rules import check_rules
from plycourt_agents.kinds.kind import AgentSpec
from plycourt_protocol.common.text import counted, printable
from plycourt_protocol.common.units import parse_duration
from plycourt_server.model.entrant import Entrant
from plycourt_server.referee.options import RefereeOptions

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
    entry_options = entry.options()
    if game_file := game_file_to_check(agent, game, entry_options):
        _print(f"Checking the game {game_file}", "bold")
        findings = (_shown(finding) for finding in check_rules(Path(game_file.strip())))
        return 0 if _verdict(game_file, findings) else 1
    assert agent is not None
    exam = set_exam(
        agent,
        game=game,
        moves=moves,
        positions=positions,
        limits=limits.parse(),
        entry=entry_options,
        options=RefereeOptions(start_seconds=parse_duration(start_time)),
        in_process=in_process,
    )
    failed = []
    with exam.enter(agent) as (candidates, is_collection):
        for spec, entrant in candidates:
            if not _passes(exam, spec, entrant):
                failed.append(entrant.name)
            if is_collection:
                out.print()
    if is_collection:
        passed = f"{len(candidates) - len(failed)} of {len(candidates)} passed"
        _print(f"{passed}; these did not: {', '.join(failed)}" if failed else passed, "bold")
    return 1 if failed else 0


def _passes(exam: Exam, spec: AgentSpec, entrant: Entrant) -> bool:
    """Check one agent, show each finding, and return whether none was a failure."""
    where = ", in the sandbox" if entrant.sandboxed else ""
    _print(f"Checking {spec.name} at {exam.game.spec}{where}", "bold")
    findings = exam.run(spec, entrant, _show)
    if exam.suite:
        right = sum(finding.grade == "ok" for finding in findings)
        _print(f"{right:,} of {counted(len(exam.suite), 'position')} right.", "")
    return _verdict(spec.name, findings)


def _verdict(name: str, findings: Iterable[Finding]) -> bool:
    """Print whether the agent or the game passed, and return that."""
    if failures := sum(finding.grade == "FAIL" for finding in findings):
        _print(f"{name} failed {counted(failures, 'check')}.", STYLES["FAIL"])
    else:
        _print(f"{name} passed.", "bold green")
    return not failures


def _shown(finding: Finding) -> Finding:
    _show(finding)
    return finding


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
