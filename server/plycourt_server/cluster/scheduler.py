"""The Dask scheduler, behind the few blocking calls that a run needs."""

import logging
import signal
import time
import warnings
from contextlib import ExitStack, suppress
from importlib.metadata import version
from tempfile import TemporaryDirectory
from typing import Any

import dask.config
from distributed import Client, LocalCluster, Security

from plycourt_protocol.common.errors import InputError, PlycourtError
from plycourt_protocol.common.units import format_duration
from plycourt_server.cluster import no_http
from plycourt_server.cluster.worker import play_batch

CONNECT_SECONDS = 5
LOCAL = "local"


class Scheduler:
    """A connection to a Dask scheduler, open from when it is made until `close`.

    Each worker is examined once, when it is first seen. It is fit if it has the same version of
    Plycourt as this command, and is refused otherwise.
    """

    def __init__(self, address: str, local_workers: int) -> None:
        """Connect to `address`; or if that is "local", start a cluster of `local_workers` here."""
        self.address = address
        self.refusals: dict[str, str] = {}
        """Why each unfit worker is given no games, by its address."""
        self._fit: set[str] = set()
        self._stack = ExitStack()
        # Dask logs tracebacks for what we report in a line, and warns of any unequal library.
        for logger in ("distributed", "distributed.client", "distributed.gc"):
            logging.getLogger(logger).setLevel(logging.CRITICAL)
        warnings.filterwarnings("ignore", module=r"distributed\.")
        if address.startswith("tls://"):
            _require_certificates(address)
        target = self._start_local(local_workers) if address == LOCAL else address
        try:
            self._client = _connect(target)
        except OSError:
            raise PlycourtError(
                f"no Dask scheduler answered at {address} within {CONNECT_SECONDS}s. Is one "
                "running there, with the same certificate as here? See docs/clusters.md"
            ) from None
        except (ValueError, TypeError, RuntimeError) as error:
            raise InputError(
                f"--cluster {address}: {error}; give one like tls://host:8786"
            ) from None
        self._stack.callback(self._client.close, timeout=CONNECT_SECONDS)

    def close(self) -> None:
        """Disconnect, and stop the cluster if it was started here."""
        with suppress(OSError):
            self._stack.close()

    def workers(self) -> dict[str, int]:
        """How many games at once each fit worker takes, by its address."""
        present: dict[str, int] = self._client.nthreads()
        for address in present.keys() - self._fit - self.refusals.keys():
            self._examine(address)
        return {address: threads for address, threads in present.items() if address in self._fit}

    def wait_for_workers(self, seconds: float) -> None:
        """Wait until there is a fit worker. Raises `PlycourtError` if none comes in `seconds`."""
        deadline = time.monotonic() + seconds
        while not self.workers():
            if time.monotonic() > deadline:
                raise self.no_workers(seconds)
            time.sleep(0.2)

    def no_workers(self, seconds: float) -> PlycourtError:
        """The error for having had no fit worker for `seconds`, with the reasons for refusals."""
        waited = f"{self.address} had no usable worker for {format_duration(seconds)}"
        advice = f"start one with: dask worker {self.address}, or allow a longer --worker-wait"
        return PlycourtError("; ".join([waited, *self.refusals.values(), advice]))

    def submit(self, order: bytes, worker: str) -> Any:
        """Send a packed order to one worker, and return Dask's future for its delivery.

        The task is pinned to that worker, so that only the executor decides what is played again.
        """
        return self._client.submit(play_batch, order, workers=[worker], pure=False)

    def _examine(self, address: str) -> None:
        """Find out whether a worker is fit. If it gives no clear answer, it is asked again later.

        The function that is sent is the standard library's, so it runs even where Plycourt is
        missing.
        """
        answers = self._client.run(version, "plycourt", workers=[address], on_error="return")
        theirs, ours = answers.get(address), version("plycourt")
        if theirs == ours:
            self._fit.add(address)
        elif isinstance(theirs, str | ImportError):
            workers = self._client.scheduler_info(n_workers=-1)["workers"]
            name = workers.get(address, {}).get("name", address)
            who = address if name == address else f"{name} ({address})"
            has = f"Plycourt {theirs}" if isinstance(theirs, str) else "no Plycourt"
            self.refusals[address] = f"worker {who} is refused: it has {has}, and this is {ours}"

    def _start_local(self, workers: int) -> Any:
        """Start a cluster that only this command can use.

        Whoever can talk to Dask can run code through it. So every port demands a certificate that
        is made here and now. Dask also imports from its scratch folder, which by default has a
        fixed name in /tmp, where another account could have made it; so it gets a private one.
        """
        scratch = self._stack.enter_context(
            TemporaryDirectory(prefix="plycourt-cluster-", ignore_cleanup_errors=True)
        )
        settings = {
            "temporary-directory": scratch,
            "distributed.scheduler.http.routes": [],  # for the moment before the ports are closed
            "distributed.worker.http.routes": [],
            "distributed.scheduler.preload": [no_http.__name__],
            "distributed.worker.preload": [no_http.__name__],
        }
        self._stack.enter_context(dask.config.set(settings))
        # The workers inherit this. Ctrl-C is ours to handle; they would each print a traceback.
        on_interrupt = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            cluster = LocalCluster(
                n_workers=workers,
                threads_per_worker=1,
                host="127.0.0.1",
                security=Security.temporary(),
                dashboard_address=None,
                scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
                silence_logs=logging.CRITICAL,
            )
        finally:
            signal.signal(signal.SIGINT, on_interrupt)
        return self._stack.enter_context(cluster)


def _require_certificates(address: str) -> None:
    """Raise `InputError` unless Dask's settings give this command a certificate that loads."""
    try:
        context = Security().get_connection_args("client")["ssl_context"]
    except OSError as error:
        raise InputError(
            f"--cluster {address}: the certificate or key that Dask's settings name cannot be "
            f"loaded ({error.strerror}); see docs/clusters.md"
        ) from None
    if context is None:
        raise InputError(
            f"--cluster {address} needs the cluster's certificate, and Dask's settings here name "
            "none; see docs/clusters.md"
        )


def _connect(target: Any) -> Any:
    client = Client.__new__(Client)
    try:
        Client.__init__(client, target, timeout=CONNECT_SECONDS, set_as_default=False)
    except BaseException:
        client.status = "closed"  # or Dask waits at exit to close it, then prints a traceback
        raise
    return client
