"""Choosing where searches and cross-validation run: this computer's cores or a Dask cluster."""

import os
from functools import cache
from importlib.util import find_spec
from typing import Any

from joblib import parallel_config

from mixlab.errors import InputError
lazy from mixlab.run.cluster import ClusterBackend, connect


@cache
def cluster_backend(address: str) -> Any:
    """The joblib back end for the Dask scheduler at this address, or an error saying why there is none."""
    if find_spec("distributed") is None:
        raise InputError('A cluster needs the extra mixlab[dask]. In the mixlab folder, run: pip install ".[dask]"')
    return ClusterBackend(client=connect(address))


def use_workers() -> parallel_config:
    """Set joblib's active configuration, for good or, in a ``with`` statement, for its block.

    Work goes to the Dask scheduler at ``MIXLAB_SCHEDULER`` if that is set, and otherwise to ``MIXLAB_JOBS`` local
    processes (default: one per core) with one BLAS thread each.
    """
    if address := os.environ.get("MIXLAB_SCHEDULER"):
        return parallel_config(backend=cluster_backend(address), n_jobs=-1)
    jobs = int(os.environ.get("MIXLAB_JOBS") or -1)
    return parallel_config(backend="loky", n_jobs=jobs, inner_max_num_threads=1, max_nbytes=None)
