"""Which notebooks a command names, and the values that its ``-p`` options give them."""

import ast
import csv
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import nbformat
import yaml

from mixlab.datasets.bundled import bundled
from mixlab.errors import InputError, unknown_name

EXAMPLES = ("your_data", "mix_design", "validation")
NEEDS_WORKBOOK = "measured_asphalt"  # may download, so like the examples it runs only when named
_NUMBER = re.compile(r" *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_KINDS = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    list: "a list such as [7, 7]",
    dict: "a mapping such as {Ash: 0}",
}


def notebook_names() -> list[str]:
    """The shipped notebooks in running order: the papers, the examples, then the overview that reads them."""
    last = [*EXAMPLES, "overview"]
    names = sorted(path.stem for path in bundled("notebooks").glob("*.ipynb"))
    return [name for name in names if name not in last] + [name for name in last if name in names]


def read_notebook(name: str) -> nbformat.NotebookNode:
    """The shipped notebook of this name."""
    return nbformat.read(bundled("notebooks", f"{name}.ipynb"), as_version=4)


def defaults(notebook: nbformat.NotebookNode) -> dict[str, Any]:
    """The ``name = literal`` lines of the cell tagged ``parameters``."""
    source = "\n".join(cell.source for cell in notebook.cells if "parameters" in cell.metadata.get("tags", []))
    lines = [line for line in ast.parse(source).body if isinstance(line, ast.Assign)]
    return {ast.unparse(line.targets[0]): ast.literal_eval(line.value) for line in lines}


def imports(notebook: nbformat.NotebookNode) -> str:
    """The import statements at the top level of its cells."""
    statements = []
    for cell in notebook.cells:
        if cell.cell_type == "code":
            with suppress(SyntaxError):  # IPython's own syntax
                statements += ast.parse(cell.source).body
    return "\n".join(ast.unparse(line) for line in statements if isinstance(line, ast.Import | ast.ImportFrom))


def _like(value: Any, example: Any) -> Any:
    """Text, or lists and mappings of text, in the example's type. With no example, a number if it reads as one."""
    if isinstance(example, list | tuple):
        if isinstance(value, str) and example and isinstance(example[0], int | float):
            value = re.sub(r"^\s*[\[(](.*)[\])]\s*$", r"\1", value).replace(",", " ").split()  # MATLAB's [7 7] too
        elif isinstance(value, str):
            value = _structure(value) if value.lstrip().startswith("[") else _split(value)
        return [_like(item, example[0] if example else "") for item in _expect(list, value)]
    if isinstance(example, dict):
        pairs = _expect(dict, _structure(value) if isinstance(value, str) else value).items()
        return {key: _like(item, example.get(key, next(iter(example.values()), None))) for key, item in pairs}
    text = _expect(str, value)
    if isinstance(example, bool):
        return _TRUTH[text.lower()]
    if isinstance(example, int):
        return int(text)
    if isinstance(example, float):
        if not _NUMBER.fullmatch(text):  # float() would take "nan"
            raise ValueError(text)
        return float(text)
    if example is None and _NUMBER.fullmatch(text):
        return int(text) if text.strip(" +-").isdigit() else float(text)
    return text


def _expect(kind: type, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(value)
    return value


def _structure(text: str) -> Any:
    return yaml.load(text, yaml.BaseLoader)  # this loader builds only lists, mappings and text: "no" is not False


def _split(text: str) -> list[str]:
    return [item.strip() for item in next(csv.reader([text], skipinitialspace=True))]


def typed(name: str, text: str, default: Any) -> Any:
    """The value that ``-p name text`` means, given the parameter's default.

    >>> typed("layers", "7,7", [5, 5]), typed("targets", "[1, no]", ["Strength"]), typed("data", "2024", "")
    ([7, 7], ['1', 'no'], '2024')
    """
    try:
        return _like(text, default)
    except KeyError, TypeError, ValueError, csv.Error, yaml.YAMLError:
        kind = _KINDS.get(list if isinstance(default, tuple) else type(default), "one value")
        raise InputError(f'The parameter "{name}" takes {kind} (its default is {default!r}), not "{text}".') from None


def plan(names: Sequence[str], given: Iterable[tuple[str, str]], full: bool) -> dict[str, dict[str, Any]]:
    """Each notebook to run, in order, with its parameters. A parameter goes to every notebook that has it."""
    known = notebook_names()
    for name in names:
        if name not in known:
            raise unknown_name("notebook", name, known)
    wanted = set(names) or set(known) - {*EXAMPLES, NEEDS_WORKBOOK}
    chosen = [name for name in known if name in wanted]
    declared = {name: defaults(read_notebook(name)) for name in chosen}
    runs: dict[str, dict[str, Any]] = {name: {} for name in chosen}
    for key, text in given:
        takers = [name for name in chosen if key in declared[name]]
        if not takers:
            raise unknown_name("parameter", key, [*values for values in declared.values()])
        if key == "data" and len(takers) > 1:
            raise InputError(
                f"Each notebook reads a table of its own shape, so -p data needs just one of {', '.join(takers)}: "
                "mixlab reproduce NOTEBOOK -p data FILE"
            )
        for name in takers:
            if key in runs[name]:
                raise InputError(f'The parameter "{key}" is given twice. Write a list as one value: -p {key} a,b')
            runs[name][key] = typed(key, text, declared[name][key])
    for name in chosen:
        if full and "full" in declared[name]:
            runs[name]["full"] = True
    return runs
