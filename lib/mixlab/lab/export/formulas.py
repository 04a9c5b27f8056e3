"""Spreadsheet formulas that know their own values, so that a workbook stores what it would calculate."""

import operator
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from xlsxwriter.utility import xl_col_to_name, xl_range_abs

ROW = "{row}"  # stands for the number of the row that a formula is written in
FUNCTIONS: dict[str, Callable[..., Any]] = {
    "ABS": np.abs,
    "ASINH": np.arcsinh,
    "EXP": np.exp,
    "LN": np.log,
    "SQRT": np.sqrt,
    "TANH": np.tanh,
    "MAX": lambda *values: max(map(np.max, values)),
    "MIN": lambda *values: min(map(np.min, values)),
    "SUM": np.sum,
    "SUMSQ": lambda values: np.sum(np.square(values)),
    "SUMPRODUCT": lambda a, b: np.sum(a * b),
    "MMULT": np.matmul,
    "TRANSPOSE": np.transpose,
    "IF": lambda condition, yes, no: yes if condition else no,
    "EXACT": lambda a, b: np.asarray(a) == np.asarray(b),
    "ISNUMBER": lambda value: not isinstance(value, str),
    "OR": lambda *conditions: any(conditions),
}


def _infix(symbol: str, function: Callable[[Any, Any], Any], reflected: bool = False) -> Callable[..., Formula]:
    def method(self: Formula, other: Any) -> Formula:
        left, right = (literal(other), self) if reflected else (self, literal(other))
        return Formula(f"({left.text}{symbol}{right.text})", function(left.value, right.value))

    return method


@dataclass(frozen=True)
class Formula:
    """The text of a formula, and its value for the example mix: a number, a text or a two-dimensional array.

    >>> call("EXP", 1 - Formula("A2", 3.0) / 3)
    Formula(text='EXP((1-(A2/3)))', value=np.float64(1.0))
    """

    text: str
    value: Any

    __array_ufunc__ = None  # so that a NumPy number on the left leaves the operation to us
    __add__, __radd__ = _infix("+", operator.add), _infix("+", operator.add, reflected=True)
    __sub__, __rsub__ = _infix("-", operator.sub), _infix("-", operator.sub, reflected=True)
    __mul__, __rmul__ = _infix("*", operator.mul), _infix("*", operator.mul, reflected=True)
    __truediv__, __rtruediv__ = _infix("/", operator.truediv), _infix("/", operator.truediv, reflected=True)
    __pow__, __lt__, __gt__ = _infix("^", operator.pow), _infix("<", operator.lt), _infix(">", operator.gt)
    equals = _infix("=", operator.eq)


def literal(value: Any) -> Formula:
    """A formula as it is, or a number as one. Text is never written into a formula, only referred to."""
    if isinstance(value, Formula):
        return value
    text = repr(float(value)).removesuffix(".0").upper()
    return Formula(f"({text})" if text.startswith("-") else text, np.float64(value))


def call(name: str, *arguments: Any) -> Formula:
    formulas = [literal(argument) for argument in arguments]
    return Formula(f"{name}({','.join(f.text for f in formulas)})", FUNCTIONS[name](*(f.value for f in formulas)))


def total(formulas: Iterable[Formula]) -> Formula:
    """The sum, element by element."""
    terms = list(formulas)
    return Formula(f"({'+'.join(term.text for term in terms)})", sum(term.value for term in terms))


def within(value: Formula, low: Any, high: Any) -> Formula:
    return call("MIN", call("MAX", value, low), high)


def times(matrix: Formula, row: Formula) -> Formula:
    """Each row of the matrix times this row, summed: a column."""
    return call("MMULT", matrix, call("TRANSPOSE", row))


@dataclass
class Step:
    """A column of the sheet Working, which has a row for each row of the sheet Predict."""

    label: str
    formula: Formula
    blank: Any  # its value where nothing is typed


@dataclass
class Calculation:
    """The columns of the sheet Working and the blocks of the sheet Constants, in the order in which they are added."""

    steps: list[Step] = field(default_factory=list)
    blocks: list[tuple[int, str, np.ndarray]] = field(default_factory=list)  # the row of its title, that title, values
    ready: Formula | None = None  # once it is set, each further step stays blank unless this holds

    def step(self, label: str, formula: Any, blank: Any = "") -> Formula:
        """Add a column, and refer to it."""
        formula = literal(formula)
        value = np.asarray(formula.value).item()
        text = formula.text if self.ready is None else f'IF({self.ready.text},{formula.text},"")'
        self.steps.append(Step(label, Formula(text, value), blank))
        return Formula(f"${xl_col_to_name(len(self.steps) - 1)}{ROW}", value)

    def row(self, label: str, formulas: Iterable[Any]) -> Formula:
        """Add columns side by side, and refer to them as one row."""
        return span([self.step(f"{label} {number}", formula) for number, formula in enumerate(list(formulas), 1)])

    def constants(self, title: str, values: ArrayLike) -> Formula:
        """Add a matrix, or a list as a column, and refer to it."""
        block = np.asarray(values)
        block = block.reshape(len(block), -1)
        top = self.blocks[-1][0] + len(self.blocks[-1][2]) + 2 if self.blocks else 0
        self.blocks.append((top, title, block))
        return Formula(f"Constants!{xl_range_abs(top + 1, 0, top + len(block), block.shape[1] - 1)}", block)


def span(cells: list[Formula]) -> Formula:
    """Steps that were added one after another, as one row."""
    return Formula(f"{cells[0].text}:{cells[-1].text}", np.array([[cell.value for cell in cells]]))
