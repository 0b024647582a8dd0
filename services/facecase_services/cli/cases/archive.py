"""`facecase export` and `facecase import`."""

from pathlib import Path

import click

from facecase.settings import Settings
from facecase_services.cli.options import with_settings


@click.command("export")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--person", metavar="NAME", help="Only this person, by name or id.")
@with_settings
def export_command(settings: Settings, file: Path, person: str | None) -> None:
    """Write the case base, or one person, to a ZIP archive.

    It holds names and pictures of faces, unencrypted. Events are not part of it.
    """
    from facecase.archive.transfer import export_archive
    from facecase.cases.base import open_base

    with open_base(settings) as base:
        counts = export_archive(base, file, None if person is None else base.find(person).person_id)
    click.echo(f"Exported {counts} to {click.format_filename(file)}.")


@click.command("import")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--forgotten", is_flag=True, help="Also bring back people who were forgotten in this case base.")
@with_settings
def import_command(settings: Settings, file: Path, forgotten: bool) -> None:
    """Add an archive's people and cases to the case base.

    Nothing that is there already changes, so importing twice does no harm.
    """
    from facecase.archive.transfer import import_archive
    from facecase.cases.base import open_base

    with open_base(settings) as base:
        counts = import_archive(base, file, forgotten=forgotten)
    for line in counts.refused[:100]:
        click.echo(f"facecase: {line}", err=True)
    click.echo(f"Imported {counts}" + (f"; {len(counts.refused)} refused." if counts.refused else "."))
    if counts.refused:
        click.get_current_context().exit(1)
