"""`facecase forget` and `facecase disclose`: the two things that a person may ask of a site."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click
import msgspec

from facecase.errors import Refused
from facecase.names import printable
from facecase.settings import Settings
from facecase_services.cli.batch import face_option
from facecase_services.cli.options import json_option, method_option, with_settings
from facecase_services.cli.watching.looking_back import counted, print_found

if TYPE_CHECKING:
    from facecase.client import Client
    from facecase.privacy.subjects import Forgotten, Selection, Subject
    from facecase.vision.finding import Choice


def _subject_options(command: Callable[..., None]) -> Callable[..., None]:
    photo = click.option("--photo", type=click.Path(path_type=Path), help="Find the person by their face in a photo.")
    visit = click.option("--visit", "chosen", metavar="EVENT", multiple=True, help="Include this visit. Repeatable.")
    return photo(face_option(visit(method_option(json_option(with_settings(command))))))


@click.command("forget")
@click.argument("name", required=False)
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@_subject_options
def forget_command(
    settings: Settings,
    name: str | None,
    photo: Path | None,
    face: "Choice | None",
    chosen: tuple[str, ...],
    yes: bool,
    as_json: bool,
) -> None:
    """Erase a person, with their pictures and events.

    This cannot be undone. It lists the visits that only may be theirs, and the copies that are out of reach.

    \b
    facecase forget "Ada Lovelace"
    facecase forget --photo visitor.jpg
    facecase forget --visit EVENT
    """
    from facecase.cases.removal import erasures_pending
    from facecase.client import Client
    from facecase.privacy.subjects import Forgotten

    with Client.of(settings) as client:
        if name and not photo and not client.base.lookup(name) and erasures_pending(client.base):
            done = Forgotten(not_erased=client.finish_erasures())
            _report("Finished an erasure that had been cut short. Nobody has that name now.", done, as_json)
            return
        subject, selection = _select(client, name, photo, face, chosen)
        if not yes:
            _preview(subject, selection)
            click.confirm("Erase all this for good?", abort=True, err=True)
        erased = client.erase(selection)
        if subject:
            doubtful = [visit for visit in subject.doubtful_visits if visit.track not in selection.visits]
            erased = msgspec.structs.replace(erased, doubtful_visits=doubtful, doubtful_cases=subject.doubtful_cases)
        _report(_summary(subject.person if subject else None, erased), erased, as_json)
        for namesake in client.base.named(subject.person) if subject and subject.person else ():
            click.echo(f"Another person of that name stays: {namesake.person_id}.", err=as_json)


@click.command("disclose", short_help="Export all that is held of one person, for that person.")
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--person", "name", metavar="NAME", help="An enrolled person, by name, ref or id.")
@_subject_options
def disclose_command(
    settings: Settings,
    file: Path,
    name: str | None,
    photo: Path | None,
    face: "Choice | None",
    chosen: tuple[str, ...],
    as_json: bool,
) -> None:
    """Write all that is held of one person into a ZIP file, with nobody else's name or face.

    \b
    facecase disclose ada.zip --person "Ada Lovelace"
    facecase disclose visitor.zip --photo visitor.jpg
    """
    from facecase.client import Client

    with Client.of(settings) as client:
        subject, selection = _select(client, name, photo, face, chosen)
        written = client.disclose(selection, file)
    doubtful = [visit for visit in subject.doubtful_visits if visit.track not in selection.visits] if subject else []
    if as_json:
        click.echo(msgspec.json.encode(msgspec.structs.asdict(written) | {"doubtful_visits": doubtful}))
        return
    of = f" of {subject.person}" if subject and subject.person else ""
    contents = f"{counted(written.visits, 'visit')} and {counted(written.pictures, 'picture')}"
    click.echo(f"Wrote {contents}{of} to {printable(str(file))}. Look at the pictures before you hand it over.")
    if doubtful:
        click.echo("These visits may be theirs too, and were left out. Add those that are with --visit EVENT:")
        print_found(doubtful)


def _select(
    client: "Client", name: str | None, photo: Path | None, face: "Choice | None", chosen: tuple[str, ...]
) -> "tuple[Subject | None, Selection]":
    from facecase.privacy.subjects import Selection
    from facecase.visits.records import find_visit

    if (name and photo) or not (name or photo or chosen):
        raise click.UsageError("name one person, or give --photo or --visit")
    tracks = []
    for event in chosen:
        if not (visit := find_visit(client.base, event)):
            raise Refused(f"no stored visit has the id {printable(event, 100)}: it may have expired, or been forgotten")
        tracks.append(visit.record.track)
    subject = client.subject(photo, person=name, face=face) if name or photo else None
    for other in subject.doubtful_people if subject else ():
        who = f"{other.person} ({other.person_id})"
        click.echo(f"This may be the face of {who}, who is left out. If it is, repeat this with that id.", err=True)
    sure = subject.selection() if subject else Selection()
    selection = msgspec.structs.replace(sure, visits=tuple(dict.fromkeys([*sure.visits, *tracks])))
    if subject and selection == Selection():
        if subject.doubtful_visits:
            click.echo("These visits may show that face. Choose those that do with --visit EVENT:", err=True)
            print_found(subject.doubtful_visits, err=True)
        raise Refused("nothing that is kept surely shows that face")
    return subject, selection


def _preview(subject: "Subject | None", selection: "Selection") -> None:
    if subject and subject.person:
        visits = counted(subject.named_visits, "visit")
        click.echo(f"{subject.person}, with all their pictures and the {visits} under their name.", err=True)
    if subject and subject.visits:
        click.echo("These visits, which show the face without a name:", err=True)
        print_found(subject.visits, err=True)
    if added := len(selection.visits) - (len(subject.visits) if subject else 0):
        click.echo(f"{counted(added, 'visit')} that you chose.", err=True)
    if selection.cases:
        click.echo(f"{counted(len(selection.cases), 'picture')} of the face that reviews kept.", err=True)


def _summary(name: str | None, erased: "Forgotten") -> str:
    parts = [counted(erased.cases, "case"), counted(erased.visits, "named visit")] if name else []
    parts.append(counted(erased.other_visits, "other visit" if name else "visit"))
    parts += [counted(erased.vetoes, "reviewed picture")] if erased.vetoes else []
    return (f"Forgot {name} ({erased.person_id}). " if name else "") + f"Erased {', '.join(parts)}."


def _report(summary: str, erased: "Forgotten", as_json: bool) -> None:
    if as_json:
        click.echo(msgspec.json.encode(erased))
        return
    click.echo(summary)
    if erased.doubtful_visits:
        click.echo("These visits may be theirs, and stay. Erase those that are with `facecase forget --visit EVENT`:")
        print_found(erased.doubtful_visits)
    for case in erased.doubtful_cases:
        click.echo(f"A reviewed picture may show them, and stays. To erase it: facecase people remove-case {case}")
    for copy in erased.not_erased:
        click.echo(f"Not erased: {copy}.")
