"""`facecase people` and its subcommands."""

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

import click
import msgspec

from facecase.settings import Settings
from facecase_services.cli.listing import ListingGroup, print_rows
from facecase_services.cli.options import json_option, with_settings

if TYPE_CHECKING:
    from facecase.cases.base import CaseBase


def _opened(settings: Settings) -> AbstractContextManager["CaseBase"]:
    from facecase.cases.base import open_base

    return open_base(settings)


@click.group("people", cls=ListingGroup)
def people_command() -> None:
    """List, rename and merge people, and see their cases.

    With no subcommand it runs `list`, and takes its options, such as --json and --data. Wherever
    a NAME is asked for, the person's id or ref does too.
    """


@people_command.command("list")
@click.option("--search", default="", metavar="TEXT", help="Only people whose name, ref or groups hold these words.")
@click.option("--group", help="Only the members of this group.")
@json_option
@with_settings
def list_people(settings: Settings, search: str, group: str | None, as_json: bool) -> None:
    """List people by name."""
    with _opened(settings) as base:
        people = base.people(search, group=group)
        counts = base.case_counts(people)
    rows = (
        {
            "person": each.name,
            "person_id": each.person_id,
            "ref": each.ref,
            "groups": each.groups if as_json else ", ".join(each.groups) or None,
            "cases": count,
            "expires": each.expires,
            "consent": each.consent,
            "created": each.created,
            "roster": each.roster,
            "unlisted": each.unlisted and each.unlisted.since,
        }
        for each, count in zip(people, counts, strict=True)
    )
    nobody = "Nobody matches." if search or group else "Nobody is enrolled: add people with `facecase enroll PHOTOS`."
    print_rows(
        rows, ("person", "person_id", "ref", "groups", "cases", "expires", "unlisted", "consent"), as_json, nobody
    )


@people_command.command("add")
@click.argument("name")
@with_settings
def add_person(settings: Settings, name: str) -> None:
    """Add a namesake of someone, and print their id.

    Then enrol their photos with `facecase enroll PHOTOS --name ID`.
    """
    with _opened(settings) as base:
        click.echo(base.add_person(name).person_id)


@people_command.command("cases")
@click.argument("name", required=False)
@json_option
@with_settings
def list_cases(settings: Settings, name: str | None, as_json: bool) -> None:
    """List a person's cases.

    With no NAME, lists the faces that reviews marked as strangers or as not someone.
    """
    with _opened(settings) as base:
        cases = base.vetoes() if name is None else base.cases_about(base.find(name).person_id)
    print_rows(map(msgspec.structs.asdict, cases), ("case_id", "kind", "added", "by", "origin"), as_json, "No cases.")


@people_command.command("remove-case")
@click.argument("case_id")
@with_settings
def remove_case(settings: Settings, case_id: str) -> None:
    """Remove one case."""
    from facecase.cases import people

    with _opened(settings) as base:
        people.remove_case(base, case_id)
    click.echo("Removed the case.")


@people_command.command("rename")
@click.argument("name")
@click.argument("new_name")
@with_settings
def rename(settings: Settings, name: str, new_name: str) -> None:
    """Change a person's name."""
    from facecase.cases import people

    with _opened(settings) as base:
        person = people.rename(base, name, new_name)
        click.echo(f"Renamed {person.person_id} to {person.name}.")
        if len(base.named(person.name)) > 1:
            click.echo("Someone else has that name too. If they are one person, use `facecase people merge`.")


@people_command.command("ref")
@click.argument("name")
@click.argument("ref")
@with_settings
def set_ref(settings: Settings, name: str, ref: str) -> None:
    """Give a person your own id for them, such as a badge number. An empty REF removes it."""
    from facecase.cases import people

    with _opened(settings) as base:
        person = people.update(base, name, ref=ref)
    click.echo(f"{person.name} has " + (f"the ref {person.ref}." if person.ref else "no ref."))


@people_command.command("groups")
@click.argument("name")
@click.argument("groups", metavar="GROUP...", nargs=-1, required=True)
@with_settings
def set_groups(settings: Settings, name: str, groups: tuple[str, ...]) -> None:
    """Set all of a person's groups. An empty GROUP alone removes them."""
    from facecase.cases import people

    with _opened(settings) as base:
        person = people.update(base, name, groups=groups)
    click.echo(f"{person.name} is in {', '.join(person.groups) or 'no group'}.")


@people_command.command("merge")
@click.argument("name")
@click.argument("into")
@with_settings
def merge(settings: Settings, name: str, into: str) -> None:
    """Give NAME's cases and visits to INTO, who is the same person."""
    from facecase.visits.merging import merge_people

    with _opened(settings) as base:
        person = merge_people(base, name, into)
    click.echo(f"Merged into {person.name} ({person.person_id}).")
    if person.expires:
        click.echo(f"{person.name} will be forgotten at {person.expires}.")


@people_command.command("consent")
@click.argument("name")
@click.argument("note")
@with_settings
def consent(settings: Settings, name: str, note: str) -> None:
    """Note what a person agreed to. An empty NOTE removes it."""
    from facecase.cases import people

    with _opened(settings) as base:
        person = people.set_consent(base, name, note)
    click.echo(f"{'Kept' if person.consent else 'Removed'} the consent note of {person.name}.")


@people_command.command("expire")
@click.argument("name")
@click.argument("date")
@with_settings
def expire(settings: Settings, name: str, date: str) -> None:
    """Have a person forgotten after DATE: YYYY-MM-DD or never."""
    from facecase.cases import people

    with _opened(settings) as base:
        person = people.set_expiry(base, name, None if date.lower() == "never" else date)
    click.echo(
        f"{person.name} " + (f"will be forgotten at {person.expires}." if person.expires else "does not expire.")
    )
