"""Which events a webhook or a broker gets, and what each holds."""

import msgspec

from facecase.events import Alert, Event, kind
from facecase.settings.notify import Receiver
from facecase_services.notify.pictures import Pictures


def is_within_limits(receiver: Receiver, event: Event) -> bool:
    """Whether the receiver's `cameras` and `rules` let the event pass."""
    if receiver.cameras and event.camera not in receiver.cameras:
        return False
    return not (receiver.rules and isinstance(event, Alert)) or event.rule in receiver.rules


def is_asked_for(receiver: Receiver, event: Event) -> bool:
    return kind(event) in receiver.wanted_types() and is_within_limits(receiver, event)


def payload(pictures: Pictures, receiver: Receiver, event: Event, **extra: object) -> bytes:
    """The event as JSON. Pictures are in base64."""
    fields = msgspec.to_builtins(event) | extra
    if not receiver.candidates:
        fields.pop("candidates", None)
    if receiver.pictures and (face := pictures.face(event)):
        fields["picture"] = face
    if receiver.pictures and isinstance(event, Alert) and (scene := pictures.scene(event)):
        fields["scene"] = scene
    return msgspec.json.encode(fields)
