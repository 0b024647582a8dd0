"""`facecase token`."""

import click

from facecase.errors import Unavailable
from facecase.settings import Settings
from facecase_services.cli.options import json_option, with_settings


@click.command("token")
@click.option("--add", metavar="NAME", help="Make a token for someone else. The audit log records its name.")
@click.option("--read-only", is_flag=True, help="With --add: the token may look, but change and export nothing.")
@click.option("--revoke", metavar="NAME", help="End a token at once. Revoking `owner` replaces the owner's.")
@click.option("--list", "list_all", is_flag=True, help="List the tokens' names.")
@click.option("--link", is_flag=True, help="Print a link that signs in, in place of the bare token.")
@click.option("--http", metavar="HOST:PORT", help="With --link: where the page is served.")
@json_option
@with_settings
def token_command(
    settings: Settings, add: str | None, read_only: bool, revoke: str | None, list_all: bool, link: bool, as_json: bool
) -> None:
    """Print the token for the page and the API, or manage further ones."""
    import msgspec
    from tabulate import tabulate

    from facecase_services.web.address import listen_address, sign_in_link
    from facecase_services.web.tokens import OWNER, Holder, Tokens

    if (add is not None) + (revoke is not None) + list_all > 1:
        raise click.UsageError("give only one of --add, --revoke and --list")
    if read_only and add is None:
        raise click.UsageError("--read-only goes with --add NAME")
    if link:
        listen_address(settings)  # a new token is shown once, so fail before making it
    tokens = Tokens(settings)
    if revoke is not None:
        tokens.revoke(revoke)
        try:
            _log(settings, "revoke-token", revoke)
        except Unavailable as error:  # a token that has leaked must end even now
            click.echo(f"facecase: the audit log has no entry for this: {error}", err=True)
        click.echo(f"revoked the token of {revoke}", err=True)
    elif list_all and as_json:
        click.echo(msgspec.json.Encoder().encode_lines(tokens.holders()), nl=False)
    elif list_all:
        rows = [(holder.name, "read" if holder.read_only else "read and change") for holder in tokens.holders()]
        click.echo(tabulate(rows, ("name", "may"), disable_numparse=True))
    else:
        holder = OWNER if add is None else Holder(add, read_only)
        token = tokens.owner if add is None else tokens.add(holder)
        if add is not None:
            try:
                _log(settings, "add-token", f"{add} (read-only)" if read_only else add)
            except Unavailable:
                tokens.revoke(add)
                raise
        line = msgspec.structs.asdict(holder) | {"token": token}
        if link:
            line["link"] = sign_in_link(settings, token)
        click.echo(msgspec.json.encode(line) if as_json else line.get("link", token))


def _log(settings: Settings, action: str, subject: str) -> None:
    from facecase.cases.base import open_base
    from facecase.cases.changes import log_change

    with open_base(settings) as base:
        log_change(base, action, subject)
