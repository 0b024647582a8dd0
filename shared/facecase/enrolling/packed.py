"""Reads the files of an uploaded ZIP one at a time. Nothing is unpacked to disk."""

import functools
import io
import zipfile
from collections.abc import Callable
from typing import IO

from facecase.errors import Refused
from facecase.host.folders import is_clutter
from facecase.vision.photos import MOST_BYTES

_MOST_INFLATION = 100


def packed_files(file: IO[bytes]) -> dict[str, Callable[[], bytes]]:
    """A reader for each file, by its path in the ZIP. A reader raises `Refused` for what is damaged or too large."""
    try:
        size = file.seek(0, io.SEEK_END)
        archive = zipfile.ZipFile(file)
    except Exception:  # zipfile raises many kinds
        raise Refused("not a ZIP file, or cut short") from None
    if sum(member.file_size for member in archive.infolist()) > _MOST_INFLATION * size + 1_000_000:
        raise Refused(f"the ZIP file unpacks to more than {_MOST_INFLATION} times its size")
    return {
        member.filename: functools.partial(_read, archive, member)
        for member in archive.infolist()
        if not member.is_dir() and not any(map(is_clutter, member.filename.split("/")))
    }


def _read(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    if member.file_size > MOST_BYTES or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused(f"the file is larger than {MOST_BYTES // 10**6} MB, or packed in an unusual way")
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except Exception:
        raise Refused("it is damaged or locked with a password in the ZIP file") from None
