"""Exports the case base on a schedule."""

import time
from pathlib import Path

from facecase.archive.exports import drop_export
from facecase.archive.transfer import export_archive
from facecase.cases.base import CaseBase
from facecase.errors import Unavailable
from facecase.host.files import DRAFT_SUFFIX
from facecase.settings.retention import Backup

_PATTERN = f"facecase-{'[0-9]' * 8}T{'[0-9]' * 6}Z.zip"


def back_up(base: CaseBase, backup: Backup, now: float) -> None:
    """Writes an archive if the newest is old enough. An empty base gets none, as it would push out the good ones."""
    folder = Path(backup.folder).expanduser().resolve()
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        due, name = (
            time.strftime("facecase-%Y%m%dT%H%M%SZ.zip", time.gmtime(now - hours * 3600))
            for hours in (backup.every_hours, 0)
        )
        earlier = sorted(path for path in folder.glob(_PATTERN) if path.name <= name)
        if (earlier and earlier[-1].name > due) or not base.count_people():
            return
        for draft in folder.glob(_PATTERN + DRAFT_SUFFIX):
            if draft.stat().st_mtime < now - 600:
                draft.unlink()
        export_archive(base, folder / name, by="backup")
        for old in sorted({*earlier, folder / name})[: -backup.keep]:
            old.unlink(missing_ok=True)
            drop_export(base, old)
    except OSError as error:
        raise Unavailable(f"cannot keep backups in {folder}: {error.strerror}") from None
