"""From a column of cells to numbers or categories."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from mixlab.errors import InputError, quoted
from mixlab.io.names import name_key, tidy
from mixlab.io.sheets import Sheet
from mixlab.io.spellings import UNCALCULATED, Cell, Number, as_value, is_word, missing, number, shown, unit_key

_THREE_DECIMALS = re.compile(r"[.,]\d{3}\b")


@dataclass
class Body:
    """The rows of data, whose columns are read with the whole file as evidence."""

    sheet: Sheet
    missing: Sequence[str] = ()  # further spellings of "no value"
    decimal: str = ""  # the decimal mark, if the user has named it
    notes: list[str] = field(default_factory=list)  # on how cells were read; `read` adds to them

    @cached_property
    def marks(self) -> set[str]:
        """The decimal marks that the file's number columns show beyond doubt."""
        marks: set[str] = set()
        for cells in self.sheet.cells[:: len(self.sheet.cells) // 2000 + 1].T:
            numbers = [found for found in map(number, cells) if found]
            if len(numbers) > sum(map(is_word, cells)):
                marks |= _marks(numbers)
        return marks

    def cells(
        self, column: int, name: str, meanings: Mapping[str, Cell], repeat: bool, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """A column's cells, with blanks repeated downwards and texts replaced as the user says."""
        cells = self.sheet.cells[:, column]
        if repeat:
            above = pd.Series(cells).mask(cells == "").groupby(self.sheet.titles).ffill().fillna("").to_numpy()
            if count := (above != cells)[rows].sum():
                self.notes.append(f'In "{name}", blank cells ({count}) repeat the value above.')
            cells = above
        cells = cells[rows].copy()
        replacements: dict[str, Cell] = {name_key(text): "?" for text in self.missing}
        replacements |= {name_key(text): value for text, value in meanings.items()}
        codes, distinct = pd.factorize(cells) if replacements else (cells, [])
        for code, cell in enumerate(distinct):
            if (value := replacements.get(name_key(shown(cell)))) is not None:
                cells[codes == code] = value if isinstance(value, str) else float(value)
                typed = f'"{shown(cell)}"' if cell != "" else "blank"
                meaning = "missing" if value == "?" else shown(value)
                self.notes.append(f'In "{name}", {typed} cells ({(codes == code).sum()}) were read as {meaning}.')
        return cells

    def read(
        self,
        column: int,
        name: str,
        kind: str | None,
        meanings: Mapping[str, Cell],
        repeat: bool,
        rows: np.ndarray | slice = slice(None),
    ) -> np.ndarray:
        """Read these rows of a column as "numbers", as "text", or as most of its cells suggest."""
        cells = self.cells(column, name, meanings, repeat, rows)
        notes: list[str] = []
        values = None if kind == "text" else self._plain(cells)
        if values is None:
            codes, distinct = pd.factorize(cells)
            places = _Places(name, distinct, self.sheet.places[rows][np.unique(codes, return_index=True)[1]])
            if UNCALCULATED in distinct:
                raise InputError(
                    f'The formulas in the column "{name}" were never calculated, so they have no values. '
                    "Open the file in Excel or LibreOffice, recalculate it and save it."
                )
            # What the user gives for a blank must suit the numbers beside it, however few they are.
            typed_numbers = meanings and column_kind(self.sheet.cells[rows, column], "") == "numbers"
            if (kind or ("numbers" if typed_numbers else column_kind(cells))) == "text":
                values = _categories(distinct, np.bincount(codes), name, notes)[codes]
            else:
                numbers = list(map(number, distinct))
                values = self._numbers(numbers, places, notes)
                notes += _check_units(numbers, values, places, " ".join(self.sheet.spellings[column]))
                values = values[codes]
        if errors := [cell for cell in pd.unique(cells[pd.isna(values)]) if missing(cell) == "error"]:
            notes.append(f'In "{name}", spreadsheet errors ({", ".join(errors)}) were read as missing values.')
        self.notes += dict.fromkeys(notes)
        return values

    def _plain(self, cells: np.ndarray) -> np.ndarray | None:
        """The quick way for a column of bare numbers and missing values, if no number in it needs a decision."""
        odd = {
            cell for cell in cells if type(cell) is str and (not self.sheet.separator or cell.strip("0123456789.,-"))
        }
        odd |= {cell for cell in ("", "-") if cell in cells}
        absent = pd.Series(cells, dtype=object).isin(odd).to_numpy()
        if absent.all() or not all(map(missing, odd)):
            return None
        given = cells[~absent]
        if self.sheet.separator:
            text = " ".join(map(shown, given))
            marks = {mark for mark in ".," if mark in text}
            if _THREE_DECIMALS.search(text) and (len(marks) > 1 or marks != _marks(map(number, given[:200]))):
                return None
            given = text.replace(",", ".").split(" ")
        values = np.full(len(cells), np.nan)
        try:
            values[~absent] = np.array(given, dtype=float)
        except ValueError:
            return None
        return None if np.isinf(values).any() else values

    def _numbers(self, numbers: list[Number | None], places: _Places, notes: list[str]) -> np.ndarray:
        for index, cell in enumerate(places.cells):
            if numbers[index] is None and not missing(cell):
                raise places.error(index, _why_not_a_number(cell))
        values = np.array([found.value if found else np.nan for found in numbers])
        notes += [
            places.example(i, values) for i, cell in enumerate(places.cells) if re.search(r"±|\+/-", shown(cell))
        ][:1]
        doubtful = np.array([bool(found and found.doubtful) for found in numbers])
        settled = np.abs(values[~doubtful & (np.abs(values) > 0)])
        own = _marks(numbers)
        for mark in ".,":
            indices = [i for i, found in enumerate(numbers) if found and found.doubtful and found.mark == mark]
            if not indices or own == {mark}:
                continue
            decimal = self._is_decimal(mark, own or self.marks, np.abs(values[indices]), settled)
            if decimal is None:
                value = values[indices[0]]
                advice = "Name the `decimal` mark, in the plan or to read_table, or save the sheet as xlsx."
                raise places.error(indices[0], f"can be read two ways: {value:g} or {1000 * value:.0f}. {advice}")
            if not decimal:
                values[indices] = np.round(1000 * values[indices])
                notes.append(places.example(indices[0], values))
        return values

    def _is_decimal(self, mark: str, marks: set[str], doubtful: np.ndarray, settled: np.ndarray) -> bool | None:
        """Whether the mark in numbers like 1,234 is decimal; None if the evidence is lacking or disagrees.

        The evidence is the marks in other numbers, and which reading lies near the column's other values.
        """
        if self.decimal:
            return mark == self.decimal
        usual_point = mark == "." and self.sheet.separator in ("", ",", "，")  # where commas are taken for other work
        if mark == "." and (marks == {"."} or (usual_point and "." in marks)):
            return True
        by_mark = mark in marks if len(marks) == 1 else usual_point or None
        by_size = None
        if len(settled):
            low, high = settled.min() / 10, settled.max() * 10
            small, large = (((low <= scale * doubtful) & (scale * doubtful <= high)).any() for scale in (1, 1000))
            by_size = bool(small) if small != large else None
        verdicts = {by_mark, by_size} - {None}
        return verdicts.pop() if len(verdicts) == 1 else None


@dataclass
class _Places:
    """Where each distinct cell of a column first stands, for messages."""

    name: str
    cells: np.ndarray
    rows: np.ndarray

    def example(self, index: int, values: np.ndarray) -> str:
        return f'In "{self.name}", cells like "{self.cells[index]}" were read as {values[index]:g}.'

    def error(self, index: int, problem: str) -> InputError:
        cell = tidy(shown(self.cells[index]))[:60]
        return InputError(f'Row {self.rows[index]}, column "{self.name}": "{cell}" {problem}')


def column_kind(cells: np.ndarray, neither: str = "numbers") -> str:
    """ "numbers" if they outnumber words, else "text". A column of missing values is text if one says None."""
    counts = pd.Series(cells).value_counts()
    numbers = sum(count for cell, count in counts.items() if number(cell))
    words = sum(count for cell, count in counts.items() if is_word(cell))
    if numbers or words:
        return "numbers" if numbers > words else "text"
    return neither if all(missing(cell, among_numbers=False) for cell in counts.index) else "text"


def fillings(cells: np.ndarray, value: Cell) -> dict[str, Cell]:
    """The value for each spelling of blank or "not applicable" in a column. "Not stated" is no control mix."""
    value = as_value(value)
    among_numbers = not isinstance(value, str) or column_kind(cells, "") == "numbers"
    return {cell: value for cell in pd.unique(cells) if missing(cell, among_numbers) in ("blank", "not applicable")}


def _marks(numbers: Iterable[Number | None]) -> set[str]:
    return {found.mark for found in numbers if found and found.mark and not found.doubtful}


def _why_not_a_number(cell: str) -> str:
    if re.fullmatch(r"\d{4}-\d\d-\d\d.*|\d\d?[-.][^\W\d]{3}|[^\W\d]{3}[-.]\d\d|\d\d?([/.])\d\d?\1\d{2,4}", cell):
        return "is a date, not a number. Spreadsheets turn entries like 4.5 into dates: retype it as a number."
    if re.fullmatch("#+", cell):
        return "is what a spreadsheet shows in a narrow column. Widen the column and save again."
    return "is not a number. Correct it, or list it under `missing` if it means that there is no value."


def _check_units(numbers: list[Number | None], values: np.ndarray, places: _Places, heading: str) -> list[str]:
    """Units typed in cells are dropped only if all of the column is in that one unit."""
    typed = {i: found.unit for i, found in enumerate(numbers) if found and found.unit}
    if not typed:
        return []
    first, unit = next(iter(typed.items()))
    for index, other in typed.items():
        if other != unit:
            raise places.error(index, f'is not in the unit of "{places.cells[first]}". Use one unit in a column.')
    bare = [i for i, found in enumerate(numbers) if found and not found.unit and found.value]
    if bare and unit == "%":
        sizes = np.abs(values[list(typed)])
        for index in bare:
            if abs(values[index]) < 1 and abs(values[index]) < sizes[sizes > 0].min(initial=np.inf) / 3:
                raise places.error(index, "stands among percentages and may be a fraction. Type it with its % sign.")
    elif bare and unit not in map(unit_key, re.split(r"[\s()\[\],_]+", heading)):
        raise places.error(first, "has a unit that the column's name and other cells lack. Type the number alone.")
    return [places.example(first, values)]


def _categories(distinct: np.ndarray, counts: np.ndarray, name: str, notes: list[str]) -> np.ndarray:
    """Each cell as text, in the commonest of the spellings that differ only in case, spaces or a final stop."""
    texts = [None if missing(cell, among_numbers=False) else tidy(shown(cell)) for cell in distinct]
    spellings: dict[str, dict[str, int]] = {}
    for text, count in zip(texts, counts.tolist(), strict=True):
        if text is not None:
            group = spellings.setdefault(name_key(text).removesuffix("."), {})
            group[text] = group.get(text, 0) + count
    chosen: dict[str, str] = {}
    for group in spellings.values():
        usual = max(group, key=lambda text: (group[text], -len(text), text.isascii(), not text.isupper()))
        chosen |= dict.fromkeys(group, usual)
        if others := quoted(text for text in group if text != usual):
            notes.append(f'In "{name}", {others} and "{usual}" were read as one category.')
    return np.array([np.nan if text is None else chosen[text] for text in texts], dtype=object)
