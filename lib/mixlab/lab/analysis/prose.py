"""Names, counts and amounts as the lab tool's sentences write them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from math import ceil, exp, expm1, log10

import pandas as pd

from mixlab.io.spellings import unit_key
from mixlab.report.prose import plain

_NOT_A_UNIT = re.compile(r"(?i)mean|average|avg|median|measured|std|sd|\d.*")
_HUGE_LOG = 50  # a wild model's error must not overflow as a factor


@dataclass(frozen=True)
class Quantity:
    """Writes amounts of a target, as plain text in its own unit, to the digits that its error deserves.

    The error of a target on a log scale is an error of its logarithm, and is written as a factor.

    >>> Quantity("kN", 2)(13.128), Quantity("", 0)(5123.4), Quantity("cycles", 0, log=True).error(0.4)
    ('13.13 kN', '5,123', 'a factor of 1.49')
    """

    unit: str
    digits: int
    log: bool = False

    @classmethod
    def of(cls, measured: pd.Series, error: float, unit: str = "", log: bool = False) -> Quantity:
        """The unit, unless given, is in the name's brackets or at its end. `error` is typical, on the model's scale."""
        bracketed = re.findall(r"[(\[]([^()\[\]]{1,12})[)\]]", str(measured.name))
        last = re.findall(r"[ ,_]([^ ,_]{2,}|%)$", str(measured.name))
        units = [own for own in last if unit_key(own) not in (None, "d", "h", "ft") and own[0] not in "(["]
        units += [own for own in (*bracketed, unit) if own and not _NOT_A_UNIT.fullmatch(own)]
        error = max(error, 1e-3) * measured.quantile(0.1) if log else max(error, 1e-3 * measured.std())
        return cls(units[-1] if units else "", max(0, ceil(-log10(error / 30))), log)

    def __call__(self, value: float) -> str:
        return f"{self.number(value)} {self.unit}".strip()

    def number(self, value: float) -> str:
        return f"{value:z,.{self.digits}f}"

    def error(self, size: float) -> str:
        return f"a factor of {self.error_number(size)}" if self.log else self(size)

    def error_number(self, size: float) -> str:
        return f"{exp(min(size, _HUGE_LOG)):,.2f}" if self.log else self.number(size)

    def gap(self, gap: float, margin: float) -> str:
        """A difference between two errors. On a log scale, it is the percentage between their factors."""
        if not self.log:
            return f"{self.number(gap)} ± {self(margin)}"
        gap, margin = (100 * expm1(min(size, _HUGE_LOG)) for size in (gap, margin))
        return f"{gap:z,.1f} ± {margin:,.1f} %"

    @property
    def least_error(self) -> float:
        """The smallest difference between errors, on the model's scale, that does not round to nothing."""
        return 0.005 if self.log else 0.5 * 10.0**-self.digits


def series(items: Iterable[str], last: str = "and") -> str:
    """The items as a sentence lists them.

    >>> series(["a", "b", "c"])
    'a, b and c'
    """
    *first, final = items
    return f"{', '.join(first)} {last} {final}" if first else final


def in_quotes(names: Iterable[object], last: str = "and") -> str:
    """Column names or categories as plain text, quoted because they may hold commas."""
    return series((f"“{name}”" for name in names), last)


def named(names: Iterable[object], last: str = "and") -> str:
    """`in_quotes`, for Markdown."""
    return plain(in_quotes(names, last))


def verbatim(text: str) -> str:
    """Lines of any text as a block of code in Markdown."""
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text.strip()}\n{fence}"


def counted(n: int, noun: str) -> str:
    """
    >>> counted(1, "row"), counted(1200, "mix"), counted(2, "study")
    ('1 row', '1,200 mixes', '2 studies')
    """
    plural = {"batch": "batches", "mix": "mixes", "study": "studies"}.get(noun, f"{noun}s")
    return f"{n:,} {noun if n == 1 else plural}"
