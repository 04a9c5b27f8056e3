"""Telling the data under a header from notes, totals and further tables, by their words and places alone."""

import re

import numpy as np
import pandas as pd

from mixlab.errors import InputError
from mixlab.io.cells import Grid
from mixlab.io.headers import Header, repeats_header
from mixlab.io.names import row_ranges
from mixlab.io.spellings import Cell, is_word, missing, number, shown

HEADING = "Section heading"
# The reasons for leaving a row out.
BLANK = "blank"
TITLE = "above the header"
REPEATED = "repeats the header"
SUMMARY = "labelled as a total, statistic or limit"
ABOVE = "numbers above the header"
BELOW = "another table, below the data"
NUMBERING = "numbers the columns"
REMARK = "a comment with numbers in it"
LIKE_A_TEST = "named like a mean or total, but filled in like a test"
DOUBTFUL = (ABOVE, BELOW, NUMBERING, REMARK, LIKE_A_TEST)  # no plain label explains these, so the user is asked

_TOTAL = (
    r"(sub-?|grand |overall )?(totals?|sum|mean|average|av[eg]|median|standard deviation|summe|gesamt|mittelwert"
    r"|st(d|\.? ?dev)\.?( ?dev)?|durchschnitt|standardabweichung|stabw|moyenne|[eé]cart[ -]type|promedio|m[eé]dia"
    r"|desvio[ -]padrão|desviación|ort(alama)?|toplam|rata[ -]rata|standart sapma|średnia|suma|razem|odchylenie|x̄"
    r"|gemiddelde|итого|среднее|合计|平均值?|均值|标准差|المتوسط|المعدل|المجموع)"
)
_BARE_LABEL = re.compile(rf"{_TOTAL}[ .:]*(\(.*\))?", re.IGNORECASE)
_LABEL = re.compile(rf"(.*[ _-])?{_BARE_LABEL.pattern}", re.IGNORECASE)  # "M1 avg", but also "Areia média", a sand
_LONG_LABEL = re.compile(rf"({_TOTAL}|spec(s?\b(?!\W*\d)|ification)|requirements?|limits?)\b.*", re.IGNORECASE)
_EXTREME = re.compile(r"(min|max)(imum)?[.:]?", re.IGNORECASE)
_SPREAD = re.compile(r"(s\.?d|c\.?o?\.?v|σ|min|max|range|variance|count|n)[ .:(%)]*", re.IGNORECASE)  # or stone dust
_COMMENT = re.compile(r"([#%*†]+\s|//\s|```|(notes?|sources?|remarks?)\s*[:.]).*", re.IGNORECASE | re.DOTALL)
_TITLE_LINES = 2  # at most, between a gap and the names of a further table


def data_rows(grid: Grid, header: Header, chosen: str) -> tuple[np.ndarray, dict[int, str]]:
    """The positions of the rows of data, and the reason for leaving out each other row.

    `chosen` lists the rows that the user chose, if they did. One that is listed on its own is data whatever it says.
    """
    cells = grid.cells
    filled = cells != ""
    rows = np.flatnonzero(filled.any(axis=1))
    above, rows = rows[rows < header.rows[0]], rows[rows > header.rows[-1]]
    reasons = {row: ABOVE if not chosen and _mostly_numbers(cells[row]) else TITLE for row in above.tolist()}
    if not chosen:
        reasons |= dict.fromkeys(_further_table(cells, header, rows).tolist(), BELOW)
        if len(rows) > 2 and _numbers_the_columns(cells[rows[0]]):
            reasons[int(rows[0])] = NUMBERING
    else:
        reasons |= dict.fromkeys(rows[~chosen_rows(chosen, len(cells))[rows]].tolist(), "not among the rows chosen")

    def remaining() -> np.ndarray:
        return rows[~np.isin(rows, list(reasons))]

    notes, titled = _notes(cells, header, remaining()), remaining()
    if REPEATED in notes.values():  # each section has the header, so the first one's heading stands above it
        titled = np.concatenate([above[-1:], titled])
    reasons |= notes | dict.fromkeys(_headings(cells, titled, filled), HEADING)
    reasons |= _summaries(cells, header, remaining())
    for first, last in row_ranges(chosen) if chosen else ():
        if first == last and first - 1 in rows:
            reasons.pop(first - 1, None)
    rows = remaining()
    if len(rows):
        reasons |= dict.fromkeys(np.flatnonzero(~filled[: rows[-1]].any(axis=1)).tolist(), BLANK)
        _check_lengths(grid, header, rows)
    return rows, reasons


def chosen_rows(listing: str, height: int) -> np.ndarray:
    """Which rows of a sheet are in a listing such as "4-20, 25"."""
    chosen = np.zeros(height, dtype=bool)
    for first, last in row_ranges(listing):
        chosen[first - 1 : last] = True
    return chosen


def has_number(cells: np.ndarray) -> bool:
    """Whether any of the cells holds a number. Bare digits are not parsed, which halves the time for a long table."""
    return any(type(cell) is float or cell.replace(".", "", 1).isdigit() for cell in cells) or any(map(number, cells))


def _mostly_numbers(row: np.ndarray) -> bool:
    return sum(number(cell) is not None for cell in row) > max(1, sum(map(is_word, row)))


def _further_table(cells: np.ndarray, header: Header, rows: np.ndarray) -> np.ndarray:
    """The rows from where, after a gap or the header's first name, new names stand over all the cells of a row."""
    left = (cells[header.main] != "").argmax()
    begins = (np.diff(rows) > 1) | (cells[rows[1:], left] == cells[header.main, left])
    for start in np.flatnonzero(begins) + 1:
        for row, under in zip(rows[start : start + _TITLE_LINES + 1], rows[start + 1 :], strict=False):
            over_numbers = cells[row, header.numeric]
            if _mostly_numbers(over_numbers) or repeats_header(cells, header, row):
                break
            names = [cell for cell in cells[row] if is_word(cell)]
            renames = sum(map(is_word, over_numbers)) > sum(number(cell) is not None for cell in over_numbers)
            covers = under == row + 1 and (cells[row, cells[under] != ""] != "").all()
            distinct = 1 < len(names) == len(set(names))
            if renames and covers and distinct and has_number(cells[row + 1 : row + 3].ravel()):
                return rows[start:]
    return rows[:0]


def _numbers_the_columns(row: np.ndarray) -> bool:
    """Whether the row is 1, 2, 3, 4 …, as under the names of a standard form."""
    texts = [shown(cell) for cell in row if cell != ""]
    return len(texts) > 3 and texts == [str(k + 1) for k in range(len(texts))]


def _headings(cells: np.ndarray, rows: np.ndarray, filled: np.ndarray) -> list[int]:
    """Lines such as "Lime filler" or "28 days", if they divide all of the data into sections."""
    counts = filled[rows].sum(axis=1)
    lone = rows[:-1][(counts[:-1] == 1) & (counts[1:] > 1)]
    texts = {}
    for row in lone[:1000].tolist():
        text, under = map(shown, cells[row : row + 2, filled[row].argmax()])
        untested = re.sub(r"\d+", "", text) == re.sub(r"\d+", "", under)  # M1 above M2 is a mix without values
        if re.match(r"(?![#/%*]).*[^\W\d]", text) and not (missing(text) or untested or _COMMENT.fullmatch(text)):
            texts[row] = text
    return list(texts) if len(set(texts.values())) > 1 and rows[0] in texts else []


def _notes(cells: np.ndarray, header: Header, rows: np.ndarray) -> dict[int, str]:
    """Repeated headers, comments, footnotes and signatures."""
    filled = cells[rows] != ""
    first = cells[rows, filled.argmax(axis=1)]
    has_numbers = np.array([has_number(row) or not len(row) for row in cells[rows][:, header.numeric]], dtype=bool)
    comment = pd.Series(first).isin(list(filter(_COMMENT.fullmatch, _texts(first)))).to_numpy()
    echo = pd.Series(first).isin(cells[header.rows].ravel()).to_numpy()
    width = sum(map(bool, header.spellings))
    sparse = 2 * filled.sum(axis=1) <= width
    # Under the last gap, "Specimens: 4" and "Tested by, R. Kumar" are the foot of the page.
    foot = np.arange(len(rows)) > np.flatnonzero(np.diff(rows) > 1).max(initial=-1)
    foot &= ~foot.all() and all(shown(cell).endswith(":") for cell in first[foot & has_numbers])
    notes = {}
    for index in np.flatnonzero(~has_numbers | comment | echo | foot):
        row = int(rows[index])
        worded = any(map(is_word, cells[row, header.numeric]))
        if repeats_header(cells, header, row):
            notes[row] = REPEATED
        elif has_numbers[index] and header.numeric.any():
            if (comment[index] and worded) or (foot[index] and filled[index].sum() < width):
                notes[row] = REMARK
        elif comment[index]:
            notes[row] = "a comment or footnote"
        elif header.numeric.any() and is_word(first[index]) and not any(map(missing, cells[row, filled[index]])):
            last_and_short = index == len(rows) - 1 and filled[index].sum() < width
            if sparse[index] or foot[index] or last_and_short:
                notes[row] = "text without numbers"
    return notes


def _texts(column: np.ndarray) -> set[str]:
    """The distinct cells of a column that are more than bare digits."""
    return {cell for cell in column if type(cell) is str and cell.strip("0123456789.,")}


def _summaries(cells: np.ndarray, header: Header, rows: np.ndarray) -> dict[int, str]:
    """Rows labelled Mean, Total and so on. Since Average may be a grade, a label must also stand where one would."""
    table = cells[rows]
    filled = table != ""
    usual = 2 * filled.sum(axis=0) > len(rows)
    summary = np.zeros(len(rows), dtype=bool)
    texts = list(map(_texts, table.T[: np.flatnonzero(header.numeric).max(initial=0)]))  # further right is a remark

    def no_tests(found: np.ndarray) -> bool:
        """Whether each of these rows lacks a cell that most have, or has a word where they have a number."""
        return all((usual & ~filled[row]).any() or any(map(is_word, table[row, header.numeric])) for row in found)

    def labelled(pattern: re.Pattern[str]) -> list[tuple[int, np.ndarray]]:
        """Each label's column and rows."""
        labels = [(k, text) for k, own in enumerate(texts) for text in sorted(filter(pattern.fullmatch, own))[:500]]
        return [(k, np.flatnonzero(table[:, k] == text)) for k, text in labels]

    like_tests = []
    for column, found in labelled(_LABEL):
        if no_tests(found):
            summary[found] = True
        elif (np.diff(found, prepend=-1) > 2).all():  # each closes a group of rows
            summary[found] = True
            like_tests.append((column, found))
    for column, found in labelled(_LONG_LABEL):
        summary[found] |= no_tests(found) and not filled[found, :column].any()
    extremes = [found[0] for _, found in labelled(_EXTREME) if len(found) == 1]
    summary[extremes] |= len(extremes) == 2 and min(extremes) == max(extremes) - 1 > 1  # Min beside Max
    for _, found in sorted(labelled(_SPREAD), key=lambda label: label[1][0]):
        summary[found] |= found[0] > 0 and summary[found - 1].all()
    reasons = dict.fromkeys(rows[summary].tolist(), SUMMARY)
    for column, found in like_tests:  # beyond doubt only if the table ends with them, under a bare label
        if not (summary[found[-1] :].all() and _BARE_LABEL.fullmatch(table[found[0], column])):
            reasons |= dict.fromkeys(rows[found].tolist(), LIKE_A_TEST)
    return reasons


def _value(cell: Cell) -> float:
    return found.value if (found := number(cell)) else np.nan


def _check_lengths(grid: Grid, header: Header, rows: np.ndarray) -> None:
    """Stop at a line of a text file whose cells have slipped, through a separator too many or too few."""
    if grid.lengths is None:
        return
    width = grid.lengths[header.rows].max()
    usual = int(min(width, np.bincount(grid.lengths[rows]).argmax()))
    complete = rows[grid.lengths[rows] >= usual][:200]
    sample = np.vectorize(_value, otypes=[float])(grid.cells[complete])
    low, high = np.fmin.reduce(sample), np.fmax.reduce(sample)
    for row in rows[(grid.lengths[rows] > width) | (grid.lengths[rows] < usual)]:
        length, cells = grid.lengths[row], grid.cells[row]
        if length > width:
            slipped = any(map(number, cells[width:])) or (number(cells[width - 1]) and not header.numeric[width - 1])
        else:
            fits = (low <= _value(cells[length - 1])) & (_value(cells[length - 1]) <= high)
            slipped = not fits[length - 1] and any(fits[length:])
        if slipped:
            raise InputError(
                f"Row {row + 1} has {length} cells where the header has {width}, so its values may be in the wrong "
                f'columns. Look for a missing or extra "{grid.separator}", such as one inside a number or a name.'
            )
