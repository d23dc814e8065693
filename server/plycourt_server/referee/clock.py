"""The clock that agents are timed by, which leaves out only what was the referee's doing.

A heartbeat on the event loop shows when the referee is held up. A long gap is a suspend, which may
have stopped the agents too, so it is taken off every clock. A short one is a stall, through which
they think on. It matters only if a reply was waiting to be read, so just the latest one is offered.
"""

import math

import trio

from plycourt_protocol.common.units import format_duration
from plycourt_server import system
from plycourt_server.model.events import Feed, Notice

BEAT = 0.005
TOLERANCE = 0.005  # a beat this late is ordinary scheduling
SUSPEND_SECONDS = 1.0
REST_SECONDS = 1.0  # unused, before the heartbeat stops
TOLD_SECONDS = 5.0  # a suspend this long gets a notice, whether or not any game is timed


class FairClock:
    def __init__(self) -> None:
        self._longest_beat = BEAT + TOLERANCE + system.TIMER_TICK
        self._due = math.inf  # when the next beat will be late
        self._was_due = math.inf  # when the last one was, if it came after a stall
        self._suspended = 0.0
        self._users, self._used_at, self._wanted = set[object](), -math.inf, trio.Event()

    def hold(self, user: object) -> None:
        """Keep it going until `let_go`. With no agent at work, a server should use no CPU."""
        self._users.add(user)
        self._due = min(self._due, trio.current_time() + self._longest_beat)
        self._wanted.set()

    def let_go(self, user: object) -> None:
        self._users.discard(user)
        self._used_at = trio.current_time()

    async def needed(self) -> None:
        """Wait until an agent is at work, or has been just now."""
        while not self._users and trio.current_time() > self._used_at + REST_SECONDS:
            self._due = self._was_due = math.inf
            self._wanted = trio.Event() if self._wanted.is_set() else self._wanted
            await self._wanted.wait()

    def now(self) -> float:
        return self.read()[0]

    def suspended(self) -> float:
        return self.read()[1]

    def read(self) -> tuple[float, float, float]:
        """The time; all that suspends have taken off it; and how long a reply may now have been
        waiting, because the referee was too busy to read."""
        time = trio.current_time()
        if (late := time - self._due) > SUSPEND_SECONDS:
            return time - self._suspended - late, self._suspended + late, 0.0
        stall = max(0.0, late, time - self._was_due)
        return time - self._suspended, self._suspended, stall

    async def beat(self, feed: Feed) -> None:
        while True:
            await self.needed()
            now = trio.current_time()
            late = now - self._due
            self._was_due = self._due if 0 < late <= SUSPEND_SECONDS else math.inf
            self._suspended += late if late > SUSPEND_SECONDS else 0.0
            self._due = now + self._longest_beat
            if late > TOLD_SECONDS:
                text = f"the referee was suspended for {format_duration(late)}, at no agent's cost"
                feed.notice(Notice("host", text))
            await trio.sleep_until(now + BEAT)
