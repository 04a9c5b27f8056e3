"""From a file to the cells of its table, under their names, with an account of every other row."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from xlrd import colname

from mixlab.errors import InputError, quoted, unknown_name
from mixlab.io.cells import MAX_ROWS, Grid, file_bytes, text_grid
from mixlab.io.headers import Header, find_header
from mixlab.io.names import bare_key, matches, row_listing
from mixlab.io.rows import BLANK, HEADING, REPEATED, TITLE, chosen_rows, data_rows, has_number
from mixlab.io.spellings import shown
from mixlab.io.workbooks import is_workbook, workbook_grids

MAX_BYTES = 50_000_000
SHEET = "Sheet"
_DITTOS = ['"', "''", "〃", "”", "„", "-do-", "-Do-", "-DO-", "do.", "ditto", "Ditto", "dito", "idem", "Idem", "同上"]
_CODE_PAGE_LETTER = re.compile(r"[^\x00-\x7f°²³µ±×·º½¼¾‰€£–—‘’“”…\xa0]")  # these symbols are the same in most


class Skipped(NamedTuple):
    """Rows left out for one reason."""

    which: str  # such as "2, 5-7"
    reason: str
    with_numbers: int  # how many of them hold numbers


@dataclass
class Sheet:
    """The rows of data of one sheet, or of several joined, as they were typed."""

    spellings: list[list[str]]  # per column: its name, then the others that it answers to
    cells: np.ndarray
    rows: np.ndarray  # the spreadsheet's row numbers
    titles: np.ndarray  # the sheet of each row; "" in a text file
    hidden: np.ndarray  # whether each row is hidden or filtered out
    skipped: list[Skipped]
    notes: list[str]
    units: dict[str, str]  # from a units row, by column name
    unnamed: list[str] = field(default_factory=list)  # those of the names, such as "column F", that we made up
    separator: str = ""
    code_page: str = ""  # of a text file that is not Unicode
    others: tuple[str, ...] = ()  # the visible sheets that were not read

    @property
    def names(self) -> list[str]:
        return [own[0] for own in self.spellings]

    @cached_property
    def places(self) -> np.ndarray:
        """Each row as a message names it."""
        numbers = self.rows.astype(str).astype(object)
        return numbers + " of " + self.titles if len(set(self.titles)) > 1 else numbers

    def listing(self, chosen: np.ndarray, most: int | None = None) -> str:
        """The chosen rows (a mask), as a message lists them."""
        if len(set(self.titles)) == 1:
            return row_listing(self.rows[chosen], most)
        own = {title: self.rows[chosen & (self.titles == title)] for title in pd.unique(self.titles[chosen])}
        return "; ".join(f"{row_listing(rows, most)} of {title}" for title, rows in own.items())

    def has(self, name: str) -> bool:
        return bool(matches(name, self.spellings))

    def locate(self, name: str) -> int:
        """The position of the column that answers to this name."""
        found = matches(name, self.spellings)
        if not found:
            message = str(unknown_name("column", name, self.names))
            if self.unsure_letters():
                message += f" The text was read as {self.code_page}. If its letters look wrong, save the file as "
                message += '"CSV UTF-8", or give --plan a file with a line such as encoding = "cp1254".'
            raise InputError(message)
        if any((self.cells[:, column] != self.cells[:, found[0]]).any() for column in found[1:]):
            choices = quoted((self.names[column] for column in found), " or ")
            raise InputError(f'More than one column is called "{name}". Rename them, or ask for {choices}.')
        return found[0]

    def unsure_letters(self) -> list[str]:
        """The first few texts that another code page would have read otherwise."""
        texts = [*self.names, *pd.unique(self.cells.ravel())] if self.code_page else []
        return list(filter(_CODE_PAGE_LETTER.search, texts))[:3]


def find_sheets(
    path: str | PathLike[str],
    wanted: Sequence[str] = (),
    sheet: str | int | None = None,
    rows: str = "",
    encoding: str = "",
) -> Iterator[Sheet | InputError]:
    """The chosen sheet, or else each visible one in turn; for one without a readable table, the reason.

    The header is the row with most of the `wanted` names.
    """
    content = file_bytes(Path(path).expanduser(), MAX_BYTES)
    sheet = None if sheet == "" else sheet
    if is_workbook(content):
        grids = workbook_grids(content, str(path), sheet)
    elif sheet is None:
        grids = iter([text_grid(content, str(path), encoding)])
    else:
        raise InputError(f'"{path}" is a text file, so it has no sheet "{sheet}".')
    for grid in grids:
        try:
            yield _sheet(grid, str(path), wanted, rows)
        except InputError as error:
            yield error


def best_sheet(found: Iterator[Sheet | InputError], wanted: Sequence[str]) -> Sheet:
    """The first sheet that has the wanted columns and looks like a table, or else the nearest to that."""

    def merit(sheet: Sheet) -> tuple[int, bool]:
        columns_of_numbers = sum(map(has_number, sheet.cells[:200].T))
        return sum(map(sheet.has, wanted)), columns_of_numbers > 1 and len(sheet.rows) > 1

    sheets, errors = [], []
    for sheet in found:
        if isinstance(sheet, InputError):
            errors.append(sheet)
        elif merit(sheet) == (len(wanted), True):
            return sheet
        else:
            sheets.append(sheet)
    if not sheets:
        raise errors[0] if errors else InputError("The workbook has no visible sheet.")
    return max(sheets, key=merit)


def join_sheets(sheets: Sequence[Sheet]) -> Sheet:
    """Like sheets one under another, with their titles as a first column. A column that one lacks is blank there."""
    spellings: list[list[str]] = []
    for sheet in sheets:
        spellings += [own for own in sheet.spellings if not matches(own[0], spellings)]
    blocks = [np.full((len(sheet.rows), len(spellings)), "", dtype=object) for sheet in sheets]
    for block, sheet in zip(blocks, sheets, strict=True):
        block[:, [matches(name, spellings)[0] for name in sheet.names]] = sheet.cells
    titles = np.concatenate([sheet.titles for sheet in sheets])
    if not matches(SHEET, spellings):
        spellings, blocks = [[SHEET], *spellings], [np.column_stack([titles, np.vstack(blocks)])]
    return Sheet(
        spellings,
        np.vstack(blocks),
        np.concatenate([sheet.rows for sheet in sheets]),
        titles,
        np.concatenate([sheet.hidden for sheet in sheets]),
        [own._replace(which=f"{own.which} of {sheet.titles[0]}") for sheet in sheets for own in sheet.skipped],
        [f"{sheet.titles[0]}: {note}" for sheet in sheets for note in sheet.notes],
        {name: unit for sheet in sheets for name, unit in sheet.units.items()},
        [*sheet.unnamed for sheet in sheets],
        others=tuple(title for title in sheets[0].others if title not in titles),
    )


def _sheet(grid: Grid, path: str, wanted: Sequence[str], chosen: str) -> Sheet:
    header = _header(grid, path, wanted, chosen)
    rows, reasons = data_rows(grid, header, chosen)
    if not len(rows):
        raise InputError(f'"{path}" has no rows of data under its header in row {header.main + 1}.')
    if len(rows) > MAX_ROWS:
        raise InputError(f"The table has {len(rows):,} rows; the limit is {MAX_ROWS:,}. Split the file.")

    cells = grid.cells[rows]
    columns = [k for k, own in enumerate(header.spellings) if own or (cells[:, k] != "").any()]
    spellings = [header.spellings[k] or [f"column {colname(k)}"] for k in columns]
    unnamed = [f"column {colname(k)}" for k in columns if not header.spellings[k]]
    cells, notes = cells[:, columns], []
    if len(header.rows) > 1:
        units = "; ".join(f"{name}: {unit}" for name, unit in header.units.items())
        with_units = f", with the units ({units})" if units else ""
        notes.append(f"Rows {row_listing(np.add(header.rows, 1))} were read as the header{with_units}.")
    notes += [f'In "{spellings[k][0]}", ditto marks repeat the value above.' for k in _expand_dittos(cells)]

    by_reason: dict[str, list[int]] = {}
    for row, reason in sorted(reasons.items()):
        by_reason.setdefault(reason, []).append(row)
    if headings := by_reason.pop(HEADING, []):
        texts = np.array([row[row != ""][0] for row in grid.cells[headings]], dtype=object)
        spellings, cells = [[HEADING], *spellings], np.column_stack([texts[np.searchsorted(headings, rows) - 1], cells])
        notes.append(f'The headings in rows {row_listing(np.add(headings, 1), 8)} were read as a column, "{HEADING}".')
    skipped = []
    for reason, own in by_reason.items():
        count = 0 if reason in (BLANK, TITLE, REPEATED) else sum(map(has_number, grid.cells[own][:, header.numeric]))
        skipped.append(Skipped(row_listing(np.add(own, 1)), reason, count))
    titles, hidden = np.full(len(rows), grid.sheet, dtype=object), np.isin(rows, grid.hidden)
    source = grid.separator, grid.code_page, grid.other_sheets
    return Sheet(spellings, cells, rows + 1, titles, hidden, skipped, notes, header.units, unnamed, *source)


def _header(grid: Grid, path: str, wanted: Sequence[str], chosen: str) -> Header:
    cells = grid.cells
    if chosen:  # they may be a further table, under names of its own
        only = np.flatnonzero(chosen_rows(chosen, len(cells)))
        if not len(only):
            raise InputError(f'"{path}" ends in row {len(cells)}, so it has no rows {chosen}.')
        first, cells = only[0], cells[: only[-1] + 1]
        top = int(np.flatnonzero((cells[: max(first - 1, 0)] == "").all(axis=1)).max(initial=0))
        own = find_header(cells[top:], wanted)
        if own and top + own.main <= first and wanted and all(matches(name, own.spellings) for name in wanted):
            return replace(own, rows=[top + row for row in own.rows], main=top + own.main)
    header = find_header(cells, wanted)
    if header is None:
        problem = "has no header. Put column names above the data." if (cells != "").any() else "is empty."
        raise InputError(f'"{path}" {problem}')
    lines = [[shown(cell) for cell in row if cell != ""] for row in cells[header.main : header.main + 3]]
    if len(lines) > 1 and all(len(line) == 1 and re.search(r"[,;].*[,;]|;", line[0]) for line in lines):
        raise InputError(f'In "{path}" each row is all in one cell. Split it with Text to Columns, and save again.')
    down = {bare_key(shown(cell)) for cell in cells[:500, (cells[header.main] != "").argmax()]}
    in_header = all(matches(name, header.spellings) for name in wanted)
    if not in_header and sum(bare_key(name) in down for name in wanted) > 1:
        raise InputError(f'In "{path}" the names run down a column. Transpose the table, so that each test is a row.')
    return header


def _expand_dittos(cells: np.ndarray) -> list[int]:
    """Put the value above in place of each ditto mark. Returns the columns that had any."""
    dittos = pd.DataFrame(cells, dtype=object).isin(_DITTOS).to_numpy()
    for row, column in np.argwhere(dittos[1:]):
        cells[row + 1, column] = cells[row, column]
    return np.flatnonzero(dittos[1:].any(axis=0)).tolist()
