"""What changes the meaning of a workbook's cells, and python-calamine does not report.

A cell that shows 10% stores 0.1, a merged cell stores its value in its first row only, a row may be hidden, and a
formula that a program wrote has no value until a spreadsheet calculates it.
"""

import io
import re
from dataclasses import dataclass, field
from xml.etree import ElementTree
from zipfile import ZipFile

import xlrd

type Position = tuple[int, int]  # row and column, from zero

_BUILT_IN_PERCENTS = dict.fromkeys(["9", "10", "67", "68"], "0%")  # the last two are Thai
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TRUE = ("1", "true")


@dataclass
class Formats:
    percents: list[Position] = field(default_factory=list)
    merged: list[tuple[Position, Position]] = field(default_factory=list)  # the first and last cell of each range
    hidden: list[int] = field(default_factory=list)
    uncalculated: list[Position] = field(default_factory=list)


def _scales(number_format: str) -> bool:
    """Whether the format multiplies by 100; a quoted or escaped percent sign is only a label."""
    return "%" in re.sub(r'"[^"]*"|[\\_*].', "", number_format)


def _sheet_part(archive: ZipFile, title: str) -> str:
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    sheet = next(sheet for sheet in workbook.iterfind("{*}sheets/{*}sheet") if sheet.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(own.attrib["Target"] for own in links if own.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _percent_styles(archive: ZipFile) -> set[str]:
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    custom = {own.get("numFmtId", ""): own.get("formatCode", "") for own in styles.iterfind("{*}numFmts/{*}numFmt")}
    formats = _BUILT_IN_PERCENTS | custom
    used = [formats.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/{*}xf")]
    return {str(index) for index, code in enumerate(used) if _scales(code)}


def _column(reference: str) -> int:
    """The position of the column of a cell such as "AB12"."""
    letters = reference.rstrip("0123456789")
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters))) - 1


def xlsx_formats(archive: ZipFile, title: str) -> Formats:
    xml, styles, found = archive.read(_sheet_part(archive, title)), _percent_styles(archive), Formats()
    if not styles and not re.search(rb"[<:]f[ >]|hidden=.[1t]", xml):
        return found
    stored: dict[Position, str] = {}  # the value of each formula
    row = -1
    for _, element in ElementTree.iterparse(io.BytesIO(xml)):
        if element.tag.rpartition("}")[2] != "row":
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1  # without `r`, a row or cell follows the one before
        if element.get("hidden") in _TRUE:
            found.hidden.append(row)
        for cell in element:
            column = _column(cell.attrib["r"]) if "r" in cell.attrib else column + 1
            if cell.get("s", "0") in styles:
                found.percents.append((row, column))
            if len(cell) and cell[0].tag.endswith("}f") and cell.get("t") != "str":
                stored[row, column] = cell.findtext("{*}v", "")
        element.clear()
    # Programs store no value, or zero for every formula with a request to calculate on opening.
    zeros = set(stored.values()) == {"0"} and b"fullCalcOnLoad" in archive.read("xl/workbook.xml")
    found.uncalculated = [position for position, value in stored.items() if zeros or not value]
    return found


def xlsx_extent(archive: ZipFile, title: str) -> tuple[int, int]:
    """The rows and columns that a sheet claims to span, if it says."""
    with archive.open(_sheet_part(archive, title)) as part:
        corner = re.search(r'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096).decode(errors="ignore"))
    return (int(corner[2]), _column(corner[1]) + 1) if corner else (0, 0)


def xlsx_without_spaces(archive: ZipFile, title: str) -> bytes:
    """The workbook, with the cells of this sheet emptied that hold only spaces, since one far away inflates it."""
    part, spaces = _sheet_part(archive, title), set()
    if "xl/sharedStrings.xml" in archive.namelist():
        strings = ElementTree.fromstring(archive.read("xl/sharedStrings.xml"))
        spaces = {str(index) for index, text in enumerate(strings) if not "".join(text.itertext()).strip()}
    sheet = ElementTree.fromstring(archive.read(part))
    for cell in sheet.iterfind("{*}sheetData/{*}row/{*}c"):
        text = "".join(cell.itertext()).strip()
        if not text or (cell.get("t") == "s" and text in spaces):
            cell.attrib.pop("t", None)
            del cell[:]
    content = io.BytesIO()
    with ZipFile(content, "w") as copy:
        for name in archive.namelist():
            copy.writestr(name, ElementTree.tostring(sheet) if name == part else archive.read(name))
    return content.getvalue()


def xls_formats(content: bytes, title: str) -> Formats:
    book = xlrd.open_workbook(
        file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=io.StringIO()
    )
    styles = {i for i, xf in enumerate(book.xf_list) if _scales(book.format_map[xf.format_key].format_str or "")}
    sheet = book.sheet_by_name(title)
    cells = ((i, j) for i in range(sheet.nrows) for j in range(sheet.row_len(i)))
    percents = [cell for cell in cells if sheet.cell_xf_index(*cell) in styles] if styles else []
    return Formats(percents, hidden=[row for row, about in sheet.rowinfo_map.items() if about.hidden])


def ods_formats(archive: ZipFile, title: str, height: int, width: int) -> Formats:
    xml, found = archive.read("content.xml"), Formats()
    if not re.search(rb'"percentage"|rows-spanned|table:visibility', xml):
        return found
    tables = ElementTree.fromstring(xml).iter(f"{_TABLE}table")
    top = 0
    for row in next(table for table in tables if table.get(f"{_TABLE}name") == title).iter(f"{_TABLE}table-row"):
        rows = range(top, min(height, top + int(row.get(f"{_TABLE}number-rows-repeated", 1))))
        if row.get(f"{_TABLE}visibility", "visible") != "visible":
            found.hidden += rows
        left = 0
        for cell in row:
            columns = range(left, min(width, left + int(cell.get(f"{_TABLE}number-columns-repeated", 1))))
            if cell.get(f"{_OFFICE}value-type") == "percentage":
                found.percents += [(i, j) for i in rows for j in columns]
            if span := cell.get(f"{_TABLE}number-rows-spanned"):
                found.merged += [((top, j), (top + int(span) - 1, j)) for j in columns]
            left = columns.stop
        top = rows.stop
    return found
