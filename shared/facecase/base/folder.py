"""The data folder, and other files that only their owner may read."""

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from facecase.errors import ConfigError, Unavailable
from facecase.settings import Settings

DRAFT_SUFFIX = ".part"
"""Ends the name of a `whole_file` while it is written, and stays if the writer is killed."""


def data_folder(settings: Settings) -> Path:
    """Makes the data folder if need be, and closes it to other users."""
    folder = settings.data_folder
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        mode = folder.stat().st_mode
    except OSError as error:
        raise Unavailable(
            f"cannot make the data folder {folder} ({error.strerror}): name another with --data"
        ) from None
    if mode & stat.S_ISVTX:
        raise ConfigError(
            f"{folder} is shared by all users: give --data a folder of its own, such as {folder}/facecase"
        )
    if mode & 0o077:
        with contextlib.suppress(OSError):  # a mounted volume may not be ours; what we put in it is owner-only too
            folder.chmod(0o700)
    return folder


def private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags, 0o600)


@contextlib.contextmanager
def whole_file(path: Path) -> Iterator[IO[bytes]]:
    """An owner-only file that replaces `path` in one step, once all of it is on the disk."""
    draft = Path(f"{path}{DRAFT_SUFFIX}")
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=private) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                draft.replace(path)
            except BaseException:
                draft.unlink(missing_ok=True)
                raise
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from None
