"""What goes to a worker and what comes back. Both travel as msgpack, never as pickled objects."""

from msgspec import Struct

from plycourt_protocol.records import GameRecord
from plycourt_server.cluster.bundles import Bundle
from plycourt_server.model.entrant import Fixture
from plycourt_server.model.machine import Machine


class Order(Struct, frozen=True, kw_only=True):
    run_id: str
    start_seconds: float
    fixtures: list[Fixture]
    bundles: dict[str, Bundle]
    """By entrant. Sent only when the worker has asked for them."""


class Delivery(Struct, frozen=True, kw_only=True):
    machine: Machine
    records: list[GameRecord]
    notices: list[str]
    missing: list[str]
    """The entrants whose files the worker needs first. If there are any, nothing was played."""
