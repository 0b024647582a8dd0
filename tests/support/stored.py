"""Events and visits put straight into a case base."""

import time

import cv2
import numpy as np

from facecase.cases.base import NewCase
from facecase.events import CameraEvent, Candidate, IdentityEvent, Occlusion, new_id, timestamp
from facecase.methods import Description
from facecase.synthetic.portraits import portrait
from facecase.vision.face import TEMPLATE, Face
from facecase.visits.journal import BestLook, Journal


def jpeg(*names):
    return cv2.imencode(".jpg", np.hstack([portrait(name) for name in names]))[1].tobytes()


def noise_face(seed=0):
    return Face(np.random.default_rng(seed).integers(0, 256, (112, 112, 3), np.uint8), TEMPLATE, 80, 0.9)


def add_person(base, name):
    return base.add_case(NewCase(name, noise_face())).person


def identity(person=None, camera="door", at=None, track=None, near=None):
    near = person or near
    return IdentityEvent(
        id=new_id(),
        seq=1,
        time=timestamp(at or time.time()),
        media_time=0,
        camera=camera,
        track=track or new_id(),
        box=(1, 2, 3, 4),
        status="known" if person else "unknown",
        person=person and person.name,
        person_id=person and person.person_id,
        score=0.9 if person else 0.1,
        candidates=[Candidate(near.name, near.person_id, 0.9 if person else 0.1)] if near else [],
        method="cells",
        occlusion=Occlusion([[1, 1], [0, 0]], 0.5, ["mouth"]),
    )


def camera_event(up, camera="door"):
    return CameraEvent(id=new_id(), seq=1, time=timestamp(time.time()), camera=camera, up=up)


def store(base, settings, event, face=None):
    Journal(base, settings).append(event, face and BestLook(face, Description(b""), "none", None))
    return event
