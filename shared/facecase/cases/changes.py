"""Reads the log of changes: newest first as the audit log, oldest first as a feed."""

from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Change
from facecase.errors import Refused
from facecase.store import keys
from facecase.store.store import Store, is_entry_id


def changes_after(base: Store, after: str, count: int = 500, block: float = 0) -> tuple[str, list[Change]]:
    """The position to ask for next, and the changes that follow position `after` ("0" for all)."""
    entries = base.entries(keys.CHANGES, after, count, block)
    changes = (base.parse(fields.get(b"json", b""), Change) for _, fields in entries)
    return entries[-1][0] if entries else after, list(filter(None, changes))


def log_change(base: CaseBase, action: str, subject: str, by: str | None = None) -> None:
    """Records a change to something that is kept outside the case base: a camera or a token."""

    def work(edit: Edit) -> None:
        edit.subject, edit.always_logged = subject, True

    base.edit(action, by, work)


def audit(base: Store, before: str | None = None, limit: int = 100) -> list[tuple[str, Change]]:
    """Changes with their positions, newest first. Pass the last position as `before` for the next page."""
    if before and not is_entry_id(before):
        raise Refused("that is not a position in the audit log")
    entries = base.ask("XREVRANGE", keys.CHANGES, f"({before}" if before else "+", "-", "COUNT", limit)
    parsed = ((entry.decode(), base.parse(fields.get(b"json", b""), Change)) for entry, fields in entries)
    return [(entry, change) for entry, change in parsed if change]
