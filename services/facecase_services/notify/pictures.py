"""The pictures that go out with an event."""

import io

from facecase.events import CameraEvent, TrackEvent
from facecase.store.store import Store
from facecase.visits.records import kept_look


def face_picture(base: Store, event: TrackEvent | CameraEvent) -> bytes | None:
    """The visit's best face as a JPEG, while it is kept."""
    look = kept_look(base, event.track) if isinstance(event, TrackEvent) else None
    return look.crop.jpeg if look else None


def scene_picture(base: Store, event: TrackEvent | CameraEvent) -> bytes | None:
    """The visit's whole frame as a JPEG, or its face where it has none."""
    return face_picture(base, event)


def blank_picture() -> bytes:
    """A grey JPEG, for a test message and for where a scene must be taken back."""
    from PIL import Image

    Image.new("L", (320, 180), 128).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()
