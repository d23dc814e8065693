"""The agent that plays any legal move."""

from collections.abc import Sequence
from random import Random

from plycourt_agents.kinds.kind import AgentKind
from plycourt_client.player import Budget, Choice
from plycourt_protocol.games.interface import Game, State


class RandomMover:
    """A `Player` that chooses uniformly among the legal moves."""

    notes: Sequence[str] = ()

    def __init__(self, game: Game) -> None:
        self._game = game
        self._random = Random(0)

    def new_game(self, seed: int) -> None:
        """Seed its choices, so that the game can be repeated."""
        self._random.seed(seed)

    def choose(self, state: State, budget: Budget) -> Choice:
        """Choose any legal move."""
        return Choice(self._random.choice(self._game.legal_moves(state)))


KINDS = (
    AgentKind("random", "any legal move, by the game's seed", lambda _, game: RandomMover(game)),
)
