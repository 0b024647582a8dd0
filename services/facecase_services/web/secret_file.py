"""Files that only their owner may read."""

from pathlib import Path

from facecase.errors import Unavailable
from facecase.host.files import whole_file


def create_secret(path: Path, content: bytes) -> None:
    """Writes a file whole or not at all. Where another process was quicker, its file stays."""
    try:
        for folder in (path.parent.parent, path.parent):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from None
    with whole_file(path, racing=True, overwrite=False) as file:
        file.write(content)
