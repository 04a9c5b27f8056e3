"""What the commands that run notebooks do: execute them aside, render them, and publish the results."""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import nbformat
from nbformat import NotebookNode

from mixlab.run import kernel
from mixlab.run.folder import OutputFolder, files_under, from_full_search
from mixlab.run.parameters import notebook_names
lazy from mixlab.run.markdown import plain_text
lazy from mixlab.run.pages import report_page, site

type Parameters = Mapping[str, Any]


class _Report(NamedTuple):
    notebook: str
    products: list[str]  # go at the top of the output folder, if the notebook leaves them
    figures: str = "figures"


_REPORTS = {
    "analyse": _Report("your_data", ["model.json", "scores.csv", "held_out.csv", "manuscript.docx"]),
    "design": _Report("mix_design", ["candidates.csv", "next_batch.csv"]),
    "validate": _Report("validation", ["validation.csv"], "figures/validation"),  # it names files as analyse does
}


def reproduce(runs: Mapping[str, Parameters], out: Path, workers: Mapping[str, str]) -> list[str]:
    """Run each notebook with its parameters and publish all of them, or none. Returns the lines to tell the user."""
    folder = OutputFolder(out, _input_files(runs.values()))
    with folder.staging() as scratch:
        folder.check(["html/index.html", *(f"notebooks/{name}.ipynb" for name in runs)], {*runs, "site"})
        earlier = folder.earlier()
        for name in set(notebook_names()) - set(runs):  # the overview reads the papers that were rerun here before
            if f"notebooks/{name}.ipynb" in earlier and (out / "figures" / name).is_dir():
                shutil.copytree(out / "figures" / name, scratch / "figures" / name)
        results, lines = {}, []
        for name, parameters in runs.items():
            with kernel.started(name, {**workers, **_places(folder, scratch)}) as execute:
                notebook = execute(parameters)
            figures = scratch / "figures" / name
            results[name] = _write(scratch, {f"notebooks/{name}.ipynb": nbformat.writes(notebook)})
            results[name] |= {f"figures/{name}/{file}": path for file, path in files_under(figures).items()}
            if findings := _findings(figures):
                lines += [name, *findings, ""]
        files = {file: path for file, path in earlier.items() if not _is_replaced(file, runs)}
        files |= {file: path for made in results.values() for file, path in made.items()}
        folder.publish(results | {"site": _site(files, scratch)}, scratch)
    page = "index" if len(runs) > 1 or "overview" in runs else next(iter(runs))
    return [*lines, *folder.notes, *_where_to_look(out, f"html/{page}.html", ["notebooks", "figures"])]


def _is_replaced(file: str, runs: Iterable[str]) -> bool:
    return any(file.startswith(f"figures/{name}/") for name in runs) and not from_full_search(file)


def _site(files: Mapping[str, Path], scratch: Path) -> dict[str, Path]:
    """The files of ``html/`` for an output folder that will hold these files."""
    paths = {name: files.get(f"notebooks/{name}.ipynb") for name in notebook_names()}
    pages, shipped = site({name: nbformat.read(path, as_version=4) for name, path in paths.items() if path}, files)
    copies = {f"html/{name}": _copy(file, scratch / "html" / name) for name, file in shipped.items()}
    return _write(scratch, {f"html/{name}": page for name, page in pages.items()}) | copies


def report(command: str, parameters: Parameters, out: Path, workers: Mapping[str, str]) -> list[str]:
    """Run the notebook of a lab command and publish its report. Returns the lines to tell the user."""
    with reporting(command, out, workers) as run:
        return run(parameters)


@contextmanager
def reporting(command: str, out: Path, workers: Mapping[str, str]) -> Iterator[Callable[[Parameters], list[str]]]:
    """`report` as a function of the parameters alone. The kernel gets ready while the caller works them out."""
    folder = OutputFolder(out)
    with (
        folder.staging() as scratch,
        kernel.started(_REPORTS[command].notebook, {**workers, **_places(folder, scratch)}) as execute,
    ):
        yield partial(_report, command, execute, out, scratch)


def _report(
    command: str, execute: Callable[[Parameters], NotebookNode], out: Path, scratch: Path, parameters: Parameters
) -> list[str]:
    name, products, figures = _REPORTS[command]
    folder = OutputFolder(out, _input_files([parameters]))
    expected = [file for file in products if file != "manuscript.docx" or parameters.get("manuscript")]
    folder.check(["report.html", "report.ipynb", f"{figures}/summary.json", *expected], [command])
    notebook = execute(parameters)

    left, findings = files_under(scratch / "figures" / name), _findings(scratch / "figures" / name)
    top = {file: _copy(left[file], scratch / file) for file in products if file in left}
    # A table at the top stays among the other tables too.
    places = {file: file if file in top and not file.endswith(".csv") else f"{figures}/{file}" for file in left}
    texts = {"report.ipynb": nbformat.writes(notebook), "report.html": report_page(notebook, name, places)}
    files = {places[file]: path for file, path in left.items()} | top | _write(scratch, texts)
    new_model = "model.json" in top and not folder.holds("model.json", top["model.json"])
    folder.publish({command: files}, scratch, outdated=["design", "validate"] if new_model else [])
    return [*findings, "", *folder.notes, *_where_to_look(out, "report.html", [*top, figures])]


def _input_files(runs: Iterable[Parameters]) -> list[Path]:
    texts = [value for parameters in runs for value in parameters.values() if isinstance(value, str)]
    return list(filter(Path.is_file, map(Path, texts)))


def _places(folder: OutputFolder, scratch: Path) -> dict[str, str]:
    return {"MIXLAB_OUT": str(scratch), "MIXLAB_CACHE": str(folder.private / "cache")}


def _write(scratch: Path, texts: Mapping[str, str]) -> dict[str, Path]:
    for name, text in texts.items():
        (scratch / name).parent.mkdir(exist_ok=True)
        (scratch / name).write_text(text.rstrip("\n") + "\n", encoding="utf-8", newline="\n")
    return {name: scratch / name for name in texts}


def _copy(file: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    return shutil.copyfile(file, target)


def _findings(figures: Path) -> list[str]:
    summary = figures / "summary.json"
    findings = json.loads(summary.read_bytes())["findings"] if summary.exists() else []
    marks = {"stand-in": " [stand-in data]"}
    return [f"- {plain_text(finding['text'])}{marks.get(finding['basis'], '')}" for finding in findings]


def _where_to_look(out: Path, page: str, others: Sequence[str]) -> list[str]:
    return [f"Open {out / page}", "Also written: " + ", ".join(str(out / name) for name in others)]
