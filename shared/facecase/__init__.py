"""Says who is in front of a camera, from one photo a person, even behind a mask."""

from facecase.errors import ConfigError, FacecaseError, Refused, Unavailable
from facecase.events import CameraEvent, Candidate, Event, IdentityEvent, LeftEvent, Occlusion

__all__ = [
    "CameraEvent",
    "Candidate",
    "ConfigError",
    "Event",
    "FacecaseError",
    "IdentityEvent",
    "LeftEvent",
    "Occlusion",
    "Refused",
    "Unavailable",
]
