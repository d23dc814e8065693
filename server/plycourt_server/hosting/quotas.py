"""How many of a server's connections each kind of token may hold.

A token that many people share is held to a part of the server's capacity. At least a quarter is
always left for the personal ones: the students', the seats' and the organiser's.
"""

from math import ceil

from plycourt_server.network.occupancy import Quota

MAX_PERSONAL_CONNECTIONS = 16


class Quotas:
    def __init__(self, capacity: int) -> None:
        self._personal_limit = min(MAX_PERSONAL_CONNECTIONS, ceil(capacity / 4))
        half, three_quarters = ceil(capacity / 2), ceil(capacity * 3 / 4)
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
