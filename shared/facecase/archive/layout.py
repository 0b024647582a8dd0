"""The archive's layout: a ZIP of JSON and JPEG files. Reading one trusts nothing in it, and extracts nothing."""

import io
import zipfile
from collections.abc import Iterator
from typing import IO, Annotated, TypeVar

import msgspec

from facecase.cases.crops import Confidence, Crop, Landmarks, Width
from facecase.cases.records import Case, Person
from facecase.errors import Refused

T = TypeVar("T")

FORMAT = 1

_MANIFEST = "facecase.json"
_LARGEST_JSON = 32_000_000
_LARGEST_CROP = 1_000_000
_LONGEST_CROP_SIDE = 2048
_MOST_INFLATION = 20


class Manifest(msgspec.Struct):
    format: int


class ArchivedCase(msgspec.Struct, frozen=True):
    """A case, and what its crop holds besides the picture."""

    case: Case
    landmarks: Landmarks
    width: Width
    confidence: Confidence
    strip: bool = False


class Dossier(msgspec.Struct, frozen=True):
    """A person with their cases, or the strangers' cases with no person."""

    person: Person | None
    cases: Annotated[list[ArchivedCase], msgspec.Meta(max_length=100_000)]


def _crop_name(case: Case) -> str:
    return f"crops/{case.case_id}.jpg"


class ArchiveWriter:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._zip = archive
        archive.writestr(_MANIFEST, msgspec.json.encode(Manifest(FORMAT)))

    def add_crop(self, case: Case, crop: Crop) -> ArchivedCase:
        self._zip.writestr(_crop_name(case), crop.jpeg)
        return ArchivedCase(case, crop.landmarks, crop.width, crop.confidence, crop.strip)

    def add_dossier(self, dossier: Dossier) -> None:
        name = dossier.person.person_id if dossier.person else "strangers"
        self._zip.writestr(f"people/{name}.json", msgspec.json.format(msgspec.json.encode(dossier), indent=1))


class ArchiveReader:
    """Every method raises `Refused` for what is damaged or past a limit."""

    def __init__(self, file: IO[bytes]) -> None:
        try:
            size = file.seek(0, io.SEEK_END)
            self._zip = zipfile.ZipFile(file)
        except Exception:  # zipfile raises many kinds
            raise Refused("not a facecase archive, or cut short") from None
        if sum(member.file_size for member in self._zip.infolist()) > _MOST_INFLATION * size + 1_000_000:
            raise Refused(f"the archive unpacks to more than {_MOST_INFLATION} times its size")
        if _MANIFEST not in self._zip.namelist():
            raise Refused(f"not a facecase archive: it has no {_MANIFEST}")
        if (found := self._json(_MANIFEST, Manifest).format) != FORMAT:
            raise Refused(f"the archive has format {found}, which this release cannot read: upgrade facecase")

    def members(self) -> Iterator[tuple[str, bool]]:
        """Each member's name, besides the manifest and the crops, and whether it is a dossier."""
        for name in dict.fromkeys(self._zip.namelist()):
            folder, _, file = name.partition("/")
            plain = "/" not in file and "\\" not in file
            if name != _MANIFEST and not name.endswith("/") and not (folder == "crops" and plain):
                yield name, folder == "people" and plain and file.endswith(".json")

    def dossier(self, name: str) -> Dossier:
        return self._json(name, Dossier)

    def crop(self, archived: ArchivedCase) -> Crop:
        from PIL import Image

        name = _crop_name(archived.case)
        jpeg = self._read(name, _LARGEST_CROP)
        try:
            with Image.open(io.BytesIO(jpeg), formats=["JPEG"]) as image:
                if max(image.size) > _LONGEST_CROP_SIDE:
                    raise ValueError("too large")
                image.load()
        except Exception:  # decoders raise many kinds
            raise Refused(f"{name} is not a whole JPEG of at most {_LONGEST_CROP_SIDE} pixels a side") from None
        return Crop(jpeg, archived.landmarks, archived.width, archived.confidence, archived.strip)

    def _json(self, name: str, kind: type[T]) -> T:
        try:
            return msgspec.json.decode(self._read(name, _LARGEST_JSON), type=kind)
        except (ValueError, RecursionError) as error:
            raise Refused(f"{name} is malformed ({error})") from None

    def _read(self, name: str, limit: int) -> bytes:
        try:
            member = self._zip.getinfo(name)
        except KeyError:
            raise Refused(f"{name} is missing") from None
        if member.file_size > limit or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Refused(f"{name} is larger than {limit:,} bytes, or packed in an unusual way")
        try:
            with self._zip.open(member) as file:
                return file.read(member.file_size + 1)
        except Exception:
            raise Refused(f"{name} is damaged") from None
