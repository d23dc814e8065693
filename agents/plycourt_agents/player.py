"""What every kind of agent is to the client that plays it: something that chooses a move."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from plycourt_agents.budget import Budget
from plycourt_protocol.games.interface import State
from plycourt_protocol.search_report import SearchReport


class Choice(NamedTuple):
    move: int
    search: SearchReport | None = None


class Player(Protocol):
    """An agent loaded for one game's rules. Loading and compiling are done by then."""

    @property
    def notes(self) -> Sequence[str]:
        """Lines that its user should see once, such as why it runs interpreted."""

    def new_game(self, seed: int) -> None:
        """Forget the last game. This runs on no clock."""

    def choose(self, state: State, budget: Budget) -> Choice:
        """A move for an unfinished position."""


class NotAMove(Exception):
    """Raised by `choose` when a user's bot returns something that is no move of the game.

    The client sends the message as the move, so the referee rules it illegal and keeps it.
    """
