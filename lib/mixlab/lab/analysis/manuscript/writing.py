"""Putting a report's tables and figures into manuscript.docx, and beside it as PDF and LaTeX."""

import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import matplotlib as mpl
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox

from mixlab.io.writing import file_stems
from mixlab.lab.analysis import chosen
from mixlab.lab.analysis.manuscript.latex import latex_table
from mixlab.lab.analysis.manuscript.word import WordDocument
from mixlab.lab.analysis.methods import references
from mixlab.lab.model.mix_model import MixModel
from mixlab.report.basis import BASES
from mixlab.report.results import Report, ShownFigure, ShownTable

type Shown = ShownTable | ShownFigure

COLUMN_WIDTHS = (90, 140, 190)  # mm: a journal's one column, one and a half, and two
# The words that lead up to the tables and figures of these names. A target's own names end with its file stem.
SCORES = {"The scores are defined in": ["definitions"]}
DATA = {
    "The variables are described in": ["columns", "statistics"],
    "Their correlations are given in": ["correlation"],
}
ACCURACY = {
    "The models are compared in": ["ranking", "ranking_other", "scores"],
    "Held-out predictions are plotted against the measurements in": ["parity"],
    "The fit to the training rows is set beside the held-out one in": ["goodness", "errors"],
    "The correlation and the spread of each model's predictions are shown in": ["taylor"],
}
EFFECTS = {
    "The inputs are ranked by permutation importance and by Shapley value in": ["importance", "shapley"],
    "The predicted response to the inputs is drawn in": ["curves", "surface"],
}
MOST_EQUATIONS = 60
MEASURES = (
    "Besides the usual scores we give the slopes k and k′ (Golbraikh and Tropsha 2002) and compare the models in a "
    "Taylor diagram (Taylor 2001). Shapley values (Lundberg and Lee 2017) share each prediction among the inputs. "
    "Scores on training rows are labelled as such."
)


def write_manuscript(
    report: Report,
    model: MixModel,
    methods: Mapping[str, str],
    results: Mapping[str, str],
    described: Mapping[str, Sequence[Shown]],
) -> None:
    """Write into the report's folder. `methods` holds the paragraphs, a line each, under each heading.

    By target, `results` holds a paragraph, and `described` the tables and figures of its chosen model.
    """
    word = WordDocument(report.title)
    if model.basis == "stand-in":
        word.paragraph(f"{BASES['stand-in']} Nothing here is a finding about materials.")

    def insert(lead: str, items: Sequence[Shown]) -> None:
        word.introduce(items, lead)
        for item in items:
            if isinstance(item, ShownTable):
                word.table(item)
            else:
                word.figure(item, _file(item, report.folder, "png"))

    def insert_named(leads: Mapping[str, list[str]], ending: str = "") -> None:
        for lead, names in leads.items():
            if items := [item for name in names for item in report.shown if item.name == name + ending]:
                insert(lead, items)

    word.paragraph("1 Methods", "Heading 1")
    for k, (heading, text) in enumerate(methods.items(), 1):
        word.paragraph(f"1.{k} {heading}", "Heading 2")
        for paragraph in text.split("\n"):
            word.paragraph(paragraph)
    word.paragraph(MEASURES)
    insert_named(SCORES)
    word.paragraph("2 The data", "Heading 1")
    insert_named(DATA)
    for k, (target, stem) in enumerate(file_stems(model.targets).items(), 3):
        word.paragraph(f"{k} Results for {target}", "Heading 1")
        word.paragraph(f"{k}.1 Accuracy", "Heading 2")
        word.paragraph(results[target])
        insert_named(ACCURACY, f"_{stem}")
        word.paragraph(f"{k}.2 Effects of the inputs", "Heading 2")
        insert_named(EFFECTS, f"_{stem}")
        if statements := chosen.equations(model, target):
            word.paragraph(f"{k}.3 The fitted model", "Heading 2")
            insert("The model and how it was chosen are set out in", described[target])
            _equations(word, statements, stem, model.regressors[target].kind)

    word.paragraph("References", "Heading 1")
    for entry in references([*methods.values(), MEASURES]):
        word.reference(entry)
    word.save(report.folder / "manuscript.docx")


def write_journal_files(report: Report) -> None:
    """Save every table as LaTeX and every figure as PDF, beside its CSV file."""
    for item in report.shown:
        if isinstance(item, ShownTable):
            _file(item, report.folder, "tex").write_text(latex_table(item), encoding="utf-8", newline="\n")
        else:
            save_at_column_width(item.figure, _file(item, report.folder, "pdf"))


def _equations(word: WordDocument, statements: Sequence[str], stem: str, kind: str) -> None:
    if len(statements) > MOST_EQUATIONS:
        word.paragraph(f"These tables define the model. Its {len(statements):,} equations are in equation_{stem}.csv.")
        return
    forms = ", first in coded factors and, in the last, in actual ones" if kind == "surface" else ""
    word.paragraph(f"The prediction, y, is given by these equations{forms}.").paragraph_format.keep_with_next = True
    for statement in statements:
        word.equation(statement)


def _file(item: Shown, folder: Path, suffix: str) -> Path:
    return folder / f"{item.name}{'_stand_in' if item.basis == 'stand-in' else ''}.{suffix}"


def save_at_column_width(figure: Figure, path: Path) -> None:
    """Save as a PDF of the nearest column width, with its type at full size and its fonts embedded."""
    width = min(COLUMN_WIDTHS, key=lambda millimetres: abs(millimetres - 25.4 * figure.get_figwidth())) / 25.4
    figure.set_figwidth(width)
    with mpl.rc_context({"pdf.fonttype": 42}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script that no installed font has
        figure.draw_without_rendering()
        drawn = figure.get_tightbbox()  # a stand-in's mark lies above the figure's edge
        page = Bbox.from_extents(0, min(drawn.y0, 0), width, max(drawn.y1, figure.get_figheight()))
        figure.savefig(path, bbox_inches=page, metadata={"CreationDate": None})
