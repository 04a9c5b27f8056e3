"""Running fits side by side, each on one BLAS thread."""

from collections.abc import Callable, Iterable
from typing import Any

from joblib import Parallel, delayed

from mixlab.models.threads import one_thread

type Progress = Callable[[Iterable[Any], int], Iterable[Any]]


@one_thread
def _call[Result](function: Callable[[Any], Result], task: Any) -> Result:
    return function(task)


def parallel_map[Result](
    function: Callable[[Any], Result], tasks: Iterable[Any], progress: Progress | None = None
) -> list[Result]:
    """``function(task)`` for each task, in order, on the workers of the active ``joblib.parallel_config``."""
    tasks = list(tasks)
    results = Parallel(return_as="generator")(delayed(_call)(function, task) for task in tasks)
    return list(progress(results, len(tasks)) if progress else results)
