"""What the commands that list things share."""

from collections.abc import Iterable, Sequence
from typing import Any

import click
import msgspec
from tabulate import tabulate


class ListingGroup(click.Group):
    """A group whose `list` runs when no subcommand is named, and whose options may come before the subcommand."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        takes_value = {
            name for each in self.commands["list"].params for name in each.opts if not getattr(each, "is_flag", 0)
        }
        place = 0
        while place < len(args) and args[place].startswith("-"):
            place += 2 if args[place] in takes_value else 1
        if place < len(args):
            args = [args[place], *args[:place], *args[place + 1 :]]
        elif not set(args) & set(ctx.help_option_names):
            args = ["list", *args]
        return super().parse_args(ctx, args)


def print_rows(rows: Iterable[dict[str, Any]], columns: Sequence[str], as_json: bool, nothing: str) -> None:
    """JSON Lines, or a table of those `columns` that hold anything."""
    rows = list(rows)
    if as_json:
        for row in rows:
            click.echo(msgspec.json.encode(row))
    elif rows:
        shown = [column for column in columns if any(row[column] is not None for row in rows)]
        click.echo(tabulate([[row[column] for column in shown] for row in rows], shown, disable_numparse=True))
    else:
        click.echo(nothing)
