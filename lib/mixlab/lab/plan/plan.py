"""The plan: what the owner of a sheet says about it, and its TOML text. docs/plan.md describes every key."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from os import PathLike
from pathlib import Path
from typing import Any, Self

import tomlkit

from mixlab.errors import InputError, unknown_name
from mixlab.io.cells import file_bytes
from mixlab.io.decoding import decode
from mixlab.io.names import row_ranges
from mixlab.io.spellings import Cell

ROLES = ("recipe", "condition", "target", "mix", "study", "ignore")
INPUTS = ("recipe", "condition")
_MAX_BYTES = 1_000_000


@dataclass(frozen=True)
class Column:
    """One line of the plan."""

    role: str
    name: str = ""  # in the table; columns of one name are stacked
    at: dict[str, Cell] = field(default_factory=dict)  # the conditions that the heading stands for
    read: dict[str, Cell] = field(default_factory=dict)  # what a text means; "" is a blank cell
    repeat: bool = False  # a blank repeats the value above
    text: bool = False  # numbers here are the codes of categories
    group: bool = False  # an input whose equal values are held out together, as those of a mix name are
    scale: str = ""

    def __post_init__(self) -> None:
        _check_types(self)
        _check_choice("role", self.role, ROLES)
        _check_choice("scale", self.scale, ("", "linear", "log"))
        _check_cells("at", self.at.values())
        _check_cells("read", self.read.values())
        if self.scale and self.role not in ("target", "ignore"):
            raise InputError("Only a target takes a `scale`.")

    def line(self) -> str | dict[str, Any]:
        """The role alone, or with whatever else is set."""
        given = {key: value for key, value in asdict(self).items() if value}
        return given if len(given) > 1 else self.role


@dataclass(frozen=True)
class Plan:
    """How to read a sheet. A column that is not listed is ignored.

    >>> plan = Plan.from_toml('[columns]\\nAsh = { role = "recipe", read = { "N/a" = 0 } }\\nfc = "target"')
    >>> plan.named("target"), plan.to_dict()["columns"]["Ash"]
    (['fc'], {'role': 'recipe', 'read': {'N/a': 0}})
    """

    sheet: str | list[str] = ""
    rows: str = ""
    hidden: str = ""
    encoding: str = ""
    decimal: str = ""
    missing: list[Cell] = field(default_factory=list)
    columns: dict[str, Column] = field(default_factory=dict)
    keep: dict[str, list[Cell]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        _check_types(self)
        _check_choice("treatment of hidden rows", self.hidden, ("", "skip", "use"))
        _check_choice("decimal mark", self.decimal, ("", ".", ","))
        _check_cells("sheet", self.sheets)
        _check_cells("missing", self.missing)
        for name, values in self.keep.items():
            if not isinstance(values, list) or not values:
                raise InputError(f'Under [keep], "{name}" takes a list of values, such as [56] or ["Lime", "Cement"].')
            _check_cells("keep", values)
        if self.rows:
            row_ranges(self.rows)
        try:
            "a".encode(self.encoding or "ascii")
        except LookupError:
            raise unknown_name(
                "encoding", self.encoding, [f"cp{n}" for n in (*range(1250, 1259), 874, 932, 936, 949)]
            ) from None

    @property
    def sheets(self) -> list[str]:
        return self.sheet if isinstance(self.sheet, list) else [self.sheet]

    @property
    def used(self) -> dict[str, Column]:
        return {heading: column for heading, column in self.columns.items() if column.role != "ignore"}

    def named(self, *roles: str) -> list[str]:
        """The table's columns that have these roles, in the plan's order."""
        names = []
        for heading, column in self.used.items():
            names += list(column.at) if "condition" in roles else []
            names += [column.name or heading] if column.role in roles else []
        return list(dict.fromkeys(names))

    def to_dict(self) -> dict[str, Any]:
        given = {key: value for key, value in asdict(self).items() if value}
        return given | {"columns": {heading: column.line() for heading, column in self.columns.items()}}

    @classmethod
    def from_dict(cls, entries: Mapping[str, Any]) -> Self:
        _check_keys(entries, cls)
        lines = entries.get("columns", {})
        if not isinstance(lines, Mapping):
            raise InputError('Under [columns], give each column a line such as "Bitumen (%)" = "recipe".')
        columns = {}
        for heading, line in lines.items():
            try:
                line = line if isinstance(line, Mapping) else {"role": line}
                _check_keys(line, Column)
                columns[str(heading)] = Column(**{"role": "", **line})
            except InputError as error:
                above = " A setting belongs above [columns]." if heading in cls.__dataclass_fields__ else ""
                raise InputError(f'In the plan, column "{heading}": {error}{above}') from None
        return cls(**{**entries, "columns": columns})

    def to_toml(self, comments: Mapping[str, str] | None = None) -> str:
        """The text of plan.toml, with a comment after any column or setting."""

        def line(key: str, value: Any, topic: str) -> str:
            comment = "".join(filter(str.isprintable, (comments or {}).get(topic, "")))
            return f"{key} = {_toml(value)}" + (f"  # {comment}" if comment else "")

        entries = self.to_dict()
        tables = {name: entries.pop(name) for name in ("columns", "keep") if name in entries}
        blocks = [[line(key, value, key) for key, value in entries.items()]]
        for name, table in tables.items():
            lines = [line(_toml(key), value, f"{name}.{key}") for key, value in table.items()]
            blocks.append([f"[{name}]", *lines])
        return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"

    @classmethod
    def from_toml(cls, text: str) -> Self:
        try:
            entries = tomllib.loads(text)
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f'The plan is not valid TOML: {error}. Names and words need straight quotes, as in "Age" = "condition".'
            ) from None
        return cls.from_dict(entries)


type PlanLike = Plan | Mapping[str, Any] | str | PathLike[str] | None


def as_plan(plan: PlanLike) -> Plan:
    """The plan in a file, in TOML text or in a dictionary. None and "" give an empty one."""
    if isinstance(plan, Plan):
        return plan
    if not plan:
        return Plan()
    if isinstance(plan, Mapping):
        return Plan.from_dict(plan)
    if isinstance(plan, str) and "=" in plan and ("\n" in plan or not plan.endswith(".toml")):
        return Plan.from_toml(plan)
    text = decode(file_bytes(Path(plan).expanduser(), _MAX_BYTES))
    if text is None:
        raise InputError(f'The plan "{plan}" is not a text file.')
    return Plan.from_toml(text)


def _toml(value: Any) -> str:
    """A value on one line, with a space inside each brace."""
    if not isinstance(value, dict):
        return tomlkit.item(value).as_string()
    return "{ " + ", ".join(f"{tomlkit.key(key).as_string()} = {_toml(own)}" for key, own in value.items()) + " }"


def _check_keys(entries: Mapping[str, Any], kind: type) -> None:
    known = [own.name for own in fields(kind)]
    for key in entries:
        if key not in known:
            raise unknown_name("key", key, known)


_EXAMPLES = {
    "role": '"recipe"',
    "name": '"Strength (MPa)"',
    "at": '{ "Age (days)" = 28 }',
    "read": '{ "N/a" = 0 }',
    "repeat": "true",
    "text": "true",
    "group": "true",
    "scale": '"log"',
    "sheet": '"Results"',
    "rows": '"4-123"',
    "hidden": '"skip"',
    "encoding": '"cp1254"',
    "decimal": '","',
    "missing": '["//", "x"]',
    "keep": '{ "Article ID" = [56] }',
}


def _check_types(entry: Column | Plan) -> None:
    """Each value must be of the type of its example, except that there may be a list of sheets."""
    for key, value in vars(entry).items():
        if key in _EXAMPLES and not (key == "sheet" and isinstance(value, list) and value):
            example = f"{key} = {_EXAMPLES[key]}"
            if not isinstance(value, type(tomllib.loads(example)[key])):
                raise InputError(f"`{key}` cannot be {value!r}. Write it like this: {example}")


def _check_choice(kind: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise unknown_name(kind, value, filter(None, choices))


def _check_cells(key: str, values: Any) -> None:
    for value in values:
        is_number = isinstance(value, int | float) and not isinstance(value, bool) and math.isfinite(value)
        if not is_number and not isinstance(value, str):
            raise InputError(f"`{key}` takes numbers, and words in quotes, but not {value!r}.")
