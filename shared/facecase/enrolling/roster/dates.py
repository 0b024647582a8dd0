"""Reads a roster's expiry dates as people and spreadsheets write them."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from dateutil import parser

from facecase.cases.people import expiry_time
from facecase.errors import Refused

_NEVER = {"", "-", "–", "—", "never", "none", "null", "n/a", "na"}
_SPREADSHEET_EPOCH = date(1899, 12, 30)
_FOR_EVER = 9999
"""Personnel systems write this year for no end."""


def day_orders(texts: Iterable[str]) -> set[bool]:
    """Whether the day comes first in a column of dates. Both answers, where none of them settles it."""
    settled = set()
    for text in texts:
        if numbers := re.match(r"(\d{1,2})[/-](\d{1,2})[/-]", text):
            first, second = map(int, numbers.groups())
            if max(first, second) > 12:
                settled.add(first > 12)
    return settled or {True, False}


def expiry(text: str, orders: set[bool]) -> str | None:
    """The stored time for a cell. A date means the end of that local day. `orders` come from `day_orders`."""
    if text.lower() in _NEVER:
        return None
    if re.fullmatch(r"[3-7]\d{4}", text):  # a spreadsheet's date that has lost its format
        text = (_SPREADSHEET_EPOCH + timedelta(int(text))).isoformat()
    if re.match(r"\d{4}", text):
        orders = {False}
    elif re.match(r"\d+\.", text):
        orders = {True}
    try:
        # A part that the text lacks comes from the default, and so shows as a difference.
        readings = [
            {parser.parse(text, dayfirst=order, default=datetime(2000 + n, n, n)) for n in (1, 3)} for order in orders
        ]
        if any(len(each) > 1 for each in readings) or not re.search(r"\d{4}|[A-Za-z]{3}", text):
            raise ValueError("not a whole date")
    except (ValueError, OverflowError):
        raise Refused(f"{text[:40]} is not a date: write it as YYYY-MM-DD") from None
    moment, *others = set.union(*readings)
    if others:
        raise Refused(f"the date {text[:40]} could start with the day or the month: write it as YYYY-MM-DD")
    if moment.year == _FOR_EVER:
        return None
    return expiry_time(moment.date().isoformat() if moment.time() == time() else moment.isoformat())
