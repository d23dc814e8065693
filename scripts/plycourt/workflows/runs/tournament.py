"""Checking a tournament's settings, all of them, before any game starts."""

import re
import secrets
from collections.abc import Sequence
from pathlib import Path

from plycourt.files import read_text
from plycourt.workflows.entrants import NO_OPTIONS, EntryOptions, Lineup, enter_all
from plycourt.workflows.games import open_game
from plycourt_agents.specs import default_agents
from plycourt_protocol.common.errors import InputError, unknown
from plycourt_protocol.games.interface import Game, fills_the_board
from plycourt_protocol.wire.limits import Limits
from plycourt_server.model.config import Gauntlet, Plan, RoundRobin, RunConfig, Swiss
from plycourt_server.model.entrant import Entrant
from plycourt_server.tournament import swiss
from plycourt_server.tournament.openings import Opening, choose_openings, read_openings

FORMATS = ("round-robin", "gauntlet", "swiss")
DEFAULT_OPENINGS = 4
DEFAULT_SEED = 1
MAX_SEED = 2**53  # which JSON still holds exactly
MAX_ROUNDS = 1_000_000


def configure(
    agents: Sequence[str] = (),
    *,
    entry: EntryOptions = NO_OPTIONS,
    game: str = "connect4",
    limits: Limits = Limits(),  # noqa: B008
    openings: int | str | Path = DEFAULT_OPENINGS,
    rounds: int | None = None,
    seed: int | None = None,
    format: str | None = None,
    staff: Sequence[str] = (),
) -> RunConfig:
    """Raises `InputError`. `openings` is a number, or a file of them."""
    rules = open_game(game)
    lineup = enter_all(agents or default_agents(rules), rules, limits, entry, staff=staff)
    entrants = lineup.players + lineup.staff
    if len(entrants) < 2:
        raise InputError("a tournament needs two agents or more; add one, such as random")
    plan = _plan(format or ("gauntlet" if staff else "round-robin"), lineup.staff)
    seed = choose_seed(seed, lineup)
    return RunConfig(
        game=rules.spec,
        entrants=entrants,
        plan=plan,
        openings=find_openings(rules, openings, seed),
        rounds=_rounds(rounds, plan, len(entrants)),
        seed=seed,
        limits=limits,
        sandbox=lineup.sandbox,
        shared=lineup.shared,
    )


def choose_seed(given: int | None, lineup: Lineup) -> int:
    """The seed of a run: the one that the user has given, or else the default for its agents."""
    if given is not None:
        return check_seed(given)
    return secret_seed() if lineup.is_class else DEFAULT_SEED


def secret_seed() -> int:
    """A seed that no student can know, or a bot could be a table of the games that it will meet."""
    return secrets.randbelow(MAX_SEED)


def check_seed(seed: int) -> int:
    if not 0 <= seed < MAX_SEED:
        raise InputError(f"--seed: {seed} is not a whole number from 0 to 2^53")
    return seed


def is_a_count(openings: str) -> bool:
    """Whether `--openings` gives a number, as opposed to a file."""
    return re.fullmatch(r"\s*[+-]?\d+\s*", openings) is not None


def find_openings(game: Game, openings: int | str | Path, seed: int) -> tuple[Opening, ...]:
    if isinstance(openings, str) and is_a_count(openings):
        openings = int(openings.strip()[:20])
    if isinstance(openings, int):
        # A small game that is not ours may have fewer than the default.
        or_fewer = openings == DEFAULT_OPENINGS and not fills_the_board(game)
        return choose_openings(game, openings, seed, or_fewer)
    if str(openings) != "-" and not Path(openings).exists():
        raise InputError(f'--openings: "{openings}" is neither a whole number nor a file')
    return read_openings(game, read_text(Path(openings)), str(openings))


def _plan(format: str, staff: Sequence[Entrant]) -> Plan:
    name = format.lower().replace("_", "-").replace(" ", "-")
    if name not in FORMATS:
        raise unknown("format", format, FORMATS)
    if (name == "gauntlet") != bool(staff):
        raise InputError("a gauntlet, and no other format, names its opponents with --staff AGENT")
    if staff:
        return Gauntlet(tuple(entrant.name for entrant in staff))
    return Swiss() if name == "swiss" else RoundRobin()


def _rounds(rounds: int | None, plan: Plan, entrants: int) -> int:
    if rounds is None:
        return swiss.default_rounds(entrants) if isinstance(plan, Swiss) else 1
    if not 1 <= rounds <= MAX_ROUNDS:
        raise InputError(f"--rounds: {rounds} is not a whole number from 1 to {MAX_ROUNDS:,}")
    if isinstance(plan, Swiss) and rounds > (most := swiss.max_rounds(entrants)):
        raise InputError(
            f"--rounds {rounds}: a Swiss of {entrants} agents is sure to avoid a rematch only up "
            f"to --rounds {most}; for more, play a round robin"
        )
    return rounds
