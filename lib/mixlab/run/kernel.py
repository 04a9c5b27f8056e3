"""Executing one notebook through papermill, in a kernel of the running interpreter.

The kernel is started first, and what only its client needs is imported lazily, meanwhile.
"""

import logging
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_core.utils import ensure_event_loop, run_sync
from nbformat import NotebookNode, from_dict
from nbformat.v4 import new_code_cell
lazy import papermill
lazy from nbclient.exceptions import DeadKernelError
lazy from nbconvert.preprocessors import CoalesceStreamsPreprocessor

from mixlab.errors import InputError
from mixlab.run.parameters import imports, read_notebook

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_KERNEL_OPTIONS = [
    "--IPKernelApp.capture_fd_output=False",  # progress bars pass to the terminal
    "--InteractiveShellApp.ignore_cwd=True",  # a script in the caller's folder must not stand in for a module
    "--HistoryManager.enabled=False",
    "--IPKernelApp.exec_lines=from mixlab.run.warm_up import warm_up; warm_up()",
]
_LAST_CELL = "from mixlab.report.display import finish_drawing; finish_drawing()"
_START_TIMEOUT = 600  # seconds: the first imports after an installation are compiled, and scanned for viruses
_STOP_TIMEOUT = 0.5


class NotebookError(RuntimeError):
    """A notebook stopped for a reason other than the user's input. Its note holds the kernel's traceback."""


@contextmanager
def started(name: str, environment: Mapping[str, str]) -> Iterator[Callable[[Mapping[str, Any]], NotebookNode]]:
    """A function that executes the shipped notebook of this name with the parameters that it is given.

    The kernel runs in the caller's folder, with these extra environment variables. It is gone afterwards, with every
    process that it started.
    """
    notebook = read_notebook(name)
    ensure_event_loop(prefer_selector_loop=True)  # zmq cannot use the loop that is the default on Windows
    # The kernel's key must be unreadable to others, which not every output drive (exFAT) can ensure.
    with tempfile.TemporaryDirectory(prefix="mixlab-", ignore_cleanup_errors=True) as private:
        manager = AsyncKernelManager(
            kernel_spec_manager=KernelSpecManager(kernel_dirs=[]),  # leaves only this interpreter's
            connection_file=str(Path(private, "kernel.json")),
            transport_encryption="auto",  # other users of this computer could otherwise listen to the outputs
        )
        variables = {**os.environ, **environment, "IPYTHONDIR": private, "PYTHONSAFEPATH": "1"}
        variables |= {"MIXLAB_PROGRESS": "1", "MIXLAB_IMPORTS": imports(notebook)}
        # A cluster's computers have neither this one's fonts nor its folders.
        if "mixlab.report" in variables["MIXLAB_IMPORTS"] and not variables.get("MIXLAB_SCHEDULER"):
            variables["MIXLAB_DRAW_ASIDE"] = "1"
        notebook.cells.append(new_code_cell(_LAST_CELL if "MIXLAB_DRAW_ASIDE" in variables else ""))
        before = set(psutil.Process().children(recursive=True))
        try:
            run_sync(manager.start_kernel)(
                env=variables, extra_arguments=_KERNEL_OPTIONS, stdout=2, stderr=subprocess.DEVNULL
            )
            yield partial(_execute, manager, name, notebook)
        finally:
            _stop(set(psutil.Process().children(recursive=True)) - before)
            if manager.has_kernel:
                run_sync(manager.shutdown_kernel)(now=True)


def _stop(processes: set[psutil.Process]) -> None:
    # joblib's resource tracker ignores this signal, frees the others' semaphores and then leaves by itself.
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.terminate()
    deadline = time.monotonic() + _STOP_TIMEOUT
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # psutil's own wait lasts until the system has reaped an orphan
            while process.status() != psutil.STATUS_ZOMBIE and time.monotonic() < deadline:
                time.sleep(0.005)


def _execute(
    manager: AsyncKernelManager, name: str, notebook: NotebookNode, parameters: Mapping[str, Any]
) -> NotebookNode:
    for library in ("papermill", "asyncio"):  # they would repeat a failure or an interruption at length
        logging.getLogger(library).setLevel(logging.CRITICAL)
    # Not papermill's own coalesce_streams, which shifts the places that are kept for figures.
    coalesce = CoalesceStreamsPreprocessor()  # made here, so that nbconvert loads while the kernel starts
    live = sys.stderr.isatty()
    if not live:
        print(f"Running {name}", file=sys.stderr, flush=True)
    try:
        # papermill gets no path, because it would fill in any braces there.
        executed = papermill.execute_notebook(
            notebook,
            None,
            dict(parameters),
            kernel_name="python3",
            language="python",
            km=manager,
            progress_bar=live and {"desc": name, "dynamic_ncols": True},
            start_timeout=_START_TIMEOUT,
            iopub_timeout=60,
        )
    except papermill.PapermillExecutionError as error:
        cause = f"{name} stopped in code cell {error.exec_count}: {error.ename}: {error.evalue.strip()}"
        failure = InputError(error.evalue) if error.ename == "InputError" else NotebookError(cause.splitlines()[0])
        failure.add_note("\n".join(error.traceback))
        raise failure from None
    except DeadKernelError:
        raise NotebookError(f"The Python process running {name} died, perhaps for lack of memory.") from None
    executed.cells.pop()  # _LAST_CELL
    return _settled(coalesce.preprocess(executed, {})[0])


def _settled(notebook: NotebookNode) -> NotebookNode:
    """The notebook without what differs from run to run: times, versions and random cell ids."""
    notebook.metadata = from_dict(_METADATA)
    for number, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags")
        cell.id, cell.metadata = f"cell-{number}", from_dict({"tags": tags} if tags else {})
    return notebook
