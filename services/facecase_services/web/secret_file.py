"""Files that only their owner may read."""

import contextlib
import os
import tempfile
from pathlib import Path

from facecase.errors import Unavailable


def create_secret(path: Path, content: bytes) -> None:
    """Writes a file whole or not at all. Where another process was quicker, its file stays."""
    try:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft:
            draft.write(content)
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from None
