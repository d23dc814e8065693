"""What travels to a cluster's worker."""

import msgspec

from plycourt_server.cluster.worker import Order
from plycourt_server.referee.options import RefereeOptions


def test_the_referees_options_reach_a_worker_whole():
    options = RefereeOptions(start_seconds=3.5, retries_failed_starts=True)
    order = Order(run_id="run", options=options, fixtures=[], rules=None, files={})
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(order), type=Order).options == options
