"""`facecase alerts` and `facecase rules`."""

import click
import msgspec

from facecase.errors import Unavailable
from facecase.names import printable
from facecase.settings import Settings
from facecase_services.cli.options import json_option, with_settings
from facecase_services.lines import event_line


@click.command("alerts", short_help="List the alerts that rules have raised, or acknowledge one.")
@click.option("--open", "open_only", is_flag=True, help="Only those that nobody has acknowledged.")
@click.option("--limit", type=click.IntRange(1, 100_000), default=50, show_default=True, help="How many at most.")
@click.option("--acknowledge", "alert_id", metavar="ID", help="Note that you have seen this alert.")
@json_option
@with_settings
def alerts_command(settings: Settings, open_only: bool, limit: int, alert_id: str | None, as_json: bool) -> None:
    """List the alerts of all hosts, newest first, or acknowledge one.

    \b
    facecase alerts --open
    facecase alerts --acknowledge ID
    """
    from facecase.alerts.records import acknowledge, alerts
    from facecase.cases.base import open_base

    with open_base(settings) as base:
        found = [acknowledge(base, alert_id)] if alert_id else alerts(base, open_only=open_only, limit=limit)
    for each in found:
        if as_json:
            click.echo(msgspec.json.encode(msgspec.to_builtins(each.alert) | {"acknowledged": each.acknowledged}))
        else:
            note = f"  acknowledged by {printable(each.acknowledged.by)}" if each.acknowledged else ""
            click.echo(event_line(each.alert) + note)
    if not found and not as_json:
        click.echo("no alerts", err=True)


@click.command("rules", short_help="List the rules, or send a test message.")
@click.option("--test", "name", metavar="NAME", help="Send a test message to each address of this rule.")
@json_option
@with_settings
def rules_command(settings: Settings, name: str | None, as_json: bool) -> None:
    """List the rules of the config file and of the page, or send a test message.

    \b
    facecase rules --config site.toml
    facecase rules --config site.toml --test barred
    """
    from facecase.alerts.rulebook import find_rule, rules_in_force
    from facecase.cases.base import open_base
    from facecase_services.notify.messages import send_test
    from facecase_services.notify.rule_views import rule_line, rule_view

    with open_base(settings) as base:
        if name is None:
            views = [rule_view(base, settings, rule) for rule in rules_in_force(base, settings)]
            for view in views:
                click.echo(msgspec.json.encode(view) if as_json else rule_line(view))
            if not views and not as_json:
                click.echo("no rules: add [[rules]] to the config file, or make one on the page", err=True)
            return
        trials = send_test(find_rule(base, settings, name))
    for trial in trials:
        line = ": ".join(filter(None, (trial.address, "sent" if trial.sent else "not sent", trial.problem)))
        click.echo(msgspec.json.encode(trial) if as_json else line)
    if not all(trial.sent for trial in trials):
        raise Unavailable("a test message was not sent: check the address, and that this machine can reach it")
