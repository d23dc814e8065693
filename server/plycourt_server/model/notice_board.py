"""Choosing the notices that a page has room for."""

from collections import deque
from collections.abc import Iterable
from itertools import islice, zip_longest

from plycourt_server.model.events import Notice

MAX_HOST_NOTICES = 50
MAX_AGENTS_NOTICES = 50  # of all agents together


class NoticeBoard:
    """The latest notices. The host has room of its own, and the agents share theirs equally."""

    def __init__(self, notices: Iterable[Notice] = ()) -> None:
        self.changes = 0
        """How many notices have been added, by which a page can tell that it is out of date."""
        self._of_host: deque[Notice] = deque(maxlen=MAX_HOST_NOTICES)
        self._of_agents: dict[str, list[Notice]] = {}  # the agent heard from longest ago first
        for notice in notices:
            self.add(notice)

    def add(self, notice: Notice) -> None:
        """Add a notice.

        With no room left, the host's oldest notice goes, or the agent that was heard from longest
        ago.
        """
        self.changes += 1
        if notice.agent is None:
            self._of_host.append(notice)
            return
        earlier = self._of_agents.pop(notice.agent, [])
        self._of_agents[notice.agent] = [*earlier, notice]
        if len(self._of_agents) > MAX_AGENTS_NOTICES:
            del self._of_agents[next(iter(self._of_agents))]

    def lines(self) -> list[str]:
        """The texts to show: first the host's, then the agents' in turn while there is room."""
        # What the referee says of an agent comes before what the agent says itself.
        queues = [
            sorted(notices, key=lambda notice: notice.kind == "note")
            for notices in self._of_agents.values()
        ]
        in_turn = (notice for turn in zip_longest(*queues) for notice in turn if notice is not None)
        return [str(notice) for notice in [*self._of_host, *islice(in_turn, MAX_AGENTS_NOTICES)]]
