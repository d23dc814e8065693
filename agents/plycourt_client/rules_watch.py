"""Telling the referee where a game file has failed or hung within this agent's process.

Otherwise the agent would forfeit, for a crash or on time. The referee does not take the word of a
process that runs a user's code. So it is sent the moves that lead to the position, and tries that
position for itself.
"""

import json
import sys
import threading
import time
import traceback
from collections import defaultdict
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any

from plycourt_protocol.common.errors import RulesError
from plycourt_protocol.games.external.game import ExternalState
from plycourt_protocol.games.external.hangs import TICK_SECONDS, CallTimer, stack_from
from plycourt_protocol.games.external.trials import names_in
from plycourt_protocol.games.interface import Game, own_terms_of

MAX_MOVES_BYTES = 60_000  # so that the message is within the protocol's limit


class RulesWatch:
    """Times every call into a game file, from its loading on, in a thread of its own.

    A slow call is reported to the referee at once, because the agent may run out of time long
    before the call counts as hung. When it does count as hung, the thread calls `on_hang` and ends.
    """

    def __init__(
        self, send: Callable[[dict[str, Any]], None], on_hang: Callable[[RulesError], None]
    ) -> None:
        self.game: Game | None = None
        """Set by the client, once the file has loaded."""
        self._send = send
        self._on_hang = on_hang
        threading.Thread(target=self._watch, name="game file's watch", daemon=True).start()

    def report_error(self, error: RulesError) -> None:
        """Tell the referee in which position the game file raised this error."""
        self._report(reversed([frame for frame, _ in traceback.walk_tb(error.__traceback__)]))

    def _watch(self) -> None:
        timers: defaultdict[int, CallTimer] = defaultdict(CallTimer)
        while True:
            time.sleep(TICK_SECONDS)
            try:
                self._tick(timers)
            except RulesError as error:
                return self._on_hang(error)

    def _tick(self, timers: defaultdict[int, CallTimer]) -> None:
        frames = sys._current_frames()
        del frames[threading.get_ident()]
        for thread in timers.keys() - frames.keys():
            del timers[thread]
        for thread, frame in frames.items():
            stack = stack_from(frame)
            timers[thread].tick(stack)
            if timers[thread].seconds == TICK_SECONDS:  # it has just been seen for the second time
                self._report(stack)

    def _report(self, stack: Iterable[FrameType]) -> None:
        """Send the moves that lead to the innermost state on the stack for which they are known."""
        own_terms = None if self.game is None else own_terms_of(self.game)
        if own_terms is None:
            return
        for frame in stack:
            if not str(frame.f_globals.get("__package__")).startswith("plycourt_"):
                continue
            state = frame.f_locals.get("state")
            trail = own_terms.checked_rules.trail_to(state)
            if isinstance(state, ExternalState):
                trail = state.trail
            if trail is not None:
                self._send({"type": "rules_trouble", "moves": _as_many_as_fit(names_in(trail))})
                return


def _as_many_as_fit(names: list[str]) -> list[str]:
    """Return as many of the first moves as fit in one message."""
    size = 0
    for count, name in enumerate(names):
        size += len(json.dumps(name)) + len(", ")
        if size > MAX_MOVES_BYTES:
            return names[:count]
    return names
