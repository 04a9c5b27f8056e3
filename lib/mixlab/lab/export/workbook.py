"""Laying a calculator out as an Excel workbook."""

import io
import math
from datetime import datetime
from typing import Any

import pandas as pd
from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from mixlab.lab.export import about
from mixlab.lab.export.calculator import Calculator
from mixlab.lab.export.formulas import ROW, Calculation
from mixlab.report.basis import BASES

SHEETS = ["Predict", "About", "Working", "Constants"]
ROWS = 200
HEADING = {"bold": True, "text_wrap": True, "valign": "top", "bg_color": "#E7E6E6", "bottom": 1}
CENTRED = {"align": "center"}
TYPED = CENTRED | {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9D9D9"}
WARNING = {"font_color": "#B03A00", "bold": True}
LINE_LENGTH = 115  # characters across the sheet About
# The same in every calculator, until a spreadsheet program saves it: so they tell whether it may hold someone's work.
PROPERTIES = {"author": "mixlab", "created": datetime(2000, 1, 1)}


def workbook_bytes(calculator: Calculator) -> bytes:
    """The .xlsx file. All text is written with `write_string`, so none can become a formula or a link."""
    file = io.BytesIO()
    with Workbook(file, {"in_memory": True}) as book:
        book.set_properties(PROPERTIES)
        predict, about_sheet, working, constants = map(book.add_worksheet, SHEETS)
        _predict(book, predict, calculator)
        _about(book, about_sheet, calculator)
        _working(book, working, calculator.entries.calculation)
        _constants(book, constants, calculator.entries.calculation)
    return file.getvalue()


def _predict(book: Workbook, sheet: Worksheet, calculator: Calculator) -> None:
    model, entries = calculator.model, calculator.entries
    headings = [*model.inputs, *calculator.results, "Warning", *filter(None, [calculator.study])]
    warning_column = len(model.inputs) + len(calculator.results)
    for column, heading in enumerate(headings):
        sheet.write_string(0, column, heading, book.add_format(HEADING | CENTRED))
        longest_choice = max(map(len, model.categories.get(heading, [""])))
        sheet.set_column(column, column, min(max(16, longest_choice + 3), 50))
    sheet.set_column(warning_column, warning_column, 52)
    sheet.set_row(0, 15 * min(1 + max(map(len, headings)) // 12, 6))
    sheet.freeze_panes(1, 0)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    sheet.repeat_rows(0)
    if model.basis == "stand-in":
        sheet.write_string(0, warning_column, f"Warning. {BASES['stand-in']}", book.add_format(HEADING | WARNING))

    typed = list(enumerate(model.inputs))
    if calculator.study:
        typed.append((warning_column + 1, calculator.study))
    for column, name in typed:
        style = book.add_format(TYPED | {"num_format": "@" if name in entries.lists else "General"})
        for row in range(1, ROWS + 1):
            _write(sheet, row, column, calculator.example.get(name) if row == 1 else None, style)
        if name in entries.lists:
            sheet.data_validation(
                1, column, ROWS, column, {"validate": "list", "source": f"={entries.lists[name].text}"}
            )

    styles = [
        CENTRED | {"num_format": _number_format(calculator, target), "bold": bold}
        for target in calculator.targets
        for bold in (True, False, False)
    ]
    shown = zip([*calculator.results.values(), entries.warning], [*styles, WARNING | {"indent": 1}], strict=True)
    for column, (result, properties) in enumerate(shown, len(model.inputs)):
        steps, style = result.text.removesuffix(ROW), book.add_format(properties)
        # Filled down or pushed past the last row of Working, the formula would otherwise predict 0.
        past_the_end = f"The calculator ends at row {ROWS + 1}" if column == warning_column else ""
        formula = f'IF(ROW()>{ROWS + 1},"{past_the_end}",INDEX(Working!{steps}:{steps},ROW()))'
        for row in range(1, ROWS + 1):
            sheet.write_formula(row, column, formula, style, result.value if row == 1 else "")


def _number_format(calculator: Calculator, target: str) -> str:
    """Enough decimals to show two digits of the typical error, or on a log scale three of the smallest result."""
    model = calculator.model
    error = (model.rows[target] - model.out_of_fold[target]).abs().median()
    finest = model.rows[target].min() / 10 if model.regressors[target].log else error
    decimals = min(max(1 - math.floor(math.log10(finest)), 0), 10) if finest > 0 else 2
    return f"#,##{0:.{decimals}f}"


def _about(book: Workbook, sheet: Worksheet, calculator: Calculator) -> None:
    held = "studies" if calculator.model.study else "mixes"
    parts = {
        "How to use this calculator": about.instructions(calculator),
        "The model": about.descriptions(calculator),
        f"How good it is, on {held} that it had not seen": about.held_out_scores(calculator),
        "What was tested": about.tested_inputs(calculator),
    }
    title, heading = book.add_format({"bold": True, "font_size": 13}), book.add_format(HEADING | {"align": "left"})
    wrapped = book.add_format({"text_wrap": True, "valign": "top", "align": "left"})
    sheet.hide_gridlines(2)
    sheet.fit_to_pages(1, 0)
    sheet.set_column(0, 1, 30)
    sheet.set_column(2, 6, 16)
    row = 0
    for name, content in parts.items():
        sheet.write_string(row, 0, name, title)
        if isinstance(content, pd.DataFrame):
            for line, cells in enumerate([content.columns, *content.to_numpy(dtype=object)]):
                for column, cell in enumerate(cells):
                    _write(sheet, row + 1 + line, column, cell, wrapped if line else heading)
            row += len(content) + 3
            continue
        for line, text in enumerate(content, row + 1):
            sheet.merge_range(line, 0, line, 6, "", wrapped)
            sheet.write_string(line, 0, text, wrapped)
            sheet.set_row(line, 3 + 15 * (1 + len(text) // LINE_LENGTH))  # merged cells do not grow by themselves
        row += len(content) + 2


def _working(book: Workbook, sheet: Worksheet, calculation: Calculation) -> None:
    heading = book.add_format(HEADING)
    sheet.set_column(0, len(calculation.steps) - 1, 14)
    sheet.freeze_panes(1, 0)
    for column, step in enumerate(calculation.steps):
        sheet.write_string(0, column, step.label, heading)
        for row in range(1, ROWS + 1):
            text, value = step.formula.text.replace(ROW, str(row + 1)), step.formula.value if row == 1 else step.blank
            if "MMULT" in text:
                sheet.write_array_formula(row, column, row, column, text, None, value)
            else:
                sheet.write_formula(row, column, text, None, value)


def _constants(book: Workbook, sheet: Worksheet, calculation: Calculation) -> None:
    bold = book.add_format({"bold": True})
    for top, title, block in calculation.blocks:
        sheet.write_string(top, 0, title, bold)
        write = sheet.write_string if block.dtype.kind == "U" else sheet.write_number
        for row, cells in enumerate(block.tolist(), top + 1):
            for column, cell in enumerate(cells):
                write(row, column, cell)


def _write(sheet: Worksheet, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, str):
        sheet.write_string(row, column, value, style)
    elif pd.isna(value) or math.isinf(value):
        sheet.write_blank(row, column, None, style)
    else:
        sheet.write_number(row, column, value, style)
