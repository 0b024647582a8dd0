"""Says who is in front of a camera, from one photo a person, even behind a mask."""

import importlib
from typing import TYPE_CHECKING

from facecase.enrolling.enrolled import Enrolled
from facecase.enrolling.roster.report import RosterOptions, RosterReport
from facecase.errors import ConfigError, Doubtful, FacecaseError, Refused, Unavailable
from facecase.events import (
    CameraAlert,
    CameraEvent,
    Candidate,
    Event,
    Identification,
    IdentityEvent,
    LeftEvent,
    Occlusion,
    VisitAlert,
)

if TYPE_CHECKING:
    from facecase.cases.records import Person
    from facecase.client import Client
    from facecase.reviews.records import Result, Review

__all__ = [
    "CameraAlert",
    "CameraEvent",
    "Candidate",
    "Client",
    "ConfigError",
    "Doubtful",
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
    "RosterOptions",
    "RosterReport",
    "Unavailable",
    "VisitAlert",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """These load NumPy, OpenCV and redis-py, which a command that only prints its help has no time for."""
        modules = {"Client": "client"}
        modules |= {"Person": "cases.records", "Review": "reviews.records", "Result": "reviews.records"}
        if name not in modules:
            raise AttributeError(f"module 'facecase' has no attribute {name!r}")
        return getattr(importlib.import_module(f"facecase.{modules[name]}"), name)
