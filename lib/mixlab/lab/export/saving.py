"""Saving a table of predictions for Excel, whole or not at all."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
lazy import xlsxwriter

from mixlab.errors import InputError
from mixlab.io.writing import write_csv

_WIDEST = 40  # characters


def check_destination(path: Path, inputs: Iterable[str | Path]) -> None:
    """Refuse a file of another kind, or one that the command reads."""
    if path.suffix.lower() not in (".csv", ".xlsx"):
        raise InputError(f'--to takes a file that ends in .xlsx or .csv, not "{path}".')
    if path.exists() and any(map(path.samefile, inputs)):
        raise InputError(f'The predictions would replace the input file "{path}". Give --to another name.')


def save_table(table: pd.DataFrame, path: Path) -> None:
    """Write xlsx or CSV, as the name says."""
    with replacing(path) as draft:
        if draft.suffix == ".csv":
            write_csv(table, draft)
        else:
            _write_xlsx(table, draft)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write, which then takes the place of `path`. An earlier file stays until the new one is complete."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".mixlab-", dir=path.parent) as folder:
            draft = Path(folder, f"draft{path.suffix.lower()}")
            yield draft
            draft.replace(path)
    except OSError as error:
        raise InputError(f'Cannot write "{path}": {error.strerror}. If it is open in Excel, close it.') from None


def _write_xlsx(table: pd.DataFrame, path: Path) -> None:
    with xlsxwriter.Workbook(path, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet("Predictions")
        # `write` would take some text for a formula or a link.
        sheet.add_write_handler(str, lambda _, *cell: sheet.write_string(*cell) if cell[2] else 0)
        for column, name in enumerate(table):
            sheet.set_column(column, column, min(max(len(name), 8) + 2, _WIDEST))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, list(table), book.add_format({"bold": True}))
        for row, cells in enumerate(table.astype(object).fillna("").to_numpy().tolist(), start=1):
            sheet.write_row(row, 0, cells)
