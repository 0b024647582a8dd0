"""A roster with its photos, from a folder or from an upload. File names are matched as Windows would match them."""

import functools
import io
import posixpath
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from facecase.enrolling.packed import packed_files
from facecase.enrolling.roster.tables import MOST_BYTES, is_workbook
from facecase.errors import Refused
from facecase.names import name_key, printable
from facecase.vision.photos import EXTENSION, read_file

_ROSTERS = (".csv", ".tsv", ".xlsx", ".xlsm", ".xls")


@dataclass(frozen=True)
class RosterFiles:
    """`photo` gives the content of the photo that a cell names, or raises `Refused`. Several threads may call it.

    `alone` says that the roster was uploaded without any photo.
    """

    content: bytes
    photo: Callable[[str], bytes]
    alone: bool = False


def on_disk(path: Path) -> RosterFiles:
    """A photo's path starts at the roster's folder."""
    try:
        with path.open("rb") as file:
            content = file.read(MOST_BYTES + 1)
    except OSError as error:
        raise Refused(printable(f"cannot read {path}: {error.strerror}")) from None

    @functools.cache
    def listing(folder: Path) -> dict[str, list[str]]:
        try:
            return _by_key(entry.name for entry in folder.iterdir())
        except OSError:
            return {}

    def photo(cell: str) -> bytes:
        found = Path("/") if cell.startswith("/") else path.parent
        for part in _parts(cell):
            found /= part if part == ".." else _only(part, listing(found).get(name_key(part), []))
        return read_file(found)

    return RosterFiles(content, photo)


def uploaded(file: IO[bytes], roster: str | None = None) -> RosterFiles:
    """A roster alone, or a ZIP of one with its photos. `roster` is its path there, where there are several."""
    file.seek(0)
    files = packed_files(file) if is_workbook(file.read(4)) else {}
    if not files or "[Content_Types].xml" in files:
        file.seek(0)
        files, roster = {"": io.BytesIO(file.read(MOST_BYTES + 1)).getvalue}, ""
    rosters = [name for name in files if (name.lower().endswith(_ROSTERS) if roster is None else name == roster)]
    if len(rosters) != 1:
        raise Refused(f"the ZIP file must hold one CSV or Excel file, and has {len(rosters)}")
    folder, paths = posixpath.dirname(rosters[0]), _by_key(files)
    endings: dict[str, list[str]] = defaultdict(list)
    for key, names in paths.items():
        for start in range(len(parts := key.split("/"))):
            endings["/".join(parts[start:])] += names

    def photo(cell: str) -> bytes:
        """A browser gives chosen files with some or none of their folders, so the longest ending that fits counts."""
        parts = _parts(cell)
        wanted = posixpath.normpath(posixpath.join(folder, *parts))
        keys = [name_key("/".join(parts[start:])) for start in range(len(parts))]
        found = paths.get(name_key(wanted)) or endings.get(name_key("/".join(parts)))
        return files[_only(wanted, found or next(filter(None, map(paths.get, keys)), []))]()

    return RosterFiles(files[rosters[0]](), photo, alone=len(files) == 1)


def _parts(cell: str) -> list[str]:
    return [part for part in cell.replace("\\", "/").split("/") if part not in ("", ".")]


def _by_key(names: Iterable[str]) -> dict[str, list[str]]:
    """Names by their `name_key`. A photo is also found without its extension."""
    found = defaultdict(list)
    for name in names:
        for key in {name_key(name), name_key(EXTENSION.sub("", name))}:
            found[key].append(name)
    return dict(found)


def _only(wanted: str, names: list[str]) -> str:
    if wanted in names:
        return wanted
    if len(names) != 1:
        raise Refused("several files have such a name" if names else "there is no such file")
    return names[0]
