"""A shown table as text, cut into blocks of columns that each fit across a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

import pandas as pd

from mixlab.report.basis import BASES
from mixlab.report.display import number_text
from mixlab.report.results import ShownFigure, ShownTable

PAGE = 112  # characters of a table's type across the text of an A4 page
PADDING = 2
BOLD = 1.35  # the width of a header's bold capitals, in digits
LONGEST_TEXT = 24  # a longer cell is folded


@dataclass(frozen=True)
class Column:
    header: str
    cells: list[str]
    numeric: bool

    @property
    def width(self) -> int:
        """The least that shows every number, and every word of the header, unbroken."""
        longest = max(map(len, self.cells), default=0)
        word = ceil(BOLD * max(map(len, self.header.split()), default=0))
        return PADDING + min(max(longest + (not self.numeric), word), LONGEST_TEXT)

    @property
    def folded(self) -> bool:
        return any(len(cell) > LONGEST_TEXT for cell in self.cells)


def column_blocks(table: ShownTable) -> list[list[Column]]:
    """The table's columns, with the first repeated in each block."""
    first, *others = (_column(str(name), values, table) for name, values in table.frame.items())
    blocks = [[first]]
    for column in others:
        if sum(each.width for each in [*blocks[-1], column]) > PAGE:
            blocks.append([first])
        blocks[-1].append(column)
    return blocks


def page_shares(block: list[Column]) -> list[float]:
    """Each column's share of the page's width. What is spare goes to the folded columns, or else to all."""
    growing = [column for column in block if column.folded] or block
    spare = (PAGE - sum(column.width for column in block)) / len(growing)
    return [(column.width + (spare if column in growing else 0)) / PAGE for column in block]


def caption(item: ShownTable | ShownFigure) -> str:
    return f"{item.caption} {BASES[item.basis]}".strip()


def _column(name: str, values: pd.Series, table: ShownTable) -> Column:
    digits = table.digits.get(name) if isinstance(table.digits, Mapping) else table.digits
    numeric = pd.api.types.is_numeric_dtype(values)
    return Column(name, [number_text(value, digits) for value in values], numeric)
