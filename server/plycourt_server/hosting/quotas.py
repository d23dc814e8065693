"""How many of a server's connections each kind of token may hold.

A token that many people share is held to a part of the server's capacity. At least a quarter is
always left for the personal ones: the students', the seats' and the organiser's.
"""

from math import ceil

from plycourt_server.network.occupancy import Quota

MAX_PERSONAL_CONNECTIONS = 16
MIN_PERSONAL_CONNECTIONS = 2  # a page needs one to watch, and one to play or upload


class Quotas:
    def __init__(self, capacity: int) -> None:
        quarter, half, three_quarters = (ceil(capacity * share) for share in (0.25, 0.5, 0.75))
        self._personal_limit = max(MIN_PERSONAL_CONNECTIONS, min(quarter, MAX_PERSONAL_CONNECTIONS))
        watching = Quota(
            "spectators",
            half,
            f"the spectators' link has reached its limit of {half:,} connections",
        )
        visiting = Quota(
            "spectators and guests",
            three_quarters,
            f"the server is full: guests and spectators may hold {three_quarters:,} connections",
        )
        self.of_spectators = [watching, visiting]
        self.of_guests = [visiting]

    def of_person(self, token: str) -> list[Quota]:
        refusal = (
            f"this link has reached its limit of {self._personal_limit} connections; "
            "close some of the tabs or programs that use it"
        )
        return [Quota(token, self._personal_limit, refusal)]
