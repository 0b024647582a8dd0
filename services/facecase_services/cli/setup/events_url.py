"""`facecase events-url`."""

import click

from facecase.settings import Settings
from facecase_services.cli.options import events_option, json_option, with_settings


@click.command("events-url")
@events_option
@json_option
@with_settings
def events_url_command(settings: Settings, as_json: bool) -> None:
    """Print the ZeroMQ endpoint that events are published on.

    By default it is a socket file in the data folder, which only you can open. A subscriber may connect to it before
    `facecase run` has started.
    """
    import msgspec

    from facecase.pipeline.sockets import events_url, is_local

    url = events_url(settings)
    is_local(url)  # refuses a malformed one
    click.echo(msgspec.json.encode({"url": url}) if as_json else url)
