"""Remembers where archives went, so that forgetting can list the copies that it cannot erase."""

import socket
from pathlib import Path

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.edit import Edit
from facecase.cases.records import Person, now
from facecase.host.files import DRAFT_SUFFIX
from facecase.names import printable
from facecase.store import keys

UNSPELT = "\ufffd"
"""Stands in a path for what may not be stored: a control character, or a forgotten name."""


class Export(msgspec.Struct, frozen=True):
    """`path` is None for a download, and `person_id` for the whole base."""

    time: str
    host: str
    path: str | None
    person_id: str | None

    @property
    def place(self) -> str:
        return f"{self.host}:{self.path or self.person_id or ''}"

    @property
    def deleted(self) -> bool:
        """Known only of files that this host wrote."""
        if not self.path or self.host != socket.gethostname() or UNSPELT in self.path:
            return False
        try:
            return not any(Path(self.path + suffix).exists() for suffix in ("", DRAFT_SUFFIX))
        except OSError:
            return False

    def __str__(self) -> str:
        what = f"the archive {self.path} on {self.host}" if self.path else "an archive that was downloaded"
        return f"{what}, written {self.time}: delete it and its copies"


def record_export(base: CaseBase, path: Path | None, person_id: str | None, by: str | None) -> None:
    export = Export(now(), socket.gethostname(), printable(str(path)) if path else None, person_id)

    def work(edit: Edit) -> None:
        edit.always_logged = True
        edit.people |= dict.fromkeys([person_id] if person_id else [])
        edit.pipe.hset(keys.EXPORTS, export.place, msgspec.json.encode(export))

    base.edit("export", by, work)


def drop_export(base: CaseBase, path: Path) -> None:
    base.ask("HDEL", keys.EXPORTS, Export("", socket.gethostname(), printable(str(path)), None).place)


def exports_holding(base: CaseBase, person: Person) -> list[Export]:
    found = {
        export
        for export in base.scan(keys.EXPORTS, Export)
        if export.person_id in person.ids or (not export.person_id and export.time >= person.created)
    }
    return sorted(found, key=lambda export: export.time)
