"""`facecase review` and its subcommands."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
import msgspec

from facecase.errors import Refused, Unavailable
from facecase.settings import Settings
from facecase_services.cli.listing import ListingGroup, print_rows
from facecase_services.cli.options import json_option, method_option, with_settings

_event = click.argument("event")
_force = click.option("--force", is_flag=True, help="Apply it although the face is poor, or plainly someone else.")
_group = click.option("--group", is_flag=True, help="Settle the earlier visits of its queue group too.")
_seen = click.option("--seen", metavar="VERDICT|none", help="Refuse if the visit no longer has this verdict.")
_new = click.option("--new", is_flag=True, help="Make a new person even if someone has that name.")


@click.group("review", cls=ListingGroup)
def review_command() -> None:
    """Say who a visitor was, so that facecase learns.

    With no subcommand it runs `list`, and takes its options, such as --json and --data.
    EVENT is an event's id, from that list or from `facecase events`.
    """


@review_command.command("list")
@click.option("--limit", type=click.IntRange(1, 10**6), default=50, show_default=True, help="How many groups.")
@click.option("--crops", type=click.Path(file_okay=False, path_type=Path), help="Save each face here, as EVENT.jpg.")
@json_option
@with_settings
def list_queue(settings: Settings, limit: int, crops: Path | None, as_json: bool) -> None:
    """List the visits that wait, one line a face.

    Those are the unknown and unclear ones, and those that were only just named.
    """
    from facecase.cases.base import open_base
    from facecase.visits.queue import review_queue
    from facecase.visits.records import kept_look

    rows = []
    with open_base(settings) as base:
        for group in review_queue(base, limit=limit, visits_each=20):
            event = group.visits[0].event
            best = event.candidates[0] if event.candidates else None
            rows.append(
                {"event": event.id, "time": event.time, "camera": event.camera, "status": event.status}
                | {"visits": group.size, "nearest": best and best.person, "score": best and best.score}
                | {"reason": event.reason, "group": group.group_id, "events": [each.event.id for each in group.visits]}
            )
            if crops and event.id.isalnum() and (seen := kept_look(base, event.track)):
                _save(crops / f"{event.id}.jpg", seen.crop.jpeg)
    columns = ("event", "time", "camera", "status", "visits", "nearest", "score", "reason")
    print_rows(rows, columns, as_json, "No visit waits for a review.")


def _save(path: Path, jpeg: bytes) -> None:
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        path.write_bytes(jpeg)
    except OSError as error:
        raise Unavailable(f"cannot write {path}: {error.strerror}") from None


def _verdict_command(name: str, verdict: str, summary: str, *parameters: Callable[..., Any]) -> None:
    """Adds a subcommand whose parameters are the fields of a `Review`."""

    @click.option("--reviewer", help="Who is reviewing, for the audit log.  [default: your user name]")
    @method_option
    @json_option
    @with_settings
    def command(settings: Settings, as_json: bool, **fields: Any) -> None:
        _apply(settings, as_json, verdict=verdict, **fields)

    for parameter in reversed(parameters if verdict == "undo" else (*parameters, _seen)):
        command = parameter(command)
    review_command.command(name, help=summary)(command)


def _apply(settings: Settings, as_json: bool, **fields: Any) -> None:
    from facecase import Client, Review

    with Client.of(settings) as client:
        result = client.review(Review(**fields))
        person = client.base.person(result.person_id) if result.person_id else None
    if as_json:
        click.echo(msgspec.json.encode(msgspec.structs.asdict(result)))
    if result.status != "applied":
        raise Refused(f"the review was refused: {result.reason}")
    if not as_json:
        made = f" {person.name} is a new person." if person and result.new_person else ""
        click.echo(
            "Undone."
            if fields["verdict"] == "undo"
            else f"Applied.{made} To take it back: facecase review undo {result.review}"
        )


_anyone, _someone = click.argument("person", required=False), click.argument("person")
_verdict_command(
    "confirm",
    "confirm",
    "That face was PERSON, by default whom the event named.",
    _event,
    _anyone,
    _new,
    _force,
    _group,
)
_verdict_command(
    "correct", "confirm", "That face was PERSON, whatever the event said.", _event, _someone, _new, _force, _group
)
_verdict_command("not", "not", "That face was not PERSON, by default whom the event named.", _event, _anyone, _group)
_verdict_command("stranger", "stranger", "That face was nobody we know.", _event, _force, _group)
_verdict_command("discard", "discard", "Take a visit out of the queue, and learn nothing from it.", _event, _group)
_verdict_command("undo", "undo", "Take back a review, by the id that it was given.", click.argument("review"))
