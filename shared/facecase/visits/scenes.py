"""Visits' scenes and clips, as files in the data folder of the host that matched them.

Each has a caption beside it that lists every visit that it shows, so that erasing one visit takes them all.
"""

import contextlib
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec

from facecase.errors import Unavailable
from facecase.events import Box
from facecase.host.files import whole_file
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Store, batches

Medium = Literal["scene", "clip"]

_SUFFIXES: dict[Medium, str] = {"scene": ".jpg", "clip": ".mp4"}
_CAPTION = ".json"
_WRITING = 60
"""Seconds after which a draft, or a caption without its picture, is a leftover."""

_SETTLING = 3600
"""Seconds that a file may be older than its visit in Redis, whose events may wait out an outage."""


class Caption(msgspec.Struct, frozen=True):
    """When a scene or clip was taken, the camera's frame `size`, and the `tracks` in view.

    A scene also has the visit's `box` and `body`, in the camera's pixels.
    """

    time: str
    size: tuple[int, int]
    tracks: tuple[str, ...]
    box: Box | None = None
    body: Box | None = None

    def showing(self, tracks: tuple[str, ...]) -> "Caption":
        return msgspec.structs.replace(self, tracks=tuple(dict.fromkeys((*self.tracks, *tracks))))


@dataclass(frozen=True)
class Filing:
    """A scene or a clip to keep for the visits of `owners`. Without `data`, only its caption changes."""

    medium: Medium
    owners: tuple[str, ...]
    caption: Caption
    data: bytes | None


class SceneFolder:
    def __init__(self, settings: Settings) -> None:
        self._folder = settings.data_folder / "scenes"
        self._limits = settings.retention
        self._shown: dict[str, tuple[float, tuple[str, ...]]] = {}  # by file: its caption's age and tracks

    def file(self, filing: Filing) -> None:
        """Raises `Unavailable`. The visits that share a clip share its bytes on the disk."""
        paths = [self._path(filing.medium, track) for track in filing.owners]
        try:
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            for path in paths:
                with whole_file(Path(f"{path}{_CAPTION}")) as file:
                    file.write(msgspec.json.encode(filing.caption))
            if filing.data is not None:
                with whole_file(paths[0]) as file:
                    file.write(filing.data)
                for path in paths[1:]:
                    path.hardlink_to(paths[0])
        except OSError as error:
            raise Unavailable(f"cannot write to {self._folder}: {error.strerror}") from None

    def find(self, base: Store, medium: Medium, track: str) -> tuple[Path, Caption] | None:
        """A visit's scene or clip, if this host has it, its crop is still kept, and it shows nobody who was erased."""
        if not (track.isascii() and track.isalnum() and (caption := self._caption(path := self._path(medium, track)))):
            return None
        kept, erased = base.ask_all(
            [("ZSCORE", keys.KEPT, track), ("ZMSCORE", keys.ERASED_TRACKS, track, *caption.tracks)]
        )
        return (path, caption) if kept and not any(erased) and path.is_file() else None

    def scene(self, base: Store, track: str) -> bytes | None:
        """A visit's scene as a JPEG."""
        found = self.find(base, "scene", track)
        try:
            return found[0].read_bytes() if found else None
        except FileNotFoundError:
            return None

    def delete_erased(self, base: Store) -> None:
        """Deletes every scene and clip that shows an erased visit."""
        self._delete_erased(base, self._listing())

    def sweep(self, base: Store) -> None:
        """As `delete_erased`. It also deletes those that have outlived their crop, and then the oldest past the cap."""
        files = self._listing()
        media = self._delete_erased(base, files)
        kept = _members(base, keys.KEPT, {name.partition(".")[0] for name in media})
        settled = time.time() - min(_SETTLING, self._limits.crop_hours * 3600)
        if newest := base.ask("ZRANGE", keys.KEPT, -1, -1, "WITHSCORES"):  # Redis has caught up as far as this
            settled = max(settled, float(newest[1]) - _WRITING)
        room, staying = self._limits.scene_mb * 1e6 * self._limits.keeps_scenes, set[str]()
        for name in sorted(media, key=lambda name: -files[name].st_mtime):
            if name.partition(".")[0] in kept or files[name].st_mtime > settled:
                room -= files[name].st_size / files[name].st_nlink
                if room >= 0:
                    staying |= {name, name + _CAPTION}
        for name in files.keys() - staying:
            if name.removesuffix(_CAPTION) in media or files[name].st_mtime < time.time() - _WRITING:
                self._delete(name)

    def _delete_erased(self, base: Store, files: dict[str, os.stat_result]) -> set[str]:
        """Returns the names of the scenes and clips that stay."""
        media = [name for name in files if name.endswith(tuple(_SUFFIXES.values()))]
        self._shown = {name: self._tracks_shown(name, files) for name in media}
        erased = _members(base, keys.ERASED_TRACKS, {track for _, tracks in self._shown.values() for track in tracks})
        doomed = {name for name in media if erased.intersection(self._shown[name][1])}
        for name in doomed:
            self._delete(name)
            self._delete(name + _CAPTION)
        return set(media) - doomed

    def _listing(self) -> dict[str, os.stat_result]:
        files = {}
        with contextlib.suppress(FileNotFoundError), os.scandir(self._folder) as entries:
            for entry in entries:
                with contextlib.suppress(FileNotFoundError):
                    files[entry.name] = entry.stat()
        return files

    def _tracks_shown(self, name: str, files: dict[str, os.stat_result]) -> tuple[float, tuple[str, ...]]:
        written = files.get(name + _CAPTION, files[name]).st_mtime
        if name in self._shown and self._shown[name][0] == written:
            return self._shown[name]
        caption = self._caption(self._folder / name)
        return written, (name.partition(".")[0], *(caption.tracks if caption else ()))

    def _delete(self, name: str) -> None:
        try:
            (self._folder / name).unlink(missing_ok=True)
        except OSError as error:
            raise Unavailable(f"cannot delete {self._folder / name}: {error.strerror}") from None

    def _caption(self, path: Path) -> Caption | None:
        try:
            return msgspec.json.decode(Path(f"{path}{_CAPTION}").read_bytes(), type=Caption)
        except (OSError, msgspec.DecodeError):
            return None

    def _path(self, medium: Medium, track: str) -> Path:
        return self._folder / f"{track}{_SUFFIXES[medium]}"


def _members(base: Store, key: str, tracks: set[str]) -> set[str]:
    """Those of the tracks that are in a sorted set."""
    pages = ((page, base.ask("ZMSCORE", key, *page)) for page in batches(filter(str.isascii, tracks), 5000))
    return {track for page, scores in pages for track, score in zip(page, scores, strict=True) if score is not None}
