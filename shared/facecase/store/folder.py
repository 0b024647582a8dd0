"""The data folder, which only its owner may read."""

import contextlib
import hashlib
import os
import stat
from pathlib import Path

from facecase.errors import ConfigError, Unavailable
from facecase.settings import Settings

_LONGEST_SOCKET_PATH = 103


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


def socket_path(data: Path, name: str) -> Path:
    """A socket file in the data folder, reached through a short link where its own path is too long for a socket."""
    if len(bytes(data / name)) <= _LONGEST_SOCKET_PATH:
        return data / name
    links = Path(f"/tmp/facecase-{os.getuid()}")
    link = links / hashlib.sha256(bytes(data)).hexdigest()[:24]
    try:
        links.mkdir(0o700, exist_ok=True)
        if (status := links.lstat()).st_uid != os.getuid() or status.st_mode & 0o077:
            raise Unavailable(f"{links} is open to other users: remove it, or give --data a shorter path")
        with contextlib.suppress(FileExistsError):
            link.symlink_to(data)
    except OSError as error:
        raise Unavailable(f"cannot use {links} ({error.strerror}): give --data a shorter path") from None
    return link / name
