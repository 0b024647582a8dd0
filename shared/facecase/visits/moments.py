"""Times as people type them. Those without a time zone are in the local time of this machine."""

import re
from datetime import date, datetime, time, timedelta

from facecase.errors import ConfigError
from facecase.names import printable

_UNITS = {"seconds": 1, "minutes": 60, "hours": 3600, "days": 86_400, "weeks": 604_800}
_AGO = re.compile(r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?([a-z]+?)s?(?: ago)?")
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")


def parse_moment(text: str, now: float, *, end: bool = False) -> float:
    """The Unix time of `2027-01-04`, `2027-01-04 08:30`, `08:30`, `yesterday`, `monday 08:30` or `2h`.

    A day stands for its start or, with `end`, for its last millisecond. Raises `ConfigError`.
    """
    words = " ".join(text[:100].lower().split())
    if words == "now":
        return now
    if (ago := _AGO.fullmatch(words)) and (unit := next((u for u in _UNITS if u.startswith(ago[2])), None)):
        return now - float(ago[1]) * _UNITS[unit]
    today = date.fromtimestamp(now)
    days = {"today": 0, "yesterday": 1} | {name: (today.weekday() - at) % 7 for at, name in enumerate(_WEEKDAYS)}
    first, _, clock = words.replace("t", " ", 1).partition(" ") if words[:1].isdigit() else words.partition(" ")
    if ":" in first:
        first, clock = "today", words
    try:
        day = today - timedelta(days[first]) if first in days else date.fromisoformat(first)
        if clock:
            return datetime.combine(day, time.fromisoformat(re.sub(r"^\d:", r"0\g<0>", clock.upper()))).timestamp()
        return datetime.combine(day + timedelta(end), time()).timestamp() - 0.001 * end
    except (ValueError, OverflowError):
        raise ConfigError(
            f"{printable(text, 60)!r} is not a time: write 2027-01-04, '2027-01-04 08:30', yesterday, monday or 2h"
        ) from None
