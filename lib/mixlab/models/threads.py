"""Keeping a fit on one BLAS thread."""

from collections.abc import Callable
from functools import cache, wraps

import scipy.linalg  # noqa: F401  (SciPy's own BLAS must be loaded before the controller looks for it)
from threadpoolctl import ThreadpoolController


@cache
def _controller() -> ThreadpoolController:
    return ThreadpoolController()


def one_thread[**Arguments, Result](function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Run a function on one BLAS thread: faster at these sizes, and the same digits on any number of cores."""

    @wraps(function)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with _controller().limit(limits=1):
            return function(*args, **kwargs)

    return limited
