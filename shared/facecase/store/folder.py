"""The data folder, which only its owner may read."""

import contextlib
import stat
from pathlib import Path

from facecase.errors import ConfigError, Unavailable
from facecase.settings import Settings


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
