"""Finds a roster's header, and turns each row below it into a person's fields."""

import contextlib
import itertools
import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from facecase.cases.base import new_name
from facecase.cases.people import clean_note
from facecase.enrolling.roster.dates import day_orders, expiry
from facecase.enrolling.roster.report import COLUMNS, RosterOptions
from facecase.enrolling.roster.tables import MOST_ROWS, Misquoted, is_workbook, tables
from facecase.errors import Refused
from facecase.names import clean_groups, clean_name, name_key, printable

_HEADER_WITHIN = 50

_ALSO_CALLED = {
    "name": ("full name", "first name+last name"),
    "groups": ("group",),
    "photo": ("photos", "picture", "image"),
    "expires": ("expiry",),
}

Layout = dict[str, list[int]]
"""The places of the cells that make up each of `COLUMNS` that the file has."""


@dataclass
class Row:
    """`fields` are values for a `Person`, for the columns that the file has. A row with a `problem` has none."""

    number: int
    ref: str
    name: str
    photo: str
    fields: dict[str, Any] = field(default_factory=dict)
    problem: str | None = None


def read_rows(content: bytes, options: RosterOptions) -> list[Row]:
    """Raises `Refused` where the file as a whole cannot be read."""
    if unknown := options.columns.keys() - set(COLUMNS):
        raise Refused(f"there is no column {printable(min(unknown), 40)} to map: use {', '.join(COLUMNS)}")
    header, layout, lines = _body(content, options)
    orders = day_orders(" ".join(_cells(line, layout, "expires")) for _, line in lines)
    rows: dict[str, list[Row]] = defaultdict(list)
    for number, line in lines:
        ref, name, photo = (" ".join(_cells(line, layout, column)) for column in ("ref", "name", "photo"))
        row = Row(number, ref, " ".join(name.split()), photo)
        try:
            if any(line[len(header) :]) and not is_workbook(content):
                raise Refused("it has more cells than the header: put quotes around a value with a comma in it")
            row.fields = _fields(row, line, layout, orders)
        except Refused as refusal:
            row.problem = str(refusal)
        rows[name_key(row.ref) or f"\0{number}"].append(row)
    return sorted((row for same in rows.values() for row in _once(same)), key=lambda row: row.number)


def _once(rows: list[Row]) -> list[Row]:
    """Rows with one ref count once if they agree, and otherwise none can be trusted."""
    if all((row.fields, row.photo) == (rows[0].fields, rows[0].photo) for row in rows):
        return rows[:1]
    numbers = ", ".join(str(row.number) for row in rows[:5])
    return [Row(row.number, row.ref, row.name, "", problem=f"rows {numbers} have this ref, and differ") for row in rows]


def _cells(line: list[str], layout: Layout, column: str) -> list[str]:
    return [line[place] for place in layout.get(column, ()) if place < len(line) and line[place]]


def _fields(row: Row, line: list[str], layout: Layout, orders: set[bool]) -> dict[str, Any]:
    if re.fullmatch(r"\d[.,]\d+E\+\d+|#[A-Z/0]+[!?]?", row.ref):
        raise Refused("a spreadsheet has spoilt this ref: format the column as text, and enter it again")
    fields: dict[str, Any] = {"ref": clean_name(row.ref, "ref"), "name": new_name(row.name)}
    if "groups" in layout:
        fields["groups"] = clean_groups(re.split(r"[;|\n]", ",".join(_cells(line, layout, "groups"))))
    if "expires" in layout:
        fields["expires"] = expiry(" ".join(_cells(line, layout, "expires")), orders)
    if note := clean_note(" ".join(_cells(line, layout, "consent"))):
        fields["consent"] = note
    return fields


def _body(content: bytes, options: RosterOptions) -> tuple[list[str], Layout, list[tuple[int, list[str]]]]:
    """The header, its layout, and the numbered rows below it that hold anything."""
    found, widest = {}, list[str]()
    for name, table in tables(content, options.encoding).items():
        if options.sheet and is_workbook(content) and name_key(name) != name_key(options.sheet):
            continue
        lines = enumerate(table(), 1)
        with contextlib.suppress(Misquoted):
            for _, line in itertools.islice(lines, _HEADER_WITHIN):
                if layout := _layout(line, options.columns):
                    found[name] = line, layout, lines
                    break
                widest = max(widest, list(filter(None, line)), key=len)
    if not found:
        wanted = " and ".join({"ref": "ref", "name": "name", **options.columns}.values())
        has = f"Its longest row is {', '.join(widest[:20])}: say which column is which"
        reason = f"the roster has no header with the columns {wanted}. {has}"
        raise Refused(printable(reason, 600) if widest else "the roster is empty, or has no such sheet")
    if len(found) > 1 and is_workbook(content):
        raise Refused(printable(f"the tabs {' and '.join(found)} each hold a roster: say which sheet is meant"))
    header, layout, lines = next(iter(found.values()))
    # A workbook has up to 2**20 rows, and formatting alone makes empty ones count.
    filled = (each for each in itertools.islice(lines, 2**20) if any(each[1]) and each[1] != header)
    if len(body := list(itertools.islice(filled, MOST_ROWS + 1))) > MOST_ROWS:
        raise Refused(f"the roster has more than {MOST_ROWS:,} rows")
    return header, layout, body


def _layout(line: list[str], mapped: Mapping[str, str]) -> Layout | None:
    """None unless the line is a header: one with the ref, the name and every column that was mapped."""
    headers = list(map(_header_key, line))
    layout = {}
    for column in COLUMNS:
        for called in [mapped[column]] if column in mapped else [column, *_ALSO_CALLED.get(column, ())]:
            parts = [called] if _header_key(called) in headers else called.split("+")
            if all(key and key in headers for key in map(_header_key, parts)):
                layout[column] = [headers.index(_header_key(part)) for part in parts]
                break
    if not layout.keys() >= {"ref", "name", *mapped}:
        return None
    for place in itertools.chain.from_iterable(layout.values()):
        if headers.count(headers[place]) > 1:
            raise Refused(printable(f"the roster has two columns called {line[place]}: rename one"))
    return layout


def _header_key(text: str) -> str:
    return re.sub(r"[\W_]", "", name_key(text))
