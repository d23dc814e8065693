"""A study's settings, all checked before any game starts, and the agents that they call for."""

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from plycourt.workflows.entrants import enter
from plycourt.workflows.study.positions import find_positions
from plycourt.workflows.tournament import check_seed
from plycourt_agents.evaluators import EVALUATORS, default_evaluator
from plycourt_agents.search.algorithms import ALGORITHMS
from plycourt_agents.specs import parse_agent
from plycourt_protocol.errors import InputError
from plycourt_protocol.games import default_depth, parse_game
from plycourt_protocol.games.interface import Game
from plycourt_protocol.limits import MAX_DEPTH, Limits, parse_limits
from plycourt_protocol.units import parse_duration
from plycourt_server.model.entrant import Entrant
from plycourt_server.tournament.openings import Opening, openings_up_to

RICH_KNIGHT, RUSSELL_NORVIG, BASELINE = "minimax-ab", "alpha-beta", "minimax"
PRUNING = (RICH_KNIGHT, RUSSELL_NORVIG)
REFERENCE_DEPTH = 4
MOST_EVALUATORS = 12
MOST_DEPTHS = 12


class Evaluator(NamedTuple):
    name: str
    typed: str
    file: Path | None
    entrant: Entrant
    """It with some algorithm, entered once, so that an edit during the study changes nothing."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """A study as the user asks for it. Each field but the first is the flag of its name."""

    evaluators: Sequence[str] = ()
    game: str = "connect4"
    depth: str | None = None
    reference: str | None = None
    positions: str = "8"
    repeats: int = 5
    openings: int = 16
    match_depth: int | None = None
    margin: float | None = None
    extend: int = 2
    interpreted: bool = False
    seed: int = 1
    grade_time: str = "10s"
    watchdog: str | None = None


@dataclass(frozen=True, kw_only=True)
class Design:
    settings: Settings
    game: Game
    evaluators: Sequence[Evaluator]
    depths: Sequence[int]
    """Rising. The runs are played at each, and the fixed positions searched at the last."""
    limits: Limits
    reference: Entrant
    positions: Sequence[Opening]
    openings: Sequence[Opening]
    grade_seconds: float

    @property
    def depth(self) -> int:
        return self.depths[-1]

    def agent(
        self, algorithm: str, evaluator: Evaluator, *options: str, depth: int | None = None
    ) -> Entrant:
        limits = structs.replace(self.limits, depth=depth or self.depth)
        tail = "".join(f",{option}" for option in options) + _mode(self.settings)
        *launcher, text = evaluator.entrant.command
        own_depth = [f"depth={limits.depth}"] * (limits.depth != self.depth)
        name = ",".join([f"{algorithm}+{evaluator.name}", *options, *own_depth])
        return structs.replace(
            evaluator.entrant,
            name=name,
            spec=f"{algorithm}+{evaluator.typed}{tail}",
            limits=limits,
            command=(*launcher, f"{algorithm}+{text.partition('+')[2]}{tail}"),
        )

    def command(self) -> str:
        """The command for this study, with its defaults spelt out, since they may change."""
        flags = vars(self.settings) | {
            "game": self.game.spec,
            "depth": ",".join(map(str, self.depths)),
            "reference": _reference(self.settings, self.game),
        }
        del flags["evaluators"]
        words = ["plycourt", "study", *(evaluator.typed for evaluator in self.evaluators)]
        for name, value in flags.items():
            if value is not None and value is not False:
                words += [f"--{name.replace('_', '-')}", *[str(value)] * (value is not True)]
        return shlex.join(words)


def at_depth(entrant: Entrant, depth: int) -> Entrant:
    """It keeps its name, so that its warm process answers."""
    return structs.replace(entrant, limits=structs.replace(entrant.limits, depth=depth))


def design_study(settings: Settings) -> Design:
    """Raises `InputError`."""
    game, seed = parse_game(settings.game), check_seed(settings.seed)
    depths = _depths(settings.depth, game)
    limits = parse_limits({"depth": depths[-1], "watchdog": settings.watchdog})
    _check_range("--repeats", settings.repeats, 1, 100)
    _check_range("--openings", settings.openings, 1, 1000)
    _check_range("--extend", settings.extend, 1, 32)
    if settings.match_depth is not None:
        _check_range("--match-depth", settings.match_depth, 1, MAX_DEPTH)
    if settings.margin is not None:
        _check_range("--margin", settings.margin, 0, 10**12)
    reference = enter(_reference(settings, game), game, limits)
    if reference.is_remote:
        raise InputError("--reference: a study starts its own opponent; name an agent, like random")
    return Design(
        settings=settings,
        game=game,
        evaluators=_evaluators(settings.evaluators or list(EVALUATORS[game.name]), game),
        depths=depths,
        limits=limits,
        reference=structs.replace(reference, name="reference"),
        positions=find_positions(game, settings.positions, seed),
        openings=openings_up_to(game, settings.openings, seed) or [()],
        grade_seconds=_grade_seconds(settings.grade_time),
    )


def _reference(settings: Settings, game: Game) -> str:
    depth = min(REFERENCE_DEPTH, default_depth(game))
    usual = f"{RUSSELL_NORVIG}+{default_evaluator(game)},depth={depth}{_mode(settings)}"
    return settings.reference or usual


def _mode(settings: Settings) -> str:
    return ",compiled=false" * settings.interpreted


def _grade_seconds(text: str) -> float:
    try:
        return parse_duration(text, allow_zero=True)
    except InputError as error:
        raise InputError(f"--grade-time: {error}") from None


def _depths(text: str | None, game: Game) -> list[int]:
    if text is None:
        return [default_depth(game)]
    words = re.split(r"[\s,]+", text.strip(" ,"))
    depths = sorted({parse_limits({"depth": word}).depth or 0 for word in words})
    if len(depths) > MOST_DEPTHS:
        raise InputError(f"--depth: {len(depths)} depths are more than the limit of {MOST_DEPTHS}")
    return depths


def _evaluators(texts: Sequence[str], game: Game) -> list[Evaluator]:
    found: dict[str | Path | None, str] = {}
    for text in texts:
        for word in [text] if os.path.lexists(text) else text.split(","):
            # Both algorithms run with every evaluator, so alpha-beta+mine.py means mine.py.
            kind, _, rest = word.strip().partition("+")
            typed = rest if kind.lower() in ALGORITHMS and rest else word.strip()
            found.setdefault(parse_agent(f"{RUSSELL_NORVIG}+{typed}", game).evaluator, typed)
    if len(found) > MOST_EVALUATORS:
        raise InputError(f"{len(found)} evaluators are more than the limit of {MOST_EVALUATORS}")
    files = [key.name for key in found if isinstance(key, Path)]
    entered = {key: enter(f"{RUSSELL_NORVIG}+{found[key]}", game, Limits()) for key in found}
    return [
        Evaluator(key.name if files.count(key.name) == 1 else typed, typed, key, entered[key])
        if isinstance(key, Path)
        else Evaluator(str(key), str(key), None, entered[key])
        for key, typed in found.items()
    ]


def _check_range(flag: str, value: float, low: int, high: int) -> None:
    if not low <= value <= high:
        raise InputError(f"{flag}: {value} is not from {low} to {high:,}")
