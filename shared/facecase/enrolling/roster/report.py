"""What a roster is given and what it reports. It stands alone so that the web process needs no OpenCV for it."""

from typing import Literal

import msgspec

GRACE_DAYS = 30
DEFAULT_LIST = "default"

COLUMNS = ("ref", "name", "groups", "photo", "expires", "consent")


class RosterOptions(msgspec.Struct, frozen=True, kw_only=True):
    """`columns` maps any of `COLUMNS` to the file's header for it, or to several joined by "+".

    `list_name` keeps the people of several rosters apart. `drop_many` allows what would be asked about, `force` keeps
    doubtful faces, and `adopt` takes over people who were enrolled in another way. `sheet` is a workbook's tab, and
    `encoding` a CSV file's.
    """

    dry_run: bool = False
    columns: dict[str, str] = {}
    list_name: str = DEFAULT_LIST
    grace_days: float = GRACE_DAYS
    drop_many: bool = False
    force: bool = False
    adopt: bool = False
    face: Literal["largest", "central"] | None = None
    sheet: str | None = None
    encoding: str | None = None


class RosterChange(msgspec.Struct, frozen=True):
    """What happens to one person, or why their `row` is refused. A dropped person has no row.

    `details` say it in words. `forcible` is set where `force` would take the row.
    """

    action: Literal["add", "update", "drop", "refuse"]
    row: int | None
    ref: str
    person: str
    person_id: str | None = None
    details: tuple[str, ...] = ()
    forcible: bool = False


class RosterReport(msgspec.Struct, frozen=True):
    """`drops_many` says that these changes need `drop_many`."""

    changes: list[RosterChange]
    unchanged: int
    drops_many: bool

    def count(self, action: str) -> int:
        return sum(change.action == action for change in self.changes)
