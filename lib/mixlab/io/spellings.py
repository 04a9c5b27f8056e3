"""What one cell says: a number in any usual spelling, a unit, or a missing value."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from mixlab.io.names import name_key, plain_form

type Cell = str | float  # a float is a workbook's own number; an empty cell is ""
UNCALCULATED = "(formula)"  # stands in the cell of a formula that has no value yet

# Keys (see name_key). "Not applicable" often marks a control mix, so in an input it is never taken for a lost value.
_NOT_APPLICABLE = re.compile(r"-+|n/a|n\.a\.?|notapplicable")
_BLANK = re.compile(r"|nan|null|<na>")  # as programs write it
_UNKNOWN = re.compile(r"\?+|\.+|…|missing|not(available|measured|tested|stated|reported)|nodata")
_ERROR = re.compile(r"#(n/[adv]|nv|[^\W\d_]+(/0)?[!?]|¡\w+(/0)?!|¿\w+\?|н/д|yok)|err:\d+")  # in any language
# Missing only among numbers: as categories, NA is natural aggregate, NS nano-silica and None a filler.
_NO_AMOUNT = re.compile(r"na|none|nil|/|keine?|ohne|aucun|sans|néant|nenhum|ninguno|yok|brak|нет|无|لايوجد|بدون")
_NO_NUMBER = re.compile(r"n[./]?[dmrst]\.?|unknown|tbd|k\.?a\.?|n\.[bcv]\.?|[bs][./]d\.?|н[./]д\.?|未测")

_UNIT = re.compile(
    r"%|‰|°[cf]?|r\$|[$€£¥₹₺]|zł|tl|元|[kmg]?pa|[pk]si|pcf|pcy|k?n|kgf|lbf?|[kmμ]?g|t|[kcmμn]?m|in|ft|yd|ml|cc|s|min|h|d|week|month"
    r"|year|rpm|k?hz|k?j|cp|cst|ppm|με|blow|cycle|dmm|deg[cf]?|wt\.?%|vol\.?%"
)
_SYNONYMS = {"hour": "h", "hr": "h", "sec": "s", "second": "s", "minute": "min", "percent": "%", "rs": "₹", "oc": "°c"}
_SYNONYMS |= dict.fromkeys(
    ["day", "tag", "tage", "jour", "dia", "día", "giorni", "dni", "gün", "сут", "суток", "hari", "天", "يوم"], "d"
)
# Turkish puts the percent sign first.
_NUMBER = re.compile(
    r"'?(R\$|Rs\.?|[$€£¥₹₺%]?) ?([+-]?) ?([.,]?\d(?:[\d.,]|[ '](?=\d{3}))*)([eE][+-]?\d+)?"
    r"(?: ?(?:±|\+/-) ?[\d.,]+)?(?: |-(?=[a-zA-Z]{2}|[dh]$))?(.*)"
)
_WHOLE = r"\d*|(?![0\u0660])\d{1,3}(?P<group>[ '%s])(?:\d{2,3}(?P=group))*\d{3}"  # two-digit groups are lakhs
_STYLES = {mark: re.compile(rf"({_WHOLE % other})(?:[{mark}](?P<part>\d*))?") for mark, other in (".,", ",.")}


class Number(NamedTuple):
    """A number as typed. One like 1,234 has two readings: `value` if its mark is decimal, else 1000 times that."""

    value: float
    mark: str = ""  # the decimal mark that this spelling shows, or the one in doubt
    doubtful: bool = False
    unit: str = ""


def missing(cell: Cell, among_numbers: bool = True) -> str | None:
    """Why the cell has no value ("blank", "not applicable", "unknown" or "error"), or None if it has one."""
    if not isinstance(cell, str):
        return None
    key = name_key(cell)
    if _BLANK.fullmatch(key):
        return "blank"
    if _NOT_APPLICABLE.fullmatch(key) or (among_numbers and _NO_AMOUNT.fullmatch(key)):
        return "not applicable"
    if _UNKNOWN.fullmatch(key) or (among_numbers and _NO_NUMBER.fullmatch(key)):
        return "unknown"
    return "error" if _ERROR.fullmatch(key) else None


@lru_cache(maxsize=1024)
def unit_key(text: str) -> str | None:
    """One spelling of a unit, or None if the text is not a unit that labs use.

    >>> unit_key("(Days)"), unit_key("kg/m³"), unit_key("Slag")
    ('d', 'kg/m3', None)
    """
    parts = []
    for word in re.split(r"([/·*])", name_key(text).strip("()[]").replace("^", "").removesuffix(".")):
        single = word.removesuffix("s") if len(word) > 2 else word
        parts.append(_SYNONYMS.get(single, single))
    return "".join(parts) if all(_UNIT.fullmatch(part.rstrip("23")) for part in parts[::2]) else None


@lru_cache(maxsize=4096)
def number(cell: Cell) -> Number | None:
    """The number in a cell, or None.

    >>> number("−1.234,5 kN")
    Number(value=-1234.5, mark=',', doubtful=False, unit='kn')
    >>> number("1,234").doubtful, number("70/100")
    (True, None)
    """
    if not isinstance(cell, str):
        return Number(cell)
    if not (parts := _NUMBER.fullmatch(plain_form(cell))):
        return None
    prefix, sign, digits, exponent, suffix = parts.groups("")
    unit = unit_key(prefix + suffix) if prefix or suffix else ""
    readings = {}
    for mark, style in _STYLES.items():
        if (found := style.fullmatch(digits)) and (not exponent or not found["group"]):
            readings[mark] = float(sign + re.sub(r"\D", "", found[1]) + "." + (found["part"] or "0") + exponent)
    if unit is None or not readings or not all(map(math.isfinite, readings.values())):
        return None
    if len(readings) == 1:
        ((mark, value),) = readings.items()
        return Number(value, mark, unit=unit)
    mark = re.sub(r"[^.,]", "", digits)
    return Number(readings[mark or "."], mark, bool(mark), unit)


def as_value(text: Cell) -> Cell:
    """What the user typed as an option or an answer: a number if it is a bare one that reads only one way.

    >>> [as_value(text) for text in ("0", "0,5", "1,250", "5 %", "None")]
    [0, 0.5, '1,250', '5 %', 'None']
    """
    found = number(text)
    if not found or found.unit or (found.doubtful and found.mark == ","):
        return text
    return found.value if found.value % 1 else int(found.value)


def is_word(cell: Cell) -> bool:
    """Whether the cell holds text that is neither a number nor a missing value."""
    return number(cell) is None and not missing(cell)


def shown(cell: Cell) -> str:
    """The cell as text, with a workbook's 28.0 as the 28 that it displays."""
    return cell if isinstance(cell, str) else f"{cell:.15g}"
