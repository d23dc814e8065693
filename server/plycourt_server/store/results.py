"""Reading and writing the contents of an open results file."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from plycourt_protocol.errors import InputError, PlycourtError
from plycourt_protocol.records import Fault, GameRecord, GameResult, MoveRecord, Usage
from plycourt_server.model.config import RunConfig
from plycourt_server.model.machine import Machine

T = TypeVar("T")

_COLUMNS = "id, pair, game, first, second, opening, moves, winner, reason, faults, usage, host"
_RECORDS = (
    f"SELECT {_COLUMNS}, log, first_output, second_output FROM games JOIN logs ON game_id = id"
)
_BETWEEN = "(:a IS NULL OR :a IN (first, second)) AND (:b IS NULL OR :b IN (first, second))"
# With a write-ahead log, a commit survives the process without waiting for the disk.
_WRITING = "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;"

_read_moves = msgspec.json.Decoder(list[str]).decode
_read_faults = msgspec.json.Decoder(list[Fault]).decode
_read_usage = msgspec.json.Decoder(tuple[Usage, Usage]).decode
_read_log = msgspec.json.Decoder(list[MoveRecord]).decode


class About(msgspec.Struct, frozen=True, kw_only=True):
    """Where a run came from."""

    version: str
    created: str
    machines: list[Machine]
    """The first began the run; the others joined it or resumed it."""


def to_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path} is damaged ({error}); it was left as it is")


class Results:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self.path = path
        self._db = connection
        self._has_written = False
        self.config = self._setting("config", RunConfig)
        self.about = self._setting("about", About)

    def count(self, a: str | None = None, b: str | None = None) -> int:
        """How many games there are, of those that `a` and `b` played in."""
        ((number,),) = self._rows(f"SELECT count(*) FROM games WHERE {_BETWEEN}", {"a": a, "b": b})
        return int(number)

    def games(
        self, a: str | None = None, b: str | None = None, *, skip: int = 0, most: int = -1
    ) -> Iterator[GameResult]:
        """The games that `a` and `b` played in, in order of id, without their logs."""
        query = (
            f"SELECT {_COLUMNS} FROM games WHERE {_BETWEEN} ORDER BY id LIMIT :most OFFSET :skip"
        )
        with self._reading():
            for row in self._db.execute(query, {"a": a, "b": b, "skip": skip, "most": most}):
                yield _result(row)

    def records(self) -> Iterator[GameRecord]:
        with self._reading():
            for row in self._db.execute(f"{_RECORDS} ORDER BY id"):
                yield _record(row)

    def record(self, game_id: int) -> GameRecord:
        if abs(game_id) < 2**63 and (rows := self._rows(f"{_RECORDS} WHERE id = ?", [game_id])):
            with self._reading():
                return _record(rows[0])
        ((low, high),) = self._rows("SELECT min(id), max(id) FROM games")
        there = f"its games run from {low} to {high}" if low else "it has none yet"
        raise InputError(f"{self.path} has no game {game_id}; {there}")

    def notices(self) -> list[str]:
        return [text for (text,) in self._rows("SELECT text FROM notices ORDER BY rowid")]

    def grades(self, game: str, kind: type[T]) -> dict[str, T]:
        rows = self._rows("SELECT position, grade FROM grades WHERE game = ?", [game])
        with self._reading():
            return {position: msgspec.json.decode(grade, type=kind) for position, grade in rows}

    def add(self, record: GameRecord, notices: Iterable[str] = ()) -> None:
        """One transaction, so a game is in the file whole or not at all."""
        r = record.result
        game = (r.id, r.pair, r.game, r.first, r.second, to_json(r.opening), to_json(r.moves))
        ending = (r.winner, r.reason, to_json(r.faults), to_json(r.usage), r.host)
        with self._writing():
            self._db.execute("INSERT INTO games VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", game + ending)
            log = (r.id, to_json(record.log), *record.output)
            self._db.execute("INSERT INTO logs VALUES (?,?,?,?)", log)
            self._add_notices(notices)

    def add_grades(self, game: str, grades: Mapping[str, object]) -> None:
        rows = [(game, position, to_json(grade)) for position, grade in grades.items()]
        with self._writing():
            self._db.executemany("INSERT OR REPLACE INTO grades VALUES (?,?,?)", rows)

    def add_machine(self, machine: Machine) -> None:
        if machine not in self.about.machines:
            self.about.machines.append(machine)
            with self._writing():
                self._set("about", self.about)

    def reconfigure(self, config: RunConfig, forget: Sequence[str], notices: Iterable[str]) -> None:
        """Replace the configuration, and delete the games of the entrants in `forget`."""
        for _ in self.games():  # a damaged file is refused before it is changed
            pass
        with self._writing():
            self._set("config", config)
            for name in forget:
                self._db.execute("DELETE FROM games WHERE ? IN (first, second)", [name])
                self._db.execute("DELETE FROM notices WHERE instr(text, ?) = 1", [f"{name}: "])
            self._add_notices(notices)
        self.config = config

    def _add_notices(self, notices: Iterable[str]) -> None:
        for notice in notices:
            self._db.execute("INSERT OR IGNORE INTO notices VALUES (?)", [notice])

    def _setting(self, key: str, kind: type[T]) -> T:
        with self._reading():
            ((value,),) = self._rows("SELECT value FROM run WHERE key = ?", [key])
            return msgspec.json.decode(value, type=kind)

    def _set(self, key: str, value: object) -> None:
        self._db.execute("INSERT OR REPLACE INTO run VALUES (?, ?)", [key, to_json(value)])

    def _rows(self, query: str, values: Sequence[Any] | Mapping[str, Any] = ()) -> list[Any]:
        with self._reading():
            return self._db.execute(query, values).fetchall()

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except InputError:
            raise
        except (sqlite3.Error, ValueError, TypeError) as error:
            raise damaged(self.path, error) from None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            if not self._has_written:  # not sooner: a file that is refused must stay as it was
                self._db.executescript(_WRITING)
                self._has_written = True
            with self._db:
                yield
        except sqlite3.Error as error:
            raise PlycourtError(
                f"cannot write to {self.path}: {error}. Is the disk full? What was saved is safe"
            ) from None


def _result(row: Sequence[Any]) -> GameResult:
    return GameResult(
        id=row[0],
        pair=row[1],
        game=row[2],
        first=row[3],
        second=row[4],
        opening=_read_moves(row[5]),
        moves=_read_moves(row[6]),
        winner=row[7],
        reason=row[8],
        faults=_read_faults(row[9]),
        usage=_read_usage(row[10]),
        host=row[11],
    )


def _record(row: Sequence[Any]) -> GameRecord:
    return GameRecord(_result(row), _read_log(row[12]), (row[13], row[14]))
