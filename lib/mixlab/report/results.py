"""What a notebook reports: its tables, figures, checked claims and findings, shown and saved together."""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path
from typing import Any

import matplotlib.style
import pandas as pd
from matplotlib.figure import Figure

from mixlab.errors import unknown_name
from mixlab.io.writing import write_csv
from mixlab.report.basis import BASES
from mixlab.report.display import Digits, finish_drawing, number_text, show_figure, show_table, show_title
from mixlab.report.plots import STYLE
from mixlab.report.prose import plain, say

SAVED_DIGITS = 6


@dataclass(frozen=True)
class ShownTable:
    """A table as a report showed it: one header row, and no index. The caption is plain text."""

    frame: pd.DataFrame
    name: str
    caption: str
    digits: Digits
    basis: str
    remark: str = ""


@dataclass(frozen=True)
class ShownFigure:
    """A figure as a report showed it. A stand-in's mark lies above its edge, so save it with a tight bounding box."""

    figure: Figure
    name: str
    caption: str
    basis: str
    remark: str = ""


class Report:
    """The results of one notebook, saved under ``figures/NAME`` of $MIXLAB_OUT (by default ``results``).

    Every table and figure states its `basis`, a key of `BASES`. A stand-in is marked in the caption, the file name,
    the CSV and the picture itself. `item` is the paper's own name for it, such as "Table 7", and lists it in index.csv.
    Captions are plain text.
    """

    def __init__(self, name: str) -> None:
        self.folder = Path(os.environ.get("MIXLAB_OUT", "results")).resolve() / "figures" / name
        self.folder.mkdir(parents=True, exist_ok=True)
        self.title = ""
        # Keyed, so that running a cell again replaces its entries.
        self._shown: dict[tuple[str, str], ShownTable | ShownFigure] = {}
        self._index: dict[tuple[str, str], tuple[str, str, str]] = {}
        self._claims: dict[tuple[str, str], tuple[str, str, str]] = {}
        self._findings: dict[str, str] = {}
        self._headline: dict[str, Any] = {}
        matplotlib.style.use(STYLE)

    @property
    def shown(self) -> list[ShownTable | ShownFigure]:
        """The tables and figures shown so far, in order. Their files are complete."""
        finish_drawing()
        return list(self._shown.values())

    def set_title(self, title: str) -> None:
        """Give the page a title of its own, in plain text, such as one that names the user's file and targets."""
        self.title = title
        show_title(title)

    def save(
        self,
        table: pd.DataFrame,
        name: str,
        *,
        basis: str,
        item: str = "",
        exact_name: bool = False,
        significant: int = SAVED_DIGITS,
    ) -> None:
        """Save a table as CSV without showing it. `exact_name` keeps a stand-in's file name as given."""
        file = f"{name if exact_name else _stem(name, basis)}.csv"
        table = _flat(table)
        write_csv(table.assign(basis=basis) if basis == "stand-in" else table, self.folder / file, significant)
        self._list(item, name, file, basis)

    def table(
        self, table: pd.DataFrame, name: str, caption: str, *, basis: str, item: str = "", digits: Digits = None
    ) -> None:
        """Show a table whole and save it. `digits` gives the decimals shown, for all columns or by column."""
        self.save(table, name, basis=basis, item=item)
        frame = _flat(table).copy()
        show_table(frame, _stem(name, basis), _caption(item, caption, basis), digits)
        self._shown["table", name] = ShownTable(frame, name, caption, digits, basis)

    def figure(
        self, figure: Figure, name: str, caption: str, *, basis: str, item: str = "", data: pd.DataFrame | None = None
    ) -> None:
        """Show a figure and save it as PNG, with the numbers behind it (`data`) as CSV."""
        file = f"{_stem(name, basis)}.png"
        if data is not None:
            self.save(data, name, basis=basis)
        elif basis != "schematic":
            raise ValueError(f"Figure {name} needs `data`, the numbers behind it.")
        if basis == "stand-in":
            figure.text(0.995, 1.0, BASES[basis], ha="right", va="bottom", color="#B03A00", size=8, weight="bold")
        show_figure(figure, self.folder / file, _caption(item, caption, basis), caption)
        self._shown["figure", name] = ShownFigure(figure, name, caption, basis)
        self._list(item, name, file, basis)

    def remark(self, text: str) -> None:
        """Say in plain text what the latest table or figure shows, and keep that with it for a manuscript."""
        latest = next(reversed(self._shown))
        self._shown[latest] = replace(self._shown[latest], remark=text)
        say(plain(text))

    def needs_data(self, item: str, reason: str) -> None:
        """List a table or figure of the paper that cannot be rebuilt, and say why."""
        self._list(item, "", "", "needs data")
        say(f"**{item}: needs data.** {plain(reason)}")

    def claim(
        self,
        claim: str,
        where: str,
        published: Any,
        recomputed: Any = None,
        *,
        basis: str = "measured",
        tolerance: float | None = None,
        holds: bool | None = None,
        digits: int | None = None,
        readings: Sequence[bool] = (),
        misprint: bool = False,
    ) -> None:
        """Check a statement of the paper: by an absolute `tolerance`, by a computed `holds`, or else by equality.

        A statement with several fair `readings` is given whether each holds, and is "ambiguous" if only some do. One
        that fails is a "misprint" if `misprint`, a computed check that the paper's own numbers give the right value.

        With nothing recomputed, or only on a stand-in, the verdict is "needs data" and no value is set beside the
        published one. `digits` gives the decimals of the recomputed value (default: four significant digits).
        """
        if recomputed is None or basis == "stand-in":
            self._claims[claim, where] = (number_text(published), "", "needs data")
            return
        if holds is None:
            holds = published == recomputed if tolerance is None else abs(published - recomputed) <= tolerance + 1e-12
        if digits is None and isinstance(recomputed, float):
            recomputed = float(f"{recomputed:.4g}")
        verdict = _verdict(readings if len(readings) else [holds], misprint)
        self._claims[claim, where] = (number_text(published), number_text(recomputed, digits), verdict)

    def claims(self, last: int | None = None) -> None:
        """Show the claims checked so far, or only the last few."""
        table = self._claim_table()
        show_table(table if last is None else table.tail(last), "claims", "<b>Claims checked.</b>", None)

    def finding(self, sentence: str, *, basis: str) -> None:
        """Show a finding (Markdown) and keep it for the overview and the command line."""
        self._findings[sentence] = basis
        say(f"- {sentence}")

    def headline(self, **values: Any) -> None:
        """Keep named numbers for other notebooks to read from summary.json."""
        self._headline |= {k: float(f"{v:.4g}") if isinstance(v, float) else v for k, v in values.items()}

    def finish(self, question: str = "", data: str = "") -> None:
        """Write summary.json and, for a paper, index.csv and claims.csv. `data` says what data the study had."""
        if self._index:
            rows = sorted(self._index.values(), key=lambda row: _item_order(row[0]))
            write_csv(pd.DataFrame(rows, columns=["item", "file", "basis"]), self.folder / "index.csv")
        if self._claims:
            write_csv(self._claim_table(), self.folder / "claims.csv")
        findings = [{"text": text, "basis": basis} for text, basis in self._findings.items()]
        summary = {"question": question, "data": data, "findings": findings, "headline": self._headline}
        text = json.dumps(summary, indent=1, ensure_ascii=False, default=lambda number: number.item())
        (self.folder / "summary.json").write_text(text + "\n", encoding="utf-8", newline="\n")

    def _claim_table(self) -> pd.DataFrame:
        rows = [key + rest for key, rest in self._claims.items()]
        return pd.DataFrame(rows, columns=["claim", "where", "published", "recomputed", "verdict"])

    def _list(self, item: str, name: str, file: str, basis: str) -> None:
        if item:
            self._index[item, name] = (item, file, basis)


def _verdict(readings: Sequence[bool], misprint: bool) -> str:
    if all(readings):
        return "confirmed"
    if any(readings):
        return "ambiguous"
    return "misprint" if misprint else "differs"


def _stem(name: str, basis: str) -> str:
    if basis not in BASES:
        raise unknown_name("basis", basis, BASES)
    return f"{name}_stand_in" if basis == "stand-in" else name


def _caption(item: str, caption: str, basis: str) -> str:
    mark = f"<b>{BASES[basis]}</b>" if basis == "stand-in" else BASES[basis]
    return " ".join(filter(None, [item and f"<b>{escape(item)}.</b>", escape(caption), mark]))


def _flat(table: pd.DataFrame) -> pd.DataFrame:
    """The table with one header row, and its index as columns unless that only numbers the rows."""
    if isinstance(table.columns, pd.MultiIndex):
        table = table.set_axis([" ".join(map(str, levels)).strip() for levels in table.columns], axis=1)
    if table.index.names == [None]:
        if pd.api.types.is_integer_dtype(table.index):
            return table
        table = table.rename_axis("name")
    return table.reset_index(allow_duplicates=True)


def _item_order(item: str) -> tuple[bool, bool, int, str]:
    """Tables before figures, the supplement after the text, 9 before 10."""
    return item.startswith("Figure"), " S" in item, len(item), item
