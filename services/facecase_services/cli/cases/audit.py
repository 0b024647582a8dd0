"""`facecase audit`."""

import click
import msgspec
from tabulate import tabulate

from facecase.settings import Settings
from facecase_services.cli.options import json_option, with_settings


@click.command("audit")
@click.option("--limit", type=click.IntRange(1, 10**9), default=50, show_default=True, help="How many changes.")
@json_option
@with_settings
def audit_command(settings: Settings, limit: int, as_json: bool) -> None:
    """Show who changed what (people and cases by id, cameras, tokens), the latest last."""
    from facecase.cases.base import open_base
    from facecase.cases.changes import audit

    with open_base(settings) as base:
        changes = [change for _, change in reversed(audit(base, limit=limit))]
    if as_json:
        for change in changes:
            click.echo(msgspec.json.encode(change))
    else:
        rows = [
            (each.time, each.by, _what(each.action, each.subject), _few(each.people), _few(each.cases), each.review)
            for each in changes
        ]
        click.echo(tabulate(rows, ["time", "by", "action", "people", "cases", "review"], disable_numparse=True))


def _what(action: str, subject: str | None) -> str:
    return f"{action} {subject}" if subject else action


def _few(ids: tuple[str, ...]) -> str:
    return "".join(ids) if len(ids) < 2 else f"{len(ids)} (see --json)"
