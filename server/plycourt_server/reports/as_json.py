"""A run as JSON. Programs depend on these fields: add to them, and never rename one."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.config import League, Sweep
from plycourt_server.model.entrant import Entrant
from plycourt_server.reports.grade_tables import game_grade_fields
from plycourt_server.reports.league import standing_fields, version_rows
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.sweep import sweep_rows
from plycourt_server.reports.tuning import tuning_fields
from plycourt_server.reports.weaknesses import agent_fields, colour_fields
from plycourt_server.store.results import Results


def json_report(summary: Summary, games: Iterable[GameResult]) -> Iterator[str]:
    """The document in pieces, a game to a line, so that no run is too long to print."""
    yield "{"
    for key, value in run_fields(summary).items():
        yield f'"{key}": {_encode(value)},\n'
    yield '"games": ['
    for place, result in enumerate(games):
        fields = game_fields(result) | game_grade_fields(summary.grades, result)
        yield f"{',' if place else ''}\n{_encode(fields)}"
    yield "\n]}\n"


def agent_json(results: Results, summary: Summary, name: str) -> str:
    return _encode(agent_fields(results, summary, name)) + "\n"


def run_fields(summary: Summary) -> dict[str, Any]:
    config = summary.config
    fields: dict[str, Any] = {
        "game": config.game,
        "format": config.format,
        "seed": config.seed,
        "complete": summary.complete,
        "distinct_games": summary.tally.games - summary.tally.repeated_games,
        "reasons": dict(summary.tally.endings()),
        "notes": summary.notices + summary.remarks,
        "machines": summary.about.machines,
        "sandbox": config.sandbox,
        "entrants": [*map(_entrant_fields, config.entrants)],
        "standings": summary.standings,
        "colours": {row.name: colour_fields(summary, row.name) for row in summary.standings},
    }
    if summary.match is not None:
        test = summary.match.test
        fields["comparison"] = {
            "verdict": test.verdict,
            "sentence": summary.match.conclusion(),
            "pairs": test.counts,
            "distinct_pairs": test.distinct_pairs,
            "log_likelihood_ratio": test.ratio,
            "bounds": [test.lower_bound, test.upper_bound],
            "elo": test.advantage.elo if test.pairs else None,
            "elo_low": test.advantage.low if test.pairs else None,
            "elo_high": test.advantage.high if test.pairs else None,
        }
    if summary.leaderboard and isinstance(config.plan, League):
        fields["standings"] = standing_fields(summary.leaderboard)
        fields["versions"] = version_rows(config.plan, summary.leaderboard)
        fields |= {"anchor": summary.leaderboard.anchor, "deadline": config.plan.deadline}
    if summary.tuning is not None:
        fields |= tuning_fields(summary.tuning)
    if isinstance(config.plan, Sweep):
        steps = [step._asdict() for step in sweep_rows(summary)]
        fields["ladder"] = {"varied": config.plan.varied, "steps": steps}
    if summary.rounds:
        fields["rounds"] = [each._asdict() for each in summary.rounds]
    if summary.anchor is not None:
        fields["anchor"] = summary.anchor
    if summary.staff:
        fields["staff"] = summary.staff
    if summary.grades:
        fields["accuracy"] = summary.accuracies
    return fields


def _entrant_fields(entrant: Entrant) -> dict[str, Any]:
    fields = {"name": entrant.name, "spec": entrant.spec, "limits": entrant.limits}
    return fields | {"sandbox": entrant.sandboxed, "students": entrant.students}


def game_fields(result: GameResult) -> dict[str, Any]:
    return {
        "id": result.id,
        "first": result.first,
        "second": result.second,
        "opening": result.opening,
        "moves": result.moves,
        "path_length": len(result.moves),
        "winner": result.winner and result.name(result.winner),
        "reason": result.reason,
        "faults": [
            {"agent": result.name(f.side), **msgspec.structs.asdict(f)} for f in result.faults
        ],
        "game": result.game,
        "host": result.host,
    }


def _encode(value: object) -> str:
    text = msgspec.json.encode(value).decode()
    if text.isprintable():
        return text
    # JSON lets DEL and the C1 controls through, and a terminal would obey them.
    return "".join(c if c.isprintable() else json.dumps(c)[1:-1] for c in text)
