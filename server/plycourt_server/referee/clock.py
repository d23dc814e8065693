"""The clock that agents are timed by, which leaves out delays that were the referee's doing.

A heartbeat on the event loop shows when the referee is held up. A long gap between beats is a
suspend, as when a laptop sleeps. It may have stopped the agents too, so it is taken off every
clock. A short gap is a stall, through which the agents think on. A stall matters only if a reply
was waiting to be read, so `read` reports the latest one and leaves the caller to decide.
"""

import math

import trio

from plycourt_protocol.common.units import format_duration
from plycourt_server import system
from plycourt_server.model.events import Feed, Notice

BEAT = 0.005
TOLERANCE = 0.005  # a beat this late is ordinary scheduling
SUSPEND_SECONDS = 1.0  # a longer gap is a suspend, and a shorter one a stall
REST_SECONDS = 1.0  # how long the heartbeat goes on once nobody holds the clock
TOLD_SECONDS = 5.0  # a suspend this long gets a notice, whether or not any game is timed


class FairClock:
    """A clock in seconds that stands still while the referee is suspended.

    It is either beating or resting. It beats while any user holds it, and for `REST_SECONDS`
    afterwards. While it rests it notices no suspend, and an idle server uses no CPU time.
    """

    def __init__(self) -> None:
        self._longest_beat = BEAT + TOLERANCE + system.TIMER_TICK
        self._due = math.inf  # when the next beat will be late
        self._was_due = math.inf  # when the last beat became late, if it came after a stall
        self._suspended = 0.0
        self._users: set[object] = set()
        self._used_at = -math.inf
        self._wanted = trio.Event()

    def hold(self, user: object) -> None:
        """Keep the heartbeat going until `let_go` is called with the same `user`."""
        self._users.add(user)
        self._due = min(self._due, trio.current_time() + self._longest_beat)
        self._wanted.set()

    def let_go(self, user: object) -> None:
        """Say that `user` is no longer being timed."""
        self._users.discard(user)
        self._used_at = trio.current_time()

    async def needed(self) -> None:
        """Wait until somebody holds the clock, or has held it within the last `REST_SECONDS`."""
        while not self._users and trio.current_time() > self._used_at + REST_SECONDS:
            self._due = self._was_due = math.inf
            if self._wanted.is_set():
                self._wanted = trio.Event()
            await self._wanted.wait()

    def now(self) -> float:
        """The time, with all suspends taken off."""
        return self.read()[0]

    def suspended(self) -> float:
        """How many seconds the referee has spent suspended in all."""
        return self.read()[1]

    def read(self) -> tuple[float, float, float]:
        """Return `now()`, `suspended()`, and the length of the latest stall.

        The last is how long a reply may have been waiting because the referee was too busy to read
        it.
        """
        time = trio.current_time()
        late = time - self._due
        if late > SUSPEND_SECONDS:
            return time - self._suspended - late, self._suspended + late, 0.0
        stall = max(0.0, late, time - self._was_due)
        return time - self._suspended, self._suspended, stall

    async def beat(self, feed: Feed) -> None:
        """Run the heartbeat until cancelled, and give notice of any long suspend."""
        while True:
            await self.needed()
            now = trio.current_time()
            late = now - self._due
            self._was_due = self._due if 0 < late <= SUSPEND_SECONDS else math.inf
            if late > SUSPEND_SECONDS:
                self._suspended += late
            self._due = now + self._longest_beat
            if late > TOLD_SECONDS:
                text = f"the referee was suspended for {format_duration(late)}, at no agent's cost"
                feed.notice(Notice("host", text))
            await trio.sleep_until(now + BEAT)
