"""The clock that agents are timed by. It stands still while the referee itself is held up."""

import math

import trio

BEAT = 0.005
TOLERANCE = 0.005  # a beat this late is ordinary scheduling, not a stall


class FairClock:
    """A heartbeat on the event loop: when a beat is overdue, so is the reading of any reply."""

    def __init__(self) -> None:
        self._stalls_from = math.inf
        self.stalled = 0.0
        """The time that it has stood still in all."""

    def now(self) -> float:
        return min(trio.current_time(), self._stalls_from) - self.stalled

    async def beat(self) -> None:
        while True:
            now = trio.current_time()
            self.stalled += max(0.0, now - self._stalls_from)
            self._stalls_from = now + BEAT + TOLERANCE
            await trio.sleep_until(now + BEAT)
