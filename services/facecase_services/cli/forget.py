"""`facecase forget`."""

import click

from facecase.settings import Settings
from facecase_services.cli.options import with_settings


@click.command("forget")
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, help="Do not ask first.")
@with_settings
def forget_command(settings: Settings, name: str, yes: bool) -> None:
    """Erase a person, by name or id, with their pictures and events.

    This cannot be undone. Copies that are out of reach, such as exports and replicas, are listed.
    """
    from facecase.cases.base import open_base
    from facecase.cases.removal import erasures_pending
    from facecase.privacy.forgetting import forget
    from facecase.privacy.scrubbing import finish_erasures

    with open_base(settings) as base:
        if not base.lookup(name) and erasures_pending(base):
            _report("Finished an erasure that had been cut short. Nobody has that name now.", finish_erasures(base))
            return
        person = base.find(name)
        if not yes:
            click.confirm(f"Erase {person.name}, with all their pictures and events, for good?", abort=True, err=True)
        _report(f"Forgot {person.name} ({person.person_id}).", forget(base, settings, person.person_id))
        for namesake in base.named(person.name):
            click.echo(f"Another person of that name stays: {namesake.person_id}.")


def _report(done: str, copies: list[str]) -> None:
    click.echo(done)
    for copy in copies:
        click.echo(f"Not erased: {copy}.")
