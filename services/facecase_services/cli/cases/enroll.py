"""`facecase enroll`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from facecase.enrolling.enrolled import Enrolled
from facecase.errors import Doubtful, Refused
from facecase.names import clean_name
from facecase.settings import Settings
from facecase_services.cli.batch import Batch, face_option, json_path, paths_argument, strip_option
from facecase_services.cli.options import json_option, method_option, with_settings

if TYPE_CHECKING:
    from facecase.vision.finding import Choice


@click.command("enroll", short_help="Add photos of people to the case base.")
@paths_argument
@click.option("--name", help="Every photo shows this person: a name, a ref, or an id from `facecase people`.")
@click.option("--new", is_flag=True, help="They are a new person, even if someone has that name already.")
@face_option
@click.option("--force", is_flag=True, help="Keep a face even if it seems to be someone else's.")
@strip_option
@method_option
@json_option
@with_settings
def enroll_command(
    settings: Settings,
    paths: tuple[Path, ...],
    name: str | None,
    face: "Choice | None",
    new: bool,
    force: bool,
    strip: bool,
    as_json: bool,
) -> None:
    """Add photos of people to the case base. One photo a person is enough.

    A folder holds one subfolder a person, or photos named after people. Enrolling a photo again changes nothing.
    Of a short video of one person, the best few faces are kept. A face that seems to be someone else's is refused.

    \b
    facecase enroll staff/
    facecase enroll IMG_0412.HEIC --name "Ada Lovelace"
    facecase enroll hello.mp4 --name "Ada Lovelace"
    facecase enroll team.jpg --name "Ada Lovelace" --face 2
    """
    from facecase import Client

    batch = Batch()
    photos = _labelled(paths, name, batch)
    people, added, known = {}, 0, 0
    with Client.of(settings) as client:
        results = client.enroll_each(photos, face=face, strip=strip, force=force, new=new)
        for file, enrolled in batch.accepted([file for _, file in photos], map(_advised, results)):
            if enrolled.new_case:
                people[enrolled.person_id] = enrolled.person
            added, known = added + enrolled.new_case * enrolled.faces, known + (not enrolled.new_case)
            if enrolled.note:
                batch.warn(file, enrolled.note)
            if as_json:
                batch.say(msgspec.json.encode({"file": json_path(file)} | msgspec.structs.asdict(enrolled)))
    if not as_json:
        batch.say(_summary(list(people.values()), added, known, batch.refused))
    batch.finish()


def _advised(result: Enrolled | Refused) -> Enrolled | Refused:
    return Refused(f"{result}: --force enrols it anyway") if isinstance(result, Doubtful) else result


def _summary(names: list[str], added: int, known: int, refused: int) -> str:
    """The first few names show at once where a folder was not laid out as expected."""
    whom = ", ".join(names[:3] + ["..."] * (len(names) > 3))
    whom = f" of {len(names)} people ({whom})" if len(names) > 1 else whom and f" of {whom}"
    others = [f"; {count} {what}" for count, what in ((known, "already there"), (refused, "refused")) if count]
    return f"Enrolled {added} {'photo' if added == 1 else 'photos'}{whom}{''.join(others)}."


def _labelled(paths: tuple[Path, ...], name: str | None, batch: Batch) -> list[tuple[str, Path]]:
    from facecase.vision.labels import is_camera_name, labelled_photos

    try:
        name = None if name is None else clean_name(name)
    except Refused as refusal:
        raise click.BadParameter(str(refusal), param_hint="--name") from None
    photos = []
    for path in paths:
        for label, file in batch.listed(path, labelled_photos(path, videos=True)):
            if name is None and is_camera_name(label):
                batch.refuse(file, "its name does not say whom it shows: add --name, or put it in a person's subfolder")
            else:
                photos.append((name or label, file))
    return photos
