"""Grids of cells from xlsx, xls and ods workbooks, as their user sees them."""

import io
import struct
import zlib
from collections.abc import Iterator
from datetime import timedelta
from typing import Any
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)
from xlrd import XLRDError
from xlrd.compdoc import CompDocError

from mixlab.errors import InputError
from mixlab.io.cell_formats import ods_formats, xls_formats, xlsx_extent, xlsx_formats, xlsx_without_spaces
from mixlab.io.cells import MAX_CELLS, Grid, as_cells, check_size
from mixlab.io.names import match, matching
from mixlab.io.spellings import UNCALCULATED, Cell

MAX_UNPACKED_BYTES = 400_000_000
_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_DAMAGE = CalamineError, BadZipFile, ParseError, XLRDError, CompDocError, LookupError, OSError, struct.error, zlib.error


def is_workbook(content: bytes) -> bool:
    """Told from the content, because extensions are often wrong."""
    return content.startswith((_ZIP, _OLE))


def workbook_grids(content: bytes, name: str, sheet: str | int | None) -> Iterator[Grid]:
    """The chosen sheet (by name, or by position from 1), or else each visible sheet in turn."""
    try:
        archive = ZipFile(io.BytesIO(content)) if content.startswith(_ZIP) else None
        if archive and sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f'"{name}" unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.')
        if not archive and "EncryptedPackage".encode("utf-16-le") in content:
            raise PasswordError
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        for title in _titles(book, sheet):
            yield _grid(book, title, content, archive)
    except PasswordError:
        raise InputError(f'"{name}" is protected by a password. Save a copy without one.') from None
    except _DAMAGE as error:
        if "limit exceeded" in str(error):
            raise InputError(
                f'"{name}" is past the limit of {MAX_CELLS:,} cells. Is there a stray cell far from the table?'
            ) from None
        raise InputError(f'"{name}" is damaged, or is not an xlsx, xls or ods workbook. Save it as xlsx.') from None


def _titles(book: CalamineWorkbook, sheet: str | int | None) -> list[str]:
    sheets = [about for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
    titles = [about.name for about in sheets]
    if sheet is None:
        return [about.name for about in sheets if about.visible == SheetVisibleEnum.Visible]
    by_position = str(sheet).isdecimal() and 1 <= int(sheet) <= len(titles) and not matching(str(sheet), titles)
    return [titles[int(sheet) - 1] if by_position else match("sheet", str(sheet), titles)]


def _load(book: CalamineWorkbook, title: str, merges: bool) -> CalamineSheet:
    sheet = book.get_sheet_by_name(title, load_merged_cells=merges)
    last_row, last_column = sheet.end or (0, 0)
    check_size(last_row + 1, last_column + 1)
    return sheet


def _grid(book: CalamineWorkbook, title: str, content: bytes, archive: ZipFile | None) -> Grid:
    if archive is None:  # an xls is too small to need a limit before it is trimmed
        sheet, formats = book.get_sheet_by_name(title, load_merged_cells=True), xls_formats(content, title)
        formats.merged = sheet.merged_cell_ranges
    elif "content.xml" in archive.namelist():
        sheet = _load(book, title, merges=False)
        formats = ods_formats(archive, title, sheet.total_height + 1, sheet.total_width + 1)
    else:
        try:
            check_size(*xlsx_extent(archive, title))  # loading takes memory for every cell up to the furthest
            sheet = _load(book, title, merges=True)
        except CalamineError, InputError:
            trimmed = CalamineWorkbook.from_filelike(io.BytesIO(xlsx_without_spaces(archive, title)))
            sheet = _load(trimmed, title, merges=True)
        formats = xlsx_formats(archive, title)
        formats.merged = sheet.merged_cell_ranges
    rows = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    while rows and not "".join(map(str, rows[-1])).strip():
        rows.pop()
    cells = as_cells([[value if type(value) is float else _cell(value) for value in row] for row in rows])
    for row, column in formats.percents:
        if row < len(cells) and column < cells.shape[1] and isinstance(cells[row, column], float):
            # As displayed, so that 10% is 10 here as in a CSV; a last zero keeps 1.234% from reading two ways.
            percent = f"{100 * cells[row, column]:.15g}"
            cells[row, column] = percent + ("0%" if percent[-4:-3] == "." else "%")
    for row, column in formats.uncalculated:
        cells[row : row + 1, column : column + 1] = UNCALCULATED
    for (top, left), (bottom, _) in formats.merged:
        if top < len(cells) and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
    others = tuple(other for other in _titles(book, None) if other != title)
    return Grid(cells, title, other_sheets=others, hidden=formats.hidden)


def _cell(value: Any) -> Cell:
    if isinstance(value, CellError):
        return value.value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int):
        return float(value)
    return str(value).strip() if isinstance(value, str | timedelta) else value.isoformat()
