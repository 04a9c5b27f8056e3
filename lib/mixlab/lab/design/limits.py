"""What a specification holds: limits, the values that each input may take, and an objective."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from mixlab.lab.design.choices import Choice

# Inputs and targets by name: a table of mixes, or arrays. A target may have a leading axis of simulated tests.
type Columns = Mapping[str, Any]


@dataclass(frozen=True)
class Term:
    """A weight times a column, where the weight may depend on the category of a text input."""

    column: str  # "" for a flat price, which multiplies nothing
    weight: float | dict[str, float]
    by: str = ""  # the text input, if there is a weight for each category

    def value(self, columns: Columns) -> np.ndarray:
        amount = np.asarray(columns[self.column], dtype=float) if self.column else np.ones(1)
        if isinstance(self.weight, dict):
            return amount * np.array([self.weight.get(category, np.nan) for category in columns[self.by]])
        return amount * self.weight

    def __str__(self) -> str:
        if isinstance(self.weight, dict):
            prices = ", ".join(f"{price:g} for {category}" for category, price in self.weight.items())
            return f"({prices}) × {self.column}" if self.column else f"({prices})"
        return self.column if self.weight == 1 else f"{self.weight:g} × {self.column}"


@dataclass(frozen=True)
class Quantity:
    """A column, a weighted sum of columns, or the ratio of two such sums.

    >>> ratio = Quantity("w/b", of=[Term("Water", 1)], over=[Term("Cement", 1), Term("Ash", 0.4)])
    >>> ratio.value({"Water": [180, 180], "Cement": [360, 0], "Ash": [100, 0]}).tolist()
    [0.45, nan]
    """

    name: str
    of: list[Term]
    over: list[Term] = field(default_factory=list)
    sign: float = 1.0  # that of the divisor in most tested mixes

    @property
    def columns(self) -> set[str]:
        return {name for term in self.of + self.over for name in (term.column, term.by) if name}

    def value(self, columns: Columns) -> np.ndarray:
        """NaN where a column is missing, or the divisor is zero or has the wrong sign."""
        if not self.over:
            return total(self.of, columns)
        divisor = total(self.over, columns)
        return total(self.of, columns) / np.where(self.sign * divisor > 0, divisor, np.nan)

    def tested(self, rows: pd.DataFrame) -> np.ndarray:
        """Its values in those tested rows that have one, or a single zero if none does."""
        values = self.value(rows)
        return values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)

    def excess(self, columns: Columns, bound: float) -> np.ndarray:
        """Positive where the value is above `bound`. A ratio is multiplied out, which makes this linear."""
        if not self.over:
            return total(self.of, columns) - bound
        return self.sign * (total(self.of, columns) - bound * total(self.over, columns))


def total(terms: list[Term], columns: Columns) -> np.ndarray:
    return np.asarray(sum(term.value(columns) for term in terms))


@dataclass(frozen=True, eq=False)
class Limit:
    """Bounds on a quantity. One that is not set is infinite."""

    quantity: Quantity
    low: float
    high: float
    tolerance: float = 0.0  # for the rounding of arithmetic, so that 0.1 + 0.2 is at most 0.3
    scale: float = 1.0  # how much the quantity varies among the tested mixes, by which misses are compared

    @property
    def name(self) -> str:
        return self.quantity.name

    @property
    def wording(self) -> str:
        """The bounds in words, such as "3 to 5" or "at most 4"."""
        if self.low == self.high:
            return f"exactly {self.low:.10g}"
        if np.isfinite([self.low, self.high]).all():
            return f"{self.low:.10g} to {self.high:.10g}"
        return f"at least {self.low:.10g}" if np.isfinite(self.low) else f"at most {self.high:.10g}"

    def met(self, columns: Columns) -> np.ndarray:
        value = self.quantity.value(columns)
        return (self.low - self.tolerance <= value) & (value <= self.high + self.tolerance)

    def clearance(self, columns: Columns) -> np.ndarray:
        """How far inside its nearer bound the quantity lies, in units of `scale`; negative beyond it."""
        value = self.quantity.value(columns)
        return np.nan_to_num(np.minimum(value - self.low, self.high - value) / self.scale, nan=-np.inf)


@dataclass(frozen=True)
class Objective:
    """A quantity to minimise, to maximise, or to bring `closest` to a value by minimising its distance from it."""

    quantity: Quantity
    direction: int  # 1 to maximise, −1 to minimise
    closest: float | None = None

    @property
    def wording(self) -> str:
        if self.closest is not None:
            return f"as close to {self.closest:.10g} as possible"
        return "as high as possible" if self.direction > 0 else "as low as possible"

    def value(self, columns: Columns) -> np.ndarray:
        value = self.quantity.value(columns)
        return value if self.closest is None else np.abs(value - self.closest)

    def merit(self, columns: Columns) -> np.ndarray:
        """The value with its sign set so that more is better."""
        return self.direction * self.value(columns)


@dataclass(frozen=True, eq=False)
class Specification:
    """A specification whose names and ranges have been checked against a model. See `read_specification`."""

    confidence: float
    limits: tuple[Limit, ...]
    choices: dict[str, Choice]  # one for each input, in the model's order
    objective: Objective | None
    margin: float = 0.0  # for the search's selection bias, in standard deviations of a test
    study: dict[str, str] = field(default_factory=dict)  # the column and name of a known laboratory, if it is for one
    notes: tuple[str, ...] = ()  # what the user should know of how it was read; holds their text

    @property
    def free(self) -> list[str]:
        """The inputs that can take more than one value."""
        return [name for name, choice in self.choices.items() if len(choice.values) > 1]

    @property
    def input_limits(self) -> tuple[Limit, ...]:
        """The limits on inputs alone, which a mix is known to meet or break before any test."""
        return tuple(limit for limit in self.limits if limit.quantity.columns <= set(self.choices))

    @property
    def result_limits(self) -> tuple[Limit, ...]:
        """The limits that depend on a test."""
        return tuple(limit for limit in self.limits if limit not in self.input_limits)

    @property
    def columns(self) -> set[str]:
        """The inputs and targets that the limits and the objective name."""
        named = {*limit.quantity.columns for limit in self.limits}
        return named | self.objective.quantity.columns if self.objective else named

    def changing(self, old: Limit, new: Limit | None) -> Self:
        """The same specification with one limit replaced or dropped."""
        limits = (new if limit is old else limit for limit in self.limits)
        return replace(self, limits=tuple(filter(None, limits)))

    # The search holds mixes as an array (n, inputs), in which a text input is the position of its category.

    def to_array(self, table: pd.DataFrame) -> np.ndarray:
        return np.column_stack([choice.encode(table[name]) for name, choice in self.choices.items()])

    def to_columns(self, mixes: np.ndarray) -> dict[str, np.ndarray]:
        return {name: choice.decode(mixes[:, k]) for k, (name, choice) in enumerate(self.choices.items())}

    def to_table(self, mixes: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(self.to_columns(mixes)).assign(**self.study)

    def distance(self, mixes: np.ndarray, other: np.ndarray) -> np.ndarray:
        """The root mean square difference over the free inputs, each as a share of its range (1 for other text)."""
        choices = self.choices.values()
        gaps = (mixes - other) / np.array([np.ptp(choice.values) or np.inf for choice in choices])
        gaps = np.where([choice.is_text for choice in choices], gaps != 0, gaps)
        return np.sqrt((gaps**2).sum(axis=-1) / max(len(self.free), 1))

    def distinct(self, mixes: np.ndarray, count: int, apart: float) -> np.ndarray:
        """The positions of the first `count` mixes that are more than `apart` from every one taken before them."""
        available = np.ones(len(mixes), dtype=bool)
        taken: list[int] = []
        while len(taken) < count and available.any():
            taken.append(int(available.argmax()))
            available &= self.distance(mixes, mixes[taken[-1]]) > apart + 1e-9
        return np.array(taken, dtype=int)
