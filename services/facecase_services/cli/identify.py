"""`facecase identify`."""

import itertools
import logging
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from facecase.errors import ConfigError, Unavailable
from facecase.names import printable
from facecase.settings import Settings
from facecase_services.cli.batch import Batch, json_path, paths_argument, strip_option
from facecase_services.cli.options import json_option, method_option, with_settings
from facecase_services.lines import decision_line

if TYPE_CHECKING:
    from facecase.identification import Sighting
    from facecase.methods import Method
    from facecase.photos import Photo

log = logging.getLogger(__name__)


@click.command("identify", short_help="Say who is in photos.")
@paths_argument
@click.option(
    "--draw", metavar="DIR", type=Path, help="Write each photo there, with names and the hidden units shaded."
)
@strip_option
@method_option
@json_option
@with_settings
def identify_command(
    settings: Settings, paths: tuple[Path, ...], draw: Path | None, strip: bool, as_json: bool
) -> None:
    """Say who is in photos, or in folders of them: one line a face. Nothing is stored.

    \b
    facecase identify visitor.jpg
    facecase identify photos/ --json --draw named/
    """
    from facecase.base.cases import CaseBase
    from facecase.base.connection import connect
    from facecase.examiner import Examiner
    from facecase.identification import identify
    from facecase.parallel import in_order
    from facecase.photos import photo_files, read_photo
    from facecase.recogniser import Recogniser

    batch = Batch()
    files = [file for path in paths for file in batch.listed(path, photo_files(path))]
    drawings = _drawing_paths(files, draw) if draw else {}
    examiner = Examiner(settings)
    with connect(settings) as client:
        recogniser = Recogniser(CaseBase(client), settings, examiner.method)
        recogniser.refresh()
    if not len(recogniser):
        log.warning("the case base is empty, so every face is unknown: add people with `facecase enroll`")

    def work(file: Path) -> "list[Sighting]":
        photo = read_photo(file)
        sightings = identify(recogniser, examiner, photo, strip)
        if draw:
            _draw(photo, sightings, examiner.method, drawings[file])
        return sightings

    for file, sightings in batch.accepted(files, in_order(work, files)):
        for sighting in sightings or [None]:
            batch.say(_json(file, sighting, settings) if as_json else _text(file, sighting, len(sightings)))
    batch.finish()


def _json(file: Path, sighting: "Sighting | None", settings: Settings) -> bytes:
    if sighting:
        fields = msgspec.structs.asdict(sighting)
    else:
        fields = {"status": "no_face", "score": 0.0, "candidates": [], "method": settings.method}
        fields |= dict.fromkeys(("person", "person_id", "occlusion", "reason", "box", "landmarks"))
    line_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{json_path(file)} {fields['box']}").hex
    return msgspec.json.encode({"v": 1, "type": "identity", "id": line_id, "file": json_path(file)} | fields)


def _text(file: Path, sighting: "Sighting | None", faces: int) -> str:
    place = " at {},{}".format(*sighting.box) if sighting and faces > 1 else ""
    return f"{printable(str(file), 5000)}{place}: {decision_line(sighting) if sighting else 'no face'}"


def _drawing_paths(files: list[Path], folder: Path) -> dict[Path, Path]:
    """A name for each photo's drawing that is neither another's nor one of the photos."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ConfigError(f"--draw: cannot write to the folder {folder}: {error.strerror}") from None
    taken, drawings = {file.name.casefold() for file in files}, {}
    numbers: dict[str, itertools.count[int]] = {}
    for file in files:
        stem = file.stem[:60]
        name = f"{stem}.faces.jpg"
        while name.casefold() in taken:
            name = f"{stem}-{next(numbers.setdefault(stem, itertools.count(2)))}.faces.jpg"
        taken.add(name.casefold())
        drawings[file] = folder / name
    return drawings


def _draw(photo: "Photo", sightings: "list[Sighting]", method: "Method", path: Path) -> None:
    from PIL import Image

    from facecase.vision.draw import annotate

    image = photo.pixels().copy()
    for sighting in sightings:
        annotate(image, sighting.box, sighting.landmarks, sighting, method.extent)
    try:
        Image.fromarray(image[..., ::-1]).save(path, quality=90)
    except OSError as error:
        raise Unavailable(printable(f"cannot write {path}: {error.strerror or error}")) from None
