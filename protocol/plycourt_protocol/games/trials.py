"""Putting somebody else's rules to the test. Whatever is wrong is raised as a `RulesError`."""

from collections import deque
from random import Random
from time import monotonic

from plycourt_protocol.games.external import ExternalGame, ExternalState
from plycourt_protocol.text import shorten

EXPLORING_SECONDS = 5.0
MOST_EXPLORED = 1_000_000


def random_game(game: ExternalGame, chance: Random) -> ExternalState:
    """Play one, using every function of the rules on the way. Returns its last state."""
    state = game.initial()
    if game.is_over(state):
        raise game.failure("legal_moves gives none in the initial state")
    while True:
        before = _imprint(state)
        moves = list(game.named_moves(state).values())
        game.to_move(state), game.grid(state), game.text(state), game.canonical(state)
        _require_unchanged(game, state, before, "merely looking at it")
        if not moves:
            game.winner(state)
            return state
        game.square(state, move := chance.choice(moves))
        after = game.result(state, move)
        _require_unchanged(game, state, before, f"result, with the move {move!r},")
        state = after


def explore(game: ExternalGame, start: ExternalState) -> None:
    """Look for an error among the positions that follow, the nearest first, and in random games."""
    deadline, chance = monotonic() + EXPLORING_SECONDS, Random(0)
    waiting, seen = deque([start]), {start.own}
    while waiting and monotonic() < deadline:
        for move in game.legal_moves(state := waiting.popleft()):
            after = game.result(state, move)
            game.to_move(after), game.winner(after)
            if after.own not in seen and len(seen) < MOST_EXPLORED:
                seen.add(after.own)
                waiting.append(after)
        if chance.random() < 0.02:
            while moves := game.legal_moves(state):
                state = game.result(state, chance.choice(moves))
            game.winner(state)


def _imprint(state: ExternalState) -> tuple[int, str]:
    """An object may be hashed and shown by its identity, so its attributes count too."""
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
