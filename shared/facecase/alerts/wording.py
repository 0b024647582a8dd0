"""Alerts in words, for messages, the page and the terminal."""

from datetime import datetime, tzinfo

from facecase.alerts.conditions import is_faceless
from facecase.events import Alert, CameraAlert
from facecase.names import printable


def alert_summary(alert: Alert) -> str:
    """Who or what, and where: "Ada Lovelace at door"."""
    if isinstance(alert, CameraAlert):
        return printable(f"Camera {alert.camera} is down ({alert.reason or 'no video'})")
    if alert.person:
        who = alert.person
    elif alert.status == "unknown":
        who = "An unknown person"
    else:
        who = "Someone who showed no face" if is_faceless(alert) else "Someone whose face was unclear"
    photo = " (looks like a photo or a screen)" if alert.live is False else ""
    return printable(f"{who} at {alert.camera}{photo}")


def alert_message(alert: Alert, zone: tzinfo | None) -> str:
    """The summary with its time in `zone`, or in this machine's. A late alert says so first."""
    when = datetime.fromisoformat(alert.time).astimezone(zone)
    return f"{'Late: ' if alert.late else ''}{alert_summary(alert)}, {when:%a %d %b %H:%M:%S %Z}"
