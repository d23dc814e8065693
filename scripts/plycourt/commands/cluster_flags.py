"""The flags that move a run's games to a Dask cluster."""

from dataclasses import dataclass
from importlib.util import find_spec

from cyclopts import Parameter

from plycourt.commands.flags import read_duration
from plycourt_protocol.common.errors import InputError
from plycourt_server.hosting.server import Hosting
from plycourt_server.model.config import RunConfig
from plycourt_server.referee.options import RefereeOptions
from plycourt_server.system import usable_cores
from plycourt_server.tournament.run import Executor


@Parameter(name="*", group="Cluster")
@dataclass(frozen=True, kw_only=True)
class ClusterFlags:
    """Whether to play on a cluster, and on which."""

    cluster: str | None = None
    """Play on a Dask scheduler's workers, as in tls://host:8786; "local" starts one here."""
    worker_wait: str = "10s"
    """How long to wait whenever the cluster has no worker."""

    def executor(
        self,
        config: RunConfig,
        concurrency: int | None,
        options: RefereeOptions,
        hosting: Hosting | None,
    ) -> Executor | None:
        """Connect to the cluster, and return its executor. Returns None without --cluster."""
        if self.cluster is None:
            return None
        if concurrency and self.cluster != "local":
            raise InputError("on a cluster, each worker's --nthreads takes --concurrency's place")
        if not all(map(find_spec, ("distributed", "cryptography"))):
            raise InputError(
                '--cluster needs the extra "cluster". In a clone, run: scripts/setup cluster, '
                'or: pip install ".[cluster]"'
            )
        from plycourt_server.cluster.executor import ClusterExecutor

        return ClusterExecutor(
            self.cluster,
            config,
            local_workers=concurrency or usable_cores(),
            worker_wait=read_duration("--worker-wait", self.worker_wait),
            options=options,
            hosting=hosting,
        )


NO_CLUSTER = ClusterFlags()
