"""From a table of inputs to numbers, with what the field knows about them.

Strength grows about linearly in the logarithm of age, and falls with the water/binder ratio (Abrams 1918). Nothing
here looks at the target.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from mixlab.errors import InputError, unknown_name
from mixlab.lab.plan.vocabulary import is_age, material


@dataclass
class Features:
    """How the inputs become numbers: indicators for text, logarithms for ages, and the binder's total and ratio.

    >>> table = pd.DataFrame({"Cement": [300, 400], "Water": [180, 160], "Age": [7, 28], "Sand": ["river", "sea"]})
    >>> features = Features.learn(table)
    >>> features.ages, features.water, features.transform(table).shape
    (['Age'], 'Water', (2, 5))
    """

    inputs: list[Any]
    categories: dict[Any, list[str]]  # the levels of each text input
    logs: dict[Any, float]  # an input x on a log scale becomes asinh(x / this), which also takes zero
    ages: list[Any]
    water: Any  # None unless both water and binder are among the inputs
    binder: list[Any]

    @classmethod
    def learn(cls, table: pd.DataFrame) -> Self:
        if table.columns.has_duplicates:
            raise InputError(f'Two inputs are called "{table.columns[table.columns.duplicated()][0]}".')
        table = table.infer_objects()
        numeric = [name for name in table if pd.api.types.is_numeric_dtype(table[name])]
        numbers = {name: _numbers(table[name]) for name in numeric}
        categories = {name: sorted(set(texts(table[name]))) for name in table if name not in numeric}
        levels = {name: np.unique(values) for name, values in numbers.items()}
        ages = [name for name in numeric if is_age(name) and _spans_a_factor(levels[name])]
        logged = [name for name in numeric if name in ages or _is_geometric(levels[name])]
        logs = {name: float(levels[name][1] / 2 if levels[name][0] == 0 else levels[name][0] / 10) for name in logged}
        return cls(list(table), categories, logs, ages, *_water_and_binder(numbers))

    def encode(self, table: pd.DataFrame, logs: bool = True, unseen: str = "error") -> np.ndarray:
        """The inputs (n, d) in order, a text input as a column per level, or as one column if it has two levels.

        A level that was not learnt is an error or, with unseen="average", an equal share of every known level.
        """
        columns = []
        for name in self.inputs:
            if name not in table:
                raise unknown_name("column", name, table)
            if name in self.categories:
                columns.append(_indicators(table[name], self.categories[name], unseen))
            else:
                values = _numbers(table[name])
                columns.append(np.arcsinh(values / self.logs[name]) if logs and name in self.logs else values)
        return np.column_stack(columns)

    def transform(self, table: pd.DataFrame, unseen: str = "error") -> np.ndarray:
        """`encode`, then the total of several binders and log(water/binder) where the inputs have them."""
        encoded = self.encode(table, unseen=unseen)
        if self.water is None:
            return encoded
        total = np.sum([_numbers(table[name]) for name in self.binder], axis=0)
        ratio = np.clip(_numbers(table[self.water]) / np.maximum(total, 1e-12), 0.05, 20)
        if len(self.binder) == 1:
            return np.column_stack([encoded, np.log(ratio)])
        return np.column_stack([encoded, total, np.log(ratio)])

    @property
    def indicators(self) -> np.ndarray:
        """The positions of the columns that stand for text."""
        widths = [_width(self.categories[name]) if name in self.categories else 1 for name in self.inputs]
        return np.flatnonzero(np.repeat([name in self.categories for name in self.inputs], widths))


def study_names(column: pd.Series) -> pd.Series:
    """Each study as text, the same whether a sheet gave its number as 56, 56.0 or "56". Blanks stay missing."""
    return column.astype(object).map(lambda cell: str(cell).strip().removesuffix(".0"), na_action="ignore")


def _numbers(column: pd.Series) -> np.ndarray:
    values = pd.to_numeric(column, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
    if (bad := np.flatnonzero(~np.isfinite(values))).size:
        row, cell = column.index[bad[0]], column.iloc[bad[0]]
        raise InputError(f'"{column.name}" needs a finite number in every row, but row {row} has "{cell}".')
    return values


def texts(column: pd.Series) -> pd.Series:
    """The column as text, which must have no blanks."""
    if column.isna().any():
        raise InputError(f'"{column.name}" needs a value in every row, but row {column.isna().idxmax()} has none.')
    return column.astype(str)


def _width(levels: list[str]) -> int:
    return 1 if len(levels) == 2 else len(levels)


def _indicators(column: pd.Series, levels: list[str], unseen: str) -> np.ndarray:
    cells = texts(column)
    codes = pd.Index(levels).get_indexer(cells)
    if unseen != "average" and (codes < 0).any():
        raise unknown_name(f'tested "{column.name}" called', cells.iloc[codes.argmin()], levels)
    rows = np.vstack([np.eye(len(levels)), np.full(len(levels), 1 / len(levels))])  # code −1 takes the last
    return rows[codes, -_width(levels) :]


def _spans_a_factor(levels: np.ndarray) -> bool:
    """Whether the ages differ enough for a logarithm to matter."""
    positive = levels[levels > 0]
    return bool(levels[0] >= 0 and len(positive) > 1 and positive[-1] >= 3 * positive[0])


def _is_geometric(levels: np.ndarray) -> bool:
    """Whether the levels span decades and lie more evenly on a log scale, as frequencies and load cycles do."""
    return evener_in_logs(levels) and levels[-1] >= 20 * levels[0]


def evener_in_logs(levels: np.ndarray) -> bool:
    """Whether distinct values, in rising order, are more evenly spaced on a log scale."""
    if len(levels) < 3 or levels[0] <= 0:
        return False
    raw, logged = np.corrcoef([np.arange(len(levels)), levels, np.log(levels)])[0, 1:]
    return bool(logged > raw)


def _water_and_binder(numbers: dict[Any, np.ndarray]) -> tuple[Any, list[Any]]:
    """The inputs named as water and as binders in the same unit, if their ratio is one that a mix could have."""
    materials = {name: material(name) for name, values in numbers.items() if values.min() >= 0}
    for water in [name for name in materials if materials[name] == "water"]:
        alike = [name for name in materials if ("%" in str(name)) == ("%" in str(water))]
        totals = [name for name in alike if materials[name] == "binder"]
        binder = totals[:1] or [name for name in alike if materials[name] == "cementing"]
        total = np.sum([numbers[name] for name in binder], axis=0)
        if np.min(total) > 0 and 0.15 < np.median(numbers[water] / total) < 1.5:
            return water, binder
    return None, []
