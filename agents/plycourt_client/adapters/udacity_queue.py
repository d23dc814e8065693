"""A `my_custom_player.py` from the newer form of Udacity's project, unchanged.

Its `get_action` puts ever better actions in a queue until it is cut off, and the last one counts.
"""

import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from types import FrameType
from typing import Any

from plycourt_client.adapters import udacity_state
from plycourt_client.adapters.answers import no_move
from plycourt_client.adapters.udacity import COURSE_SECONDS, player_class
from plycourt_client.adapters.udacity_state import from_rows, move_for
from plycourt_client.adapters.user_files import UserFile, import_file
from plycourt_client.player import Budget, Choice, NotAMove
from plycourt_protocol.games.interface import Game, State

STAND_INS = dict.fromkeys(("isolation", "isolation.isolation", "sample_players"), udacity_state)
SPARE_SECONDS = 0.002  # to unwind its search and send the move
AGAIN_SECONDS = 0.001  # for an agent whose bare `except` swallows the first interruption


class CutOff(BaseException):
    """Raised within `get_action` when its time is up. `except Exception` does not catch it."""


class Queue:
    """The queue in which an agent puts its actions. It keeps only the last one."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.last: list[Any] = []

    def put(self, action: Any, block: bool = True, timeout: float | None = None) -> None:
        """Keep this action, or raise `CutOff` if time is up and there is already one."""
        if self.last and self._budget.time_left() < SPARE_SECONDS:
            raise CutOff
        self.last = [action]

    put_nowait = put

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        """Remove and return the last action."""
        return self.last.pop()

    get_nowait = get

    def qsize(self) -> int:
        """Return the number of actions held, which is 0 or 1."""
        return len(self.last)

    def empty(self) -> bool:
        """Whether no action is held."""
        return not self.last


class UdacityQueue:
    """The `Adapter` for a class with a `get_action` method."""

    notes = ()

    def __init__(self, file: UserFile, game: Game, player: str | None) -> None:
        self._game = game
        self._class = player_class(import_file(file, STAND_INS), "get_action", player)
        self.new_game()

    def new_game(self) -> None:
        """Make a player for each side now, off the clock, since one may load an opening book."""
        self._players = [self._class(player_id) for player_id in (0, 1)]

    def choose(self, state: State, budget: Budget) -> Choice:
        """Run `get_action` until it returns or is cut off, and play the last action that it put."""
        theirs = from_rows(self._game.grid(state), self._game.ply(state))
        if theirs.terminal_test():  # the course has ended the game, and asks no agent for this move
            return Choice(self._game.legal_moves(state)[0])
        if budget.seconds is None:
            budget = replace(budget, seconds=min(COURSE_SECONDS, budget.max_wait))
        player = self._players[theirs.player()]
        queue = Queue(budget)
        player.queue = queue
        try:
            with _cut_off_in(budget.time_left() - SPARE_SECONDS, queue):
                player.get_action(theirs)
        except CutOff:
            pass
        except Exception:
            if not queue.last:
                raise
            traceback.print_exc()  # as in the course, what it had put stands
        if not queue.last:
            raise NotAMove("get_action returned without a call to self.queue.put(action)")
        if (action := queue.last[0]) not in theirs.actions():
            raise no_move("get_action", action, "one of state.actions()")
        return Choice(move_for(theirs, int(action)))


@contextmanager
def _cut_off_in(seconds: float, queue: Queue) -> Iterator[None]:
    """Raise `CutOff` within the block after this long, once the queue holds an action.

    Windows has no such timer, so there only `Queue.put` cuts an agent off.
    """
    if sys.platform == "win32":
        yield
        return

    def interrupt(number: int, frame: FrameType | None) -> None:
        """Raise only within `get_action`, and so never while tidying up after it."""
        callers = [caller.f_code for caller, _ in traceback.walk_stack(frame)]
        if queue.last and any(code.co_name == "get_action" for code in callers):
            raise CutOff

    before = signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, AGAIN_SECONDS), AGAIN_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, before)
