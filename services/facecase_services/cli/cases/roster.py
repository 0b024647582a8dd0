"""`facecase roster`."""

import functools
import sys
from pathlib import Path
from typing import Any

import click
import msgspec

from facecase.enrolling.roster.report import DEFAULT_LIST, GRACE_DAYS, RosterChange, RosterOptions, RosterReport
from facecase.errors import Doubtful, Refused
from facecase.names import printable
from facecase.settings import Settings
from facecase_services.cli.options import json_option, method_option, with_settings


def _column(text: str) -> tuple[str, str]:
    column, _, header = text.partition("=")
    if not header:
        raise ValueError('write COLUMN=HEADER, such as ref="Employee no."')
    return column.strip().lower(), header


@click.command("roster", short_help="Make the people agree with a CSV or Excel file.")
@click.argument("file", type=Path)
@click.option("--dry-run", is_flag=True, help="Show the changes, and make none.")
@click.option(
    "--column",
    "columns",
    type=_column,
    multiple=True,
    metavar="COLUMN=HEADER",
    help='What the file calls a column: ref=Badge, or "name=First+Last". Repeat it for each.',
)
@click.option("--list", "list_name", default=DEFAULT_LIST, metavar="NAME", help="Keeps several rosters' people apart.")
@click.option(
    "--grace-days",
    type=float,
    default=GRACE_DAYS,
    show_default=True,
    help="How long a dropped person is kept before they are forgotten.",
)
@click.option("--yes", "drop_many", is_flag=True, help="Drop many people without asking.")
@click.option("--force", is_flag=True, help="Keep a face or a name even if it seems to be someone else's.")
@click.option("--adopt", is_flag=True, help="Take over enrolled people who have a row's ref or name.")
@click.option("--face", type=click.Choice(["largest", "central"]), help="Which of several faces is meant.")
@click.option("--sheet", metavar="NAME", help="The workbook's tab, where several hold a roster.")
@click.option("--encoding", metavar="NAME", help="The CSV file's, if not UTF-8, UTF-16 or Windows-1252.")
@method_option
@json_option
@with_settings
def roster_command(settings: Settings, file: Path, as_json: bool, **given: Any) -> None:
    """Add, rename, regroup and drop people so that they agree with a CSV or Excel file.

    Its columns are ref, name, groups and photo, and perhaps expires and consent. A photo's path starts at the
    file's folder. Someone who is no longer listed stops being named at once, and is forgotten later.

    \b
    facecase roster staff.xlsx --dry-run
    facecase roster export.csv --column ref="Employee no." --column groups=Department
    """
    from tqdm import tqdm

    from facecase import Client

    options = RosterOptions(columns=dict(given.pop("columns")), **given)
    progress = functools.partial(tqdm, unit=" photos", disable=None, leave=False)
    with Client.of(settings) as client:
        try:
            report = client.roster(file, options, progress=progress)
        except Doubtful as doubt:
            if not sys.stdin.isatty() or not click.confirm(f"{str(doubt).capitalize()}. Go on?", err=True):
                raise Refused(f"{doubt}, so nothing was changed: --dry-run lists them, and --yes allows it") from None
            report = client.roster(file, msgspec.structs.replace(options, drop_many=True), progress=progress)
    for change in report.changes:
        if change.action == "refuse":
            click.echo(printable(f"facecase: {file}: {_line(change)}", 5000), err=True)
        if as_json:
            click.echo(msgspec.json.encode(change))
        elif change.action != "refuse":
            click.echo(f"{change.action:<6} {_line(change)}")
    if not as_json:
        click.echo(_summary(report, options))
    if report.count("refuse"):
        click.get_current_context().exit(Refused.exit_code)


def _line(change: RosterChange) -> str:
    who = f"{change.ref} {change.person}".strip()
    if change.action == "refuse" and change.row:
        who = f"row {change.row} ({who})" if who else f"row {change.row}"
    details = [*change.details, *["--force takes it anyway"] * change.forcible]
    return f"{who}: {'; '.join(details)}" if details else who


def _summary(report: RosterReport, options: RosterOptions) -> str:
    add, update, drop, refuse = map(report.count, ("add", "update", "drop", "refuse"))
    rest = f"{report.unchanged} unchanged" + f", {refuse} refused" * bool(refuse)
    if not options.dry_run:
        return f"Added {add}, updated {update}, dropped {drop}; {rest}."
    asks = " Dropping so many needs --yes, or your answer." * (report.drops_many and not options.drop_many)
    return f"Would add {add}, update {update}, drop {drop}; {rest}. Nothing was changed.{asks}"
