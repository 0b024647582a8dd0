"""`facecase search` and `facecase visits`."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

import click
import msgspec

from facecase.events import Status
from facecase.names import printable
from facecase.settings import Settings
from facecase_services.cli.batch import face_option
from facecase_services.cli.options import json_option, method_option, with_settings

if TYPE_CHECKING:
    from facecase.vision.finding import Choice
    from facecase.visits.lines import VisitLine
    from facecase.visits.reports import PersonDay

_FOUND = {"time": 19, "score": 6, "camera": 12, "status": 7, "person": 20, "event": 0}
_VISITS = {"time": 19, "camera": 12, "status": 7, "person": 24, "duration": 8, "event": 0}
_DAYS = {"day": 10, "person": 24, "first": 19, "last": 19, "visits": 0}
"""Each table's columns and their widths. These are fixed, so that a long report can be printed as it is read."""


@click.command("search", short_help="Find the kept visits that show a face.")
@click.argument("photo", type=click.Path(path_type=Path), required=False)
@click.option("--visit", "event", metavar="EVENT", help="Search for the face of this visit, in place of a photo.")
@click.option("--person", metavar="NAME", help="Search for an enrolled person's face, in place of a photo.")
@face_option
@method_option
@json_option
@with_settings
def search_command(
    settings: Settings, photo: Path | None, event: str | None, person: str | None, face: "Choice | None", as_json: bool
) -> None:
    """Find the kept visits that show a face, best first. Nobody is enrolled, and the audit log notes the search.

    \b
    facecase search visitor.jpg
    facecase search --visit EVENT
    """
    from facecase.client import Client
    from facecase.visits.reports import local_time

    with Client.of(settings) as client:
        found = client.search(photo, event=event, person=person, face=face)
    if as_json:
        for visit in found.visits:
            click.echo(msgspec.json.encode(visit))
    elif found.visits:
        print_found(found.visits)
        first = local_time(min(visit.time for visit in found.visits))
        click.echo(f"Seen {counted(len(found.visits), 'time')} since {first}.")
    else:
        click.echo("No kept visit shows that face.")
    reach = f", stored since {local_time(found.since)}" if found.since else ""
    click.echo(
        f"Searched {counted(found.searched, 'visit')}{reach}. Faces are kept for {found.hours:g} hours.", err=as_json
    )


@click.command("visits", short_help="List visits, or export them as CSV.")
@click.option("--since", metavar="WHEN", help="Such as 2027-01-04, '2027-01-04 08:30', yesterday, monday or 2h.")
@click.option("--until", metavar="WHEN", help="The same. A day counts to its end.")
@click.option("--person", metavar="NAME", help="Only this person's, by name, ref or id.")
@click.option("--group", help="Only those of people in this group.")
@click.option("--camera", help="Only those at this camera.")
@click.option("--zone", help="Only those that entered this zone.")
@click.option("--status", type=click.Choice(get_args(Status)), help="Only those with this status.")
@click.option("--daily", is_flag=True, help="One line for each person and day, with the first and last sighting.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, in local time.")
@json_option
@with_settings
def visits_command(settings: Settings, daily: bool, as_csv: bool, as_json: bool, **wanted: Any) -> None:
    """List visits, oldest first, as they stand after reviews.

    \b
    facecase visits --since yesterday --camera door
    facecase visits --since 2027-01-01 --until 2027-01-31 --daily --csv > january.csv
    """
    from facecase.cases.base import open_base
    from facecase.visits import reports

    if as_csv and as_json:
        raise click.UsageError("choose --csv or --json")
    with open_base(settings) as base:
        lines = reports.visit_lines(base, reports.typed_filter(base, **wanted))
        rows: Iterable[VisitLine | PersonDay] = reports.person_days(lines) if daily else lines
        if as_csv:
            for piece in reports.as_csv(rows, reports.DAY_COLUMNS if daily else reports.VISIT_COLUMNS):
                sys.stdout.buffer.write(piece.encode())
        elif as_json:
            for row in rows:
                click.echo(msgspec.json.encode(row))
        elif not _print_table(rows, _DAYS if daily else _VISITS):
            click.echo("No stored visit fits.")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_found(visits: "Iterable[VisitLine]", *, err: bool = False) -> None:
    _print_table(visits, _FOUND, err=err)


def _print_table(rows: "Iterable[VisitLine | PersonDay]", widths: dict[str, int], *, err: bool = False) -> bool:
    from facecase.visits.reports import cells

    def print_line(texts: Iterable[str]) -> None:
        padded = (printable(text).ljust(width) for text, width in zip(texts, widths.values(), strict=True))
        click.echo("  ".join(padded), err=err)

    any_row = False
    for row in rows:
        if not any_row:
            print_line(widths)
        print_line(cells(row, widths))
        any_row = True
    return any_row
