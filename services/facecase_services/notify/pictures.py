"""The pictures that go out with an event."""

import io

from facecase.events import CameraEvent, TrackEvent
from facecase.settings import Settings
from facecase.store.store import Store
from facecase.visits.records import kept_look
from facecase.visits.scenes import SceneFolder


class Pictures:
    """Each is a JPEG, or None once it is no longer kept."""

    def __init__(self, base: Store, settings: Settings) -> None:
        self._base, self._scenes = base, SceneFolder(settings)

    def face(self, event: TrackEvent | CameraEvent) -> bytes | None:
        look = kept_look(self._base, event.track) if isinstance(event, TrackEvent) else None
        return look.crop.jpeg if look else None

    def scene(self, event: TrackEvent | CameraEvent) -> bytes | None:
        """The visit's whole frame, or its face where this host has no frame."""
        return (
            (self._scenes.scene(self._base, event.track) or self.face(event)) if isinstance(event, TrackEvent) else None
        )


def blank_picture() -> bytes:
    """A grey JPEG, for a test message and for where a scene must be taken back."""
    from PIL import Image

    Image.new("L", (320, 180), 128).save(jpeg := io.BytesIO(), "JPEG")
    return jpeg.getvalue()
