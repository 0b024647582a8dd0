"""`facecase discover`."""

import click
import msgspec
from tabulate import tabulate

from facecase.settings import Settings
from facecase_services.cli.options import json_option, with_settings
from facecase_services.discovery import discover


@click.command("discover")
@click.option("--seconds", type=click.IntRange(1, 60), default=3, show_default=True, help="How long to listen.")
@json_option
@with_settings
def discover_command(settings: Settings, seconds: int, as_json: bool) -> None:
    """List the ONVIF cameras on the local network.

    Each address is a source for `facecase run`, once it has the camera's password: onvif://USER:PASSWORD@HOST.
    """
    cameras = discover(seconds)
    if as_json:
        click.echo(msgspec.json.Encoder().encode_lines(cameras), nl=False)
    elif cameras:
        click.echo(tabulate(map(msgspec.structs.astuple, cameras), ("url", "name", "model"), disable_numparse=True))
    if not cameras:
        advice = (
            "Switch ONVIF on in its settings. The search crosses no router, and a container needs the host's network"
        )
        click.echo(f"facecase: no camera answered. {advice}", err=True)
