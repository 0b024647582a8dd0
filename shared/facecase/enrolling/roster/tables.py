"""Reads a CSV file or an Excel workbook as rows of text."""

import csv
import functools
import io
import re
import warnings
from collections.abc import Callable, Iterator
from datetime import date, datetime, time
from typing import Any

import charset_normalizer

from facecase.enrolling.packed import packed_files
from facecase.errors import Refused

MOST_BYTES = 20_000_000
MOST_ROWS = 100_000
_MOST_COLUMNS = 300

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]

Table = Callable[[], Iterator[list[str]]]
"""Reads the rows from the top, empty ones too. It raises `Refused` for what is damaged."""


class Misquoted(Refused):
    """The text is no CSV with this delimiter."""


def tables(content: bytes, encoding: str | None = None) -> dict[str, Table]:
    """The tables that a file may hold: a workbook's visible tabs by name, or a text's reading with each delimiter."""
    if len(content) > MOST_BYTES:
        raise Refused(f"the roster is larger than {MOST_BYTES // 10**6} MB")
    if is_workbook(content):
        return _tabs(content)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        raise Refused("the roster is an old .xls file or has a password: save it as .xlsx or CSV")
    allowed = [encoding] if encoding else _ENCODINGS
    if (text := charset_normalizer.from_bytes(content, cp_isolation=allowed).best()) is None:
        raise Refused("the roster is not text in a known encoding: save it as CSV UTF-8, or name its encoding")
    return {delimiter: functools.partial(_text_rows, str(text), delimiter) for delimiter in ",;\t|"}


def is_workbook(content: bytes) -> bool:
    return content.startswith(b"PK\3\4")


def _text_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    lines = io.StringIO(text.rstrip("\x1a"), newline=None)
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    done = 0
    try:
        for row in rows:
            done = rows.line_num
            yield [re.sub(r'\A="(.*)"\Z', r"\1", cell.strip()) for cell in row]  # ="007" keeps zeros in Excel
    except csv.Error as error:
        raise Misquoted(f"line {done + 1} of the roster cannot be read ({error}): check its quotes") from None


def _tabs(content: bytes) -> dict[str, Table]:
    import openpyxl

    packed_files(io.BytesIO(content))  # for its limit on the unpacked size
    warnings.filterwarnings("ignore", module=r"openpyxl\.")  # of styles and extensions that it leaves out
    try:
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    except Exception:  # openpyxl raises many kinds
        raise Refused("the roster is not a readable Excel workbook: save it as .xlsx or CSV") from None
    return {tab.title: functools.partial(_tab_rows, tab) for tab in book.worksheets if tab.sheet_state == "visible"}


def _tab_rows(tab: Any) -> Iterator[list[str]]:
    tab.reset_dimensions()  # some programs write wrong ones, which would hide rows
    try:
        for row in tab.iter_rows():
            yield [_shown(cell) for cell in row[:_MOST_COLUMNS]]
    except Exception:
        raise Refused(f"the tab {tab.title} of the workbook is damaged") from None


def _shown(cell: Any) -> str:
    """A cell as text. A whole number keeps the zeros that its format shows, and a date is written as in ISO 8601."""
    value = cell.value
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0:
        return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
    return "" if value is None else str(value).strip()
