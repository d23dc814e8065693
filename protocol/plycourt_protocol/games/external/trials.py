"""Putting somebody else's rules to the test. Whatever is wrong is raised as a `RulesError`.

Run each trial with `hangs.watched`, so that a hang is raised likewise.
"""

from collections import deque
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from enum import Enum
from random import Random
from time import monotonic

from plycourt_protocol.common.text import shorten
from plycourt_protocol.games.external.game import ExternalGame, ExternalState
from plycourt_protocol.games.external.game_file import FileRules
from plycourt_protocol.games.external.rules import PASSED, Trail
from plycourt_protocol.games.interface import Game

REPEATED_GAMES = 3
MAX_EXPLORED = 1_000_000
SHARE_PLAYED_OUT = 0.02  # of the explored positions

PASS = ""
"""Among the names of moves, a `pass_turn`. No move may have an empty name."""


def random_game(game: ExternalGame, chance: Random) -> ExternalState:
    """Play a random game, using every function of the rules on the way. Returns its last state."""
    state = game.initial()
    if game.is_over(state):
        raise game.failure("legal_moves gives none in the initial state")
    while True:
        before = _imprint(state)
        moves = list(game.named_moves(state).values())
        game.to_move(state)
        game.grid(state)
        game.text(state)
        game.canonical(state)
        _require_unchanged(game, state, before, "merely looking at it")
        if not moves:
            game.winner(state)
            return state
        move = chance.choice(moves)
        game.square(state, move)
        after = game.result(state, move)
        _require_unchanged(game, state, before, f"result, with the move {move!r},")
        state = after


def require_repeatable(game: ExternalGame, rules: FileRules) -> None:
    """Play some random games, and then play them again, by the same rules and by a second copy.

    Reading the source finds the usual kinds of chance. This finds a library's, and a variable that
    remembers earlier calls, unless they show only rarely.
    """
    ends = [random_game(game, Random(seed)) for seed in range(REPEATED_GAMES)]
    second_copy = ExternalGame(FileRules(rules.name, rules.source))
    for end in reversed(ends):
        for copy in (second_copy, game):
            require_same_position(copy, names_in(end.trail), end)


def require_same_position(game: Game, moves: Sequence[str], state: ExternalState) -> None:
    """Raise `RulesError` unless these moves, which led to `state` once, lead to it again."""
    assert isinstance(game, ExternalGame)
    again = _play_while_legal(game, moves)
    if again.ply != state.ply or _plain_data(again.own) != _plain_data(state.own):
        raise game.failure(
            f"the same moves ({shorten(' '.join(moves), 100)}) led once to {state!r:.200} and once "
            f"to {again!r:.200}. The rules must use no chance, and no variable that changes"
        )


def names_in(trail: Trail) -> list[str]:
    """A game file's moves from the start, each by its name. A `pass_turn` has the name `PASS`."""
    names = []
    while trail:
        trail, move = trail
        names.append(PASS if move is PASSED else str(move).strip())
    return names[::-1]


def explore(game: Game, moves: Sequence[str], seconds: float) -> None:
    """Look for a fault in the position after the moves, as far as those are legal.

    For as many `seconds`, the positions that follow are tried too: the nearest first, and some in
    random games.
    """
    assert isinstance(game, ExternalGame)
    start = _play_while_legal(game, moves)
    deadline = monotonic() + seconds
    chance = Random(0)
    waiting = deque([start])
    seen = {start.own}
    while waiting:
        state = waiting.popleft()
        _ask_about(game, state)
        for move in game.legal_moves(state):
            after = game.result(state, move)
            if after.own not in seen and len(seen) < MAX_EXPLORED:
                seen.add(after.own)
                waiting.append(after)
        if monotonic() > deadline:
            return
        if chance.random() < SHARE_PLAYED_OUT:
            while legal := game.legal_moves(state):
                state = game.result(state, chance.choice(legal))
            game.winner(state)


def _ask_about(game: ExternalGame, state: ExternalState) -> None:
    """Call every function that an agent may call in this position, other than `result`."""
    game.to_move(state)
    game.winner(state)
    game.grid(state)
    game.text(state)
    game.canonical(state)
    for move in game.named_moves(state).values():
        game.square(state, move)
    if not game.is_over(state):
        game.pass_turn(state)
        if isinstance(game.rules, FileRules) and game.rules.can_evaluate:
            game.rules.evaluate_state(state.own)


def _play_while_legal(game: ExternalGame, moves: Sequence[str]) -> ExternalState:
    state = game.initial()
    for name in moves:
        legal = game.named_moves(state)
        if name in legal:
            state = game.result(state, legal[name])
        elif name == PASS and legal:
            state = game.pass_turn(state)
        else:
            break
    return state


def _plain_data(value: object) -> object:
    """As much of a state as can be compared between two copies of a file, whose classes differ."""
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, int | str | bytes):
        return value
    if isinstance(value, float):
        return repr(value)  # as nan is unequal to itself
    if isinstance(value, tuple):
        return tuple(map(_plain_data, value))
    if isinstance(value, frozenset):
        return frozenset(map(_plain_data, value))
    if is_dataclass(value) and value.__dataclass_params__.eq:  # type: ignore[union-attr]
        return tuple(_plain_data(getattr(value, f.name)) for f in fields(value) if f.compare)
    return type(value).__name__


def _imprint(state: ExternalState) -> tuple[int, str]:
    """A record of a state's contents, which differs if the state is changed in place.

    An object may be hashed and shown by its identity, so its attributes count too.
    """
    own = state.own
    parts = [own, *own] if isinstance(own, tuple) else [own]
    return hash(own), repr([(part, getattr(part, "__dict__", None)) for part in parts])


def _require_unchanged(
    game: ExternalGame, state: ExternalState, before: tuple[int, str], culprit: str
) -> None:
    if _imprint(state) != before:
        raise game.failure(
            f"{culprit} changed the state in place, to {shorten(repr(state), 200)}. A search comes "
            "back to it, so build a new state and leave the old one as it is"
        )
