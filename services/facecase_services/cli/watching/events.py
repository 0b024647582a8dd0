"""`facecase events`."""

import contextlib
import signal

import click

from facecase import events
from facecase.settings import Settings
from facecase_services.cli.options import events_option, json_option, with_settings
from facecase_services.lines import event_line


@click.command("events", short_help="Follow live events, or replay stored ones.")
@click.option(
    "--since", metavar="WHEN|ID|0", help="Replay from a time (yesterday, 2h), after an event, or all that is kept."
)
@click.option("--follow", is_flag=True, help="After the replay, go on with live events.")
@click.option("--alerts", is_flag=True, help="Add the alerts that rules raise.")
@events_option
@json_option
@with_settings
def events_command(settings: Settings, since: str | None, follow: bool, alerts: bool, as_json: bool) -> None:
    """Follow live events until Ctrl-C, or replay stored ones.

    \b
    facecase events
    facecase events --since 2h
    facecase events --since 0 --json > history.jsonl
    """
    from facecase.pipeline.subscription import Subscription
    from facecase.store.connection import connect
    from facecase.store.store import Store

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with contextlib.suppress(KeyboardInterrupt), connect(settings) as client:
        subscription = Subscription(Store(client), settings, since, alerts)
        for event in filter(None, subscription.follow() if follow or since is None else subscription.stored()):
            click.echo(events.encode(event) if as_json else event_line(event))
