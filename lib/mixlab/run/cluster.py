"""A Dask back end for joblib that outlasts a lost worker. Importing this needs the ``dask`` extra."""

from collections.abc import Callable
from typing import Any

from distributed import Client, Future
from distributed.comm import get_address_host_port
from joblib import ParallelBackendBase

from mixlab.errors import InputError

_WAIT = 5  # seconds for a scheduler to answer, and again for its first worker to join


def connect(address: str) -> Client:
    """A client of the scheduler at this address, which must answer and have a worker."""
    try:
        get_address_host_port(address)  # a malformed one would leave a half-made client that can block the next
        client = Client(address, timeout=_WAIT)
    except OSError, ValueError:
        raise InputError(f'No Dask scheduler answers at "{address}". Check the address and that it runs.') from None
    try:
        client.wait_for_workers(1, timeout=_WAIT)
    except TimeoutError:
        client.close()
        raise InputError(f'The scheduler at "{address}" has no workers. Start one: dask worker {address}') from None
    return client


class ClusterBackend(ParallelBackendBase):
    """Sends each task whole, and reports a task that the cluster gives up on.

    joblib's own Dask back end parks large arguments on one worker, with which they are lost, and waits for ever for a
    task that the scheduler has dropped.
    """

    supports_retrieve_callback = True

    def __init__(self, client: Client) -> None:
        super().__init__()
        self.client = client
        self._running: set[Future] = set()

    def effective_n_jobs(self, n_jobs: int) -> int:
        return max(2, sum(self.client.nthreads().values()))  # given one job, joblib would keep the work at home

    def submit(self, func: Callable[[], Any], callback: Callable[[Future], Any]) -> Future:
        future = self.client.submit(func, pure=False)
        self._running.add(future)
        future.add_done_callback(callback)
        return future

    def retrieve_result_callback(self, out: Future) -> Any:
        self._running.discard(out)
        return out.result()

    def abort_everything(self, ensure_ready: bool = True) -> None:
        self.client.cancel(list(self._running))

    def get_nested_backend(self) -> tuple[str, int]:
        return "sequential", 1  # the outer loop already fills the cluster
