"""A Dask "preload" module, which closes the HTTP port of the scheduler or worker that loads it.

Dask opens such a port in each of them, even with no dashboard, and its TLS settings do not cover
it. Anyone who reaches it can read the cluster's logs and addresses, and Plycourt has no use for it.
The settings in docs/clusters.md name this module, so it must stay where it is.
"""

from typing import Any


def dask_setup(server: Any) -> None:
    """Dask calls this as the scheduler or worker starts."""
    server.http_server.stop()
