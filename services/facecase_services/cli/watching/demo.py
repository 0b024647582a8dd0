"""`facecase demo`."""

import click

from facecase.settings import Settings
from facecase_services.cli.options import events_option, http_option, json_option, method_option, with_settings


@click.command("demo")
@method_option
@json_option
@events_option
@http_option
@click.option("--loop", is_flag=True, help="Repeat until Ctrl-C, which leaves time to try the page.")
@with_settings
def demo_command(settings: Settings, as_json: bool, loop: bool) -> None:
    """See it work, with no camera.

    Serves a generated RTSP stream on loopback, runs the whole pipeline on it, prints the events and ends. It has a
    case base of its own, and leaves yours alone.
    """
    from facecase_services.demo import demo

    demo(settings, as_json, loop)
