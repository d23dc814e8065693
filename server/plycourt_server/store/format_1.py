"""Opening a results file of format 1 as if it had the present format.

A reader sees it through temporary views, and the first write converts it for good. In format 1 the
players always alternated, a game's round followed from its number, a notice began with its agent's
name, and nobody's files were kept.
"""

import sqlite3
from statistics import mode

from msgspec import structs

from plycourt_protocol.wire.limits import LIMIT_OPTIONS, MAX_DEPTH, Limits
from plycourt_server.model.config import RunConfig

_VIEWS = """
CREATE TEMP VIEW games AS SELECT
    id, pair, game, first, second, opening, moves, winner, reason, faults, usage, host,
    (pair - 1) / {pairs_a_round} + 1 AS round,
    substr('{sides}', 1, json_array_length(moves)) AS sides
FROM main.games;
CREATE TEMP VIEW notices AS SELECT
    text,
    (
        SELECT json_extract(entrant.value, '$.name') AS name
        FROM main.run, json_each(run.value, '$.entrants') AS entrant
        WHERE run.key = 'config' AND instr(text, name || ': ') = 1
        ORDER BY length(name) DESC
    ) AS agent,
    'note' AS kind,
    rowid AS id
FROM main.notices;
CREATE TEMP VIEW logs AS SELECT *, NULL AS frames FROM main.logs;
CREATE TEMP TABLE files (digest, name, executable, content)
"""

_UPGRADE = """
PRAGMA foreign_keys = OFF; BEGIN IMMEDIATE;
CREATE TEMP TABLE new_games AS SELECT * FROM temp.games;
CREATE TEMP TABLE new_notices AS SELECT * FROM temp.notices;
DROP VIEW temp.games; DROP VIEW temp.notices; DROP VIEW temp.logs; DROP TABLE temp.files;
DROP VIEW main.moves; DROP TABLE main.games; DROP TABLE main.notices;
ALTER TABLE logs ADD COLUMN frames TEXT;
{schema}
INSERT INTO games SELECT * FROM new_games; DROP TABLE new_games;
INSERT INTO notices SELECT * FROM new_notices; DROP TABLE new_notices;
"""


def view_as_present(db: sqlite3.Connection, config: RunConfig) -> RunConfig:
    """Create the views, and return the configuration in its present form. Nothing is written."""
    views = _VIEWS.format(pairs_a_round=_pairs_a_round(config), sides="XO" * MAX_DEPTH)
    for statement in views.split(";"):  # executescript would end a reader's transaction
        db.execute(statement)
    return structs.replace(config, limits=_limits(config), format_1_entrants=len(config.entrants))


def begin_upgrade(db: sqlite3.Connection, schema: str) -> None:
    """Make the present tables, on a connection that has the views. The caller commits."""
    db.executescript(_UPGRADE.format(schema=schema))


def _pairs_a_round(config: RunConfig) -> int:
    size = len(config.entrants)
    match config.format:
        case "casual":
            return 2**62
        case "gauntlet":
            pairings = len(config.staff) * (size - len(config.staff))
        case "swiss":
            pairings = size // 2
        case _:
            pairings = size * (size - 1) // 2
    return pairings * len(config.openings)


def _limits(config: RunConfig) -> Limits:
    """Work out the run's own limits, which were not kept, from entrants that gave none."""
    plain = [
        entrant
        for entrant in config.entrants
        if not any(f"{o.name}=" in entrant.spec.lower().replace("_", "-") for o in LIMIT_OPTIONS)
    ]
    return mode([entrant.limits for entrant in plain or config.entrants] or [Limits()])
