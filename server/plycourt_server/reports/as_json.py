"""A run as JSON. Programs depend on these fields: add to them, and never rename one."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

from plycourt_protocol.wire.records import GameResult
from plycourt_server.model.entrant import Entrant
from plycourt_server.reports.grade_tables import game_grade_fields
from plycourt_server.reports.run_report import report_of
from plycourt_server.reports.summary import Summary
from plycourt_server.reports.weaknesses import agent_fields, colour_fields
from plycourt_server.store.results import Results


def json_report(summary: Summary, games: Iterable[GameResult]) -> Iterator[str]:
    """Yield the JSON of a run in pieces, a game to a line, so that none is too long to print."""
    yield "{"
    for key, value in run_fields(summary).items():
        yield f'"{key}": {_encode(value)},\n'
    yield '"games": ['
    for place, result in enumerate(games):
        fields = game_fields(result) | game_grade_fields(summary.grades, result)
        yield f"{',' if place else ''}\n{_encode(fields)}"
    yield "\n]}\n"


def agent_json(results: Results, summary: Summary, name: str) -> str:
    """Return the JSON of the report on where one agent loses."""
    return _encode(agent_fields(results, summary, name)) + "\n"


def run_fields(summary: Summary) -> dict[str, Any]:
    """Return all the fields of a run's JSON but its games."""
    config = summary.config
    report = report_of(summary)
    fields: dict[str, Any] = {
        "game": config.game,
        "format": config.format,
        "seed": config.seed,
        "complete": summary.complete,
        "distinct_games": summary.tally.games - summary.tally.repeated_games,
        "reasons": dict(summary.tally.endings()),
        "notes": summary.notices + report.remarks(),
        "machines": summary.about.machines,
        "sandbox": config.sandbox,
        "entrants": [*map(_entrant_fields, config.entrants)],
        "standings": summary.standings,
        "colours": {row.name: colour_fields(summary, row.name) for row in summary.standings},
    }
    fields |= report.json_fields()
    if summary.anchor is not None:
        fields["anchor"] = summary.anchor
    if report.staff:
        fields["staff"] = report.staff
    if summary.grades:
        fields["accuracy"] = summary.accuracies
    return fields


def _entrant_fields(entrant: Entrant) -> dict[str, Any]:
    fields = {"name": entrant.name, "spec": entrant.spec, "limits": entrant.limits}
    return fields | {"sandbox": entrant.sandboxed, "students": entrant.students}


def game_fields(result: GameResult) -> dict[str, Any]:
    """Return the fields of one game in the JSON."""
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
