"""`facecase identify`."""

import itertools
import logging
import uuid
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from facecase.errors import Unavailable
from facecase.events import Identification
from facecase.names import printable
from facecase.settings import Settings
from facecase_services.cli.batch import Batch, json_path, paths_argument, strip_option
from facecase_services.cli.options import json_option, make_folder, method_option, with_settings
from facecase_services.lines import decision_line

if TYPE_CHECKING:
    from facecase.methods import Method
    from facecase.vision.photos import Photo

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
    from facecase import Client
    from facecase.host.parallel import in_order
    from facecase.vision.photos import photo_files, read_photo

    batch = Batch()
    files = [file for path in paths for file in batch.listed(path, photo_files(path))]
    drawings = _drawing_paths(files, draw) if draw else {}
    with Client.of(settings) as client:
        method = client.examiner.method
        client.refresh(load=True)
        if not client.base.count_people():
            log.warning("the case base is empty, so every face is unknown: add people with `facecase enroll`")

        def work(file: Path) -> list[Identification]:
            photo = read_photo(file)
            faces = client.identify(photo, strip=strip)
            if draw:
                _draw(photo, faces, method, drawings[file])
            return faces

        for file, faces in batch.accepted(files, in_order(work, files)):
            for face in faces or (None,):
                batch.say(_json(file, face, settings) if as_json else _text(file, face, len(faces)))
    batch.finish()


def _json(file: Path, face: Identification | None, settings: Settings) -> bytes:
    if face:
        fields = msgspec.structs.asdict(face)
    else:
        fields = dict.fromkeys(Identification.__struct_fields__)
        fields |= {"status": "no_face", "score": 0.0, "candidates": [], "groups": [], "method": settings.method}
    line_id = uuid.uuid5(uuid.NAMESPACE_URL, f"{json_path(file)} {fields['box']}").hex
    return msgspec.json.encode({"v": 1, "type": "identity", "id": line_id, "file": json_path(file)} | fields)


def _text(file: Path, face: Identification | None, faces: int) -> str:
    place = " at {},{}".format(*face.box) if face and faces > 1 else ""
    return f"{printable(str(file), 5000)}{place}: {decision_line(face) if face else 'no face'}"


def _drawing_paths(files: list[Path], folder: Path) -> dict[Path, Path]:
    """A name for each photo's drawing that is neither another's nor one of the photos."""
    make_folder(folder, "--draw")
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


def _draw(photo: "Photo", faces: list[Identification], method: "Method", path: Path) -> None:
    from PIL import Image

    from facecase.vision.draw import annotate

    image = photo.pixels().copy()
    for face in sorted(faces, key=lambda each: each.status == "known"):  # names go on top
        annotate(image, face.box, face.landmarks, face, method.extent)
    try:
        Image.fromarray(image[..., ::-1]).save(path, quality=90)
    except OSError as error:
        raise Unavailable(printable(f"cannot write {path}: {error.strerror or error}")) from None
