"""Writes files whole or not at all."""

import contextlib
import os
import uuid
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from facecase.errors import Unavailable

DRAFT_SUFFIX = ".part"
"""Ends the name of a `whole_file` while it is written. The draft stays behind if the writer is killed."""


def private(path: str, flags: int) -> int:
    """An `opener` for files that only their owner may read."""
    return os.open(path, flags, 0o600)


@contextlib.contextmanager
def whole_file(path: Path, *, racing: bool = False, overwrite: bool = True, mode: int = 0o600) -> Iterator[IO[bytes]]:
    """A file that appears at `path` in one step, once all of it is on the disk. Raises `Unavailable`.

    `racing` says that other processes may write the same path at the same time, so each needs a draft of its own.
    Without `overwrite`, a file that is there already stays.
    """
    draft = Path(f"{path}{f'.{uuid.uuid4().hex}' if racing else ''}{DRAFT_SUFFIX}")
    try:
        draft.unlink(missing_ok=True)
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                if overwrite:
                    draft.replace(path)
                else:
                    with contextlib.suppress(FileExistsError):
                        path.hardlink_to(draft)
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from None
