"""Decisions and events as lines for a terminal."""

from datetime import datetime

from facecase.alerts.wording import alert_summary
from facecase.events import Alert, CameraEvent, Decision, Event, LeftEvent
from facecase.names import printable


def decision_line(decision: Decision) -> str:
    if decision.person is not None:
        who = f"{decision.person} ({decision.score:.2f})"
    else:
        who = f"{decision.status}: {decision.reason}" if decision.reason else decision.status
    if decision.live is False:
        who += "; looks like a photo or a screen"
    hidden = ", ".join(decision.occlusion.hidden)
    return printable(f"{who}; hidden: {hidden}" if hidden else who)


def event_line(event: Event) -> str:
    """Its local time, its camera, what happened, and the id that a review needs."""
    if isinstance(event, Alert):
        what = f"{'late ' if event.late else ''}alert {event.rule}: {alert_summary(event)}  [{event.id}]"
    elif isinstance(event, CameraEvent):
        what = "camera up" if event.up else f"camera down: {event.reason}"
    elif isinstance(event, LeftEvent):
        what = f"{event.person or event.status} left after {event.duration:.1f} s"
    else:
        what = f"{decision_line(event)}  [{event.id}]"
    try:
        time = f"{datetime.fromisoformat(event.time).astimezone():%Y-%m-%d %H:%M:%S}"
    except (ValueError, OverflowError):  # another client wrote it to the stream
        time = event.time
    return printable(f"{time}  {event.camera}  {what}")
