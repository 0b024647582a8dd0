"""The `[[rules]]` tables. See docs/alerts.md."""

import contextlib
import re
import zoneinfo
from typing import Annotated

from msgspec import Meta
from msgspec.structs import force_setattr

from facecase.errors import Refused
from facecase.names import clean_name
from facecase.settings.section import Section

Text = Annotated[str, Meta(min_length=1, max_length=2000)]
Texts = Text | Annotated[tuple[Text, ...], Meta(max_length=5000)]
"""One value, or a list of them."""
Seconds = Annotated[float, Meta(ge=0, le=31 * 86_400)]

STATUSES = ("known", "unknown", "unclear", "faceless", "down")
DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
MOST_RULES = 100
_MOST_ADDRESSES = 5
_CLOCK = r"([01]?[0-9]|2[0-3]|24(?=:00)):([0-5][0-9])"


class Rule(Section, frozen=True, kw_only=True, omit_defaults=True):
    """Which visits raise an alert, and who is told. A condition that is left out lets every visit pass."""

    name: Text
    people: Texts = ()
    groups: Texts = ()
    status: Texts = ()
    live: bool | None = None
    cameras: Texts = ()
    zones: Texts = ()
    hours: Texts = ()
    days: Texts = ()
    timezone: Text | None = None
    after: Seconds | None = None
    cooldown: Seconds = 300
    notify: Texts = ()

    def __post_init__(self) -> None:
        force_setattr(self, "name", rule_name(self.name))
        statuses = set(listed(self.status))
        if wrong := statuses - set(STATUSES):
            raise ValueError(f"`status` must be among {', '.join(STATUSES)}, not {min(wrong)[:40]!r}")
        if (self.people or self.groups) and statuses - {"known"}:
            raise ValueError("only a `known` visit has `people` or `groups`: give other statuses a rule of their own")
        if "down" in statuses and (len(statuses) > 1 or self.zones or self.live is not None):
            raise ValueError("a rule for a camera that is `down` takes no other `status`, no `zones` and no `live`")
        if len(listed(self.notify)) > _MOST_ADDRESSES:
            raise ValueError(f"`notify` takes at most {_MOST_ADDRESSES} addresses")
        self.minutes(), self.weekdays(), self.local_zone()

    def __repr__(self) -> str:
        return f"Rule({self.name!r}, …)"  # its addresses are secrets

    def minutes(self) -> list[tuple[int, int]]:
        """Where each range of `hours` starts and ends, in minutes after midnight."""
        return [_minutes(part) for part in _parts(self.hours)] or [(0, 24 * 60)]

    def weekdays(self) -> set[int]:
        """The `days`, with 0 for Monday."""
        return {day for part in _parts(self.days) for day in _weekdays(part)} or set(range(7))

    def local_zone(self) -> zoneinfo.ZoneInfo | None:
        """None stands for this machine's."""
        try:
            return zoneinfo.ZoneInfo(self.timezone) if self.timezone else None
        except (KeyError, ValueError, OSError):
            raise ValueError('`timezone` must be the name of a time zone, such as "Europe/Berlin"') from None


def rule_name(text: str) -> str:
    """The name as it is stored. It must be able to stand in a URL's path. Raises `ValueError`."""
    with contextlib.suppress(Refused):
        if len(name := clean_name(text)) <= 64 and "/" not in name and name.strip("."):
            return name
    raise ValueError("a rule's name is one line of up to 64 characters, without a slash")


def listed(value: str | tuple[str, ...]) -> tuple[str, ...]:
    return (value,) if isinstance(value, str) else value


def check_rules(rules: list[Rule]) -> None:
    if len(rules) > MOST_RULES:
        raise ValueError(f"there can be at most {MOST_RULES} rules")
    names = [rule.name for rule in rules]
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise ValueError(f"two rules are named {twice!r}: each needs a name of its own")


def _parts(value: str | tuple[str, ...]) -> list[str]:
    return [part.strip() for text in listed(value) for part in text.split(",")]


def _minutes(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(rf"{_CLOCK}\s*[-–]\s*{_CLOCK}", text)):
        raise ValueError(f'`hours` must be a range such as "20:00-06:00", not {text[:40]!r}')
    start, end = 60 * int(found[1]) + int(found[2]), 60 * int(found[3]) + int(found[4])
    if start == end:
        raise ValueError(f"`hours` start and end at the same time in {text!r}: leave them out for the whole day")
    return start, end


def _weekdays(text: str) -> list[int]:
    words = [word.strip().lower() for word in re.split("[-–]", text)]
    ends = [number for word in words for number, day in enumerate(DAYS) if len(word) >= 3 and day.startswith(word)]
    if len(ends) != len(words) or len(ends) > 2:
        raise ValueError(f'`days` must be days such as "sat", or ranges such as "mon-fri", not {text[:40]!r}')
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]
