"""The command line. Its imports are lazy, so that ``--help`` answers at once."""

import atexit
import gc
import io
import signal
import sys
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from typing import Any

import click

from mixlab.errors import InputError
lazy from mixlab.io.writing import csv_text
lazy from mixlab.lab.export.exporting import export_model
lazy from mixlab.lab.export.predictions import predict_file
lazy from mixlab.lab.export.saving import check_destination, save_table
lazy from mixlab.lab.model.model_file import load_model
lazy from mixlab.lab.plan.options import Options
lazy from mixlab.lab.plan.settling import settle
lazy from mixlab.run import commands, parameters
lazy from mixlab.run.workers import cluster_backend

_OUT = Path("results")
_MODELS = ["auto", "network", "anfis", "surface"]
_FILE = click.Path(exists=True, dir_okay=False)


def _fills(_context: click.Context, _option: click.Parameter, pairs: Iterable[str]) -> dict[str, str]:
    fills = {}
    for pair in pairs:
        column, _, value = pair.rpartition("=")  # a column's name may hold "=" too
        if not column.strip() or not value.strip():
            raise click.BadParameter(f'"{pair}" is not COL=VALUE, such as "Ash (%)=0".')
        fills[column] = value
    return fills


_sheet = click.option("--sheet", metavar="NAME", default="", help="The sheet of a workbook to read.")
_fill = click.option(
    "--fill", metavar="COL=VALUE", multiple=True, callback=_fills, help="What a column's empty or N/a cells stand for."
)


def _explained(command: Callable[..., None]) -> Callable[..., None]:
    """Turn a failure or an interruption into a short message and an exit status."""

    @click.option("--debug", is_flag=True, help="Show the traceback of a failure.")
    @wraps(command)
    def explained(debug: bool, **options: Any) -> None:
        # Being told to stop, or losing the terminal, is an interruption too, unless the caller (nohup) says otherwise.
        stops = [stop for stop in signal.Signals if stop.name in ("SIGTERM", "SIGHUP")]
        stops = [stop for stop in stops if signal.getsignal(stop) == signal.SIG_DFL]
        for stop in stops:
            signal.signal(stop, signal.default_int_handler)
        try:
            command(**options)
        except KeyboardInterrupt:
            click.echo("\nInterrupted. Earlier results are as they were.", err=True)
            sys.exit(130)
        except BrokenPipeError:
            raise  # click leaves quietly
        except (InputError, OSError, RuntimeError) as error:
            if debug:
                raise
            raise click.ClickException(str(error)) from None
        finally:
            for stop in stops:
                signal.signal(stop, signal.SIG_DFL)

    return explained


def _runs_notebooks(command: Callable[..., list[str]]) -> Callable[..., None]:
    """Add the options that say where a command runs and writes, and print the lines it returns."""

    @click.option("--out", metavar="DIR", type=Path, default=_OUT, show_default=True, help="The folder to write in.")
    @click.option("--jobs", metavar="N", type=click.IntRange(min=1), help="Worker processes.  [default: every core]")
    @click.option("--scheduler", metavar="ADDRESS", help="A Dask scheduler for the searches and cross-validation.")
    @_explained
    @wraps(command)
    def runs(out: Path, jobs: int | None, scheduler: str | None, **options: Any) -> None:
        if scheduler and jobs:
            raise click.UsageError("--jobs counts this computer's workers, so it does not go with --scheduler.")
        workers = {"MIXLAB_JOBS": str(jobs), "MIXLAB_SCHEDULER": ""} if jobs else {}
        if scheduler:
            cluster_backend(scheduler).client.close()
            workers = {"MIXLAB_SCHEDULER": scheduler}
        click.echo("\n".join(command(workers=workers, out=out.expanduser(), **options)))

    return runs


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="mixlab")
def main() -> None:
    """Reproduce studies of asphalt, mortar and concrete mixes, and model your own laboratory data."""
    # A command mostly imports, and modules are never garbage: searching them, then and at exit, is a fifth of its time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # the user may have chosen an encoding that lacks Greek letters


@main.command()
@click.argument("notebooks", metavar="[NOTEBOOK]...", nargs=-1)
@click.option("-p", "--parameter", "given", metavar="NAME VALUE", nargs=2, multiple=True, help="Set a parameter.")
@click.option("--full", is_flag=True, help="Fit every network of a search. It resumes after an interruption.")
@_runs_notebooks
def reproduce(
    notebooks: tuple[str, ...], given: tuple[tuple[str, str], ...], full: bool, out: Path, workers: dict[str, str]
) -> list[str]:
    """Rerun the papers' notebooks and render them as pages.

    With no NOTEBOOK it runs every paper and then the overview.

    \b
    mixlab reproduce volcanic_ash -p data my.csv -p layers 7,7
    """
    return commands.reproduce(parameters.plan(notebooks, given, full), out, workers)


@main.command()
@click.argument("data", metavar="FILE", type=_FILE)
@click.option("--plan", type=_FILE, metavar="PLAN", help="A plan.toml that says how to read the sheet.")
@click.option("--yes", is_flag=True, help="Accept the proposed plan without a question.")
@click.option("--model", type=click.Choice(_MODELS), default="auto", show_default=True, help="The model to keep.")
@click.option("--manuscript", is_flag=True, help="Also write manuscript.docx, and figures and tables for a journal.")
@click.option("--target", "targets", metavar="COL", multiple=True, help="A column to predict.")
@click.option("--input", "inputs", metavar="COL", multiple=True, help="A column to predict from; no others are then.")
@click.option("--condition", "conditions", metavar="COL", multiple=True, help="An input that is not recipe, like age.")
@click.option("--group", metavar="COL", default="", help="The column that names each row's mix or study.")
@_fill
@_sheet
@click.option("--seed", metavar="N", type=click.IntRange(0, 2**31 - 1), default=0, help="Seed of folds and weights.")
@_runs_notebooks
def analyse(
    data: str,
    plan: str | None,
    yes: bool,
    model: str,
    manuscript: bool,
    seed: int,
    out: Path,
    workers: dict[str, str],
    **columns: Any,
) -> list[str]:
    """Fit and score models on your own table.

    FILE is CSV, TSV, xlsx, xls or ods. It is read by a plan, which is proposed from the names of its columns and saved
    as plan.toml. You confirm or correct it once if anything is in doubt. The options from --target to --sheet are
    shorthand for its lines; repeat one for several columns.

    \b
    mixlab analyse lab.xlsx --target "Stability (kN)"
    mixlab analyse lab.xlsx --plan results/plan.toml
    """
    with commands.reporting("analyse", out, workers) as run:  # the kernel starts while the sheet is read
        settled = settle(Path(data), Path(plan) if plan else None, Options(**columns), yes, out, _other_options())
        # Every parameter is set, so that none keeps the value of the notebook's own example.
        shorthand = {"targets": [], "inputs": [], "conditions": [], "group": "", "fill": {}, "sheet": ""}
        choices = {"yes": yes, "model": model, "manuscript": manuscript, "seed": seed}
        return run({"data": data, "plan": settled.to_toml(), **shorthand, **choices})


def _other_options() -> list[str | Path]:
    """The options of this `analyse` that a plan does not hold, to keep in a suggested command."""
    context = click.get_current_context()
    words: list[str | Path] = []
    for name in ("model", "manuscript", "seed", "out", "jobs", "scheduler"):
        if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
            value = context.params[name].expanduser() if name == "out" else str(context.params[name])
            words += [f"--{name}"] if name == "manuscript" else [f"--{name}", value]
    return words


@main.command()
@click.argument("model", type=_FILE)
@click.argument("file", type=_FILE)
@_fill
@_sheet
@click.option(
    "--level",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    metavar="P",
    default=0.9,
    show_default=True,
    help="The share of new results that an interval should hold.",
)
@click.option("--to", metavar="FILE", type=Path, help="Write an .xlsx, or a .csv that Excel opens correctly.")
@_explained
def predict(model: str, file: str, fill: dict[str, str], sheet: str, level: float, to: Path | None) -> None:
    """Predict the rows of a table, beside its own columns.

    MODEL is the model.json that analyse wrote. Without --to, CSV goes to standard output. On Windows use --to, since
    PowerShell 5 garbles what > saves.

    \b
    mixlab predict results/model.json new.xlsx --to predicted.xlsx
    """
    if to:
        check_destination(to.expanduser(), [model, file])
    table = predict_file(model, file, sheet=sheet or None, fill=fill, level=level)
    if to:
        save_table(table, to.expanduser())
        click.echo(f"Wrote {to}. Rows: {len(table):,}; outside the tested data: {table['outside_data'].sum():,}.")
    else:
        click.echo(csv_text(table).encode(), nl=False)


@main.command()
@click.argument("model", type=_FILE)
@click.argument("file", type=_FILE)
@_fill
@_sheet
@_runs_notebooks
def validate(model: str, file: str, fill: dict[str, str], sheet: str, out: Path, workers: dict[str, str]) -> list[str]:
    """Score a saved model on later tests.

    FILE is read by the model's plan. Rows that the model was trained on are set aside, so it may be the first sheet
    with more rows added.

    \b
    mixlab validate results/model.json later.xlsx
    """
    return commands.report("validate", {"model": model, "data": file, "fill": fill, "sheet": sheet}, out, workers)


@main.command()
@click.argument("model", type=_FILE)
@click.argument("spec", type=_FILE)
@_runs_notebooks
def design(model: str, spec: str, out: Path, workers: dict[str, str]) -> list[str]:
    """Find the mixes that best meet a specification.

    MODEL is the model.json that analyse wrote; SPEC is a TOML file of limits and an objective.

    \b
    mixlab design results/model.json spec.toml
    """
    return commands.report("design", {"model": model, "spec": spec}, out, workers)


@main.command()
@click.argument("model", type=_FILE)
@click.argument("file", type=click.Path(dir_okay=False))
@click.option("--target", metavar="COL", default="", help="Export only this target.")
@_explained
def export(model: str, file: str, target: str) -> None:
    """Write a model as an Excel calculator, or an ANFIS as a .fis file for MATLAB.

    MODEL is the model.json that analyse wrote; FILE ends in .xlsx or .fis.

    \b
    mixlab export results/model.json calculator.xlsx
    """
    click.echo("\n".join(export_model(load_model(model), file, target)))
