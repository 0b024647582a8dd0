"""Says who is in front of a camera, from one photo a person, even behind a mask."""

import importlib
from typing import TYPE_CHECKING

from facecase.enrolled import Enrolled
from facecase.errors import ConfigError, FacecaseError, Refused, Unavailable
from facecase.events import CameraEvent, Candidate, Event, IdentityEvent, LeftEvent, Occlusion

if TYPE_CHECKING:
    from facecase.base.records import Person
    from facecase.base.reviews import Result, Review
    from facecase.client import Client
    from facecase.identification import Identification

__all__ = [
    "CameraEvent",
    "Candidate",
    "Client",
    "ConfigError",
    "Enrolled",
    "Event",
    "FacecaseError",
    "Identification",
    "IdentityEvent",
    "LeftEvent",
    "Occlusion",
    "Person",
    "Refused",
    "Result",
    "Review",
    "Unavailable",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """These load NumPy, OpenCV and redis-py, which a command that only prints its help has no time for."""
        modules = {"Client": "client", "Identification": "identification"}
        modules |= {"Person": "base.records", "Review": "base.reviews", "Result": "base.reviews"}
        if name not in modules:
            raise AttributeError(f"module 'facecase' has no attribute {name!r}")
        return getattr(importlib.import_module(f"facecase.{modules[name]}"), name)
