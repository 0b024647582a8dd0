"""The real pipeline, on a generated RTSP stream and a case base that is thrown away."""

import logging
import os
import tempfile
import threading
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from facecase.cases.base import open_base
from facecase.enrolling.enrolment import enroll
from facecase.errors import Unavailable
from facecase.methods.examiner import Examiner
from facecase.networks import models
from facecase.settings import Settings
from facecase.settings.links import Links
from facecase.settings.pipeline import Camera
from facecase.synthetic import filming
from facecase.synthetic.covers import cover
from facecase.synthetic.portraits import portrait
from facecase.vision.photos import read_photo
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording, RtspServer
from facecase_services.process import stop_on_signals
from facecase_services.supervisor.pipeline import run_pipeline
from facecase_services.web import address, tokens

log = logging.getLogger(__name__)

KNOWN, STRANGER = "Eileen Collins", "Grace Hopper"
_CAST = ((KNOWN, False), (KNOWN, True), (STRANGER, False))
_MASK_SEED = 49
"""dlib finds a face behind few masks. This is one of them."""
_RATE = 15


def demo(given: Settings, as_json: bool, forever: bool) -> None:
    """Takes only the method, the models and the addresses from the user's settings, and touches none of their data."""
    stopping = threading.Event()
    stop_on_signals(stopping)
    with tempfile.TemporaryDirectory(prefix="facecase-demo-") as folder:
        links = Links(key=given.links.key, allowed=given.links.allowed, open_events=given.links.open_events)
        settings = Settings(data=folder, events=given.events, http=given.http, web=given.web, links=links)
        settings = _with_method(settings, given)
        with open_base(settings) as base:
            examiner = Examiner(settings)
            list(enroll(base, examiner, [(KNOWN, portrait(KNOWN))]))
            log.info("enrolled %s from one photo. She comes bare, then masked, and then comes a stranger", KNOWN)
            recording = Recording.of(_film(Path(folder) / "demo.mkv", examiner))
            with RtspServer(recording, laps=10**9 if forever else 1, played=stopping) as server:
                # Its visitors are photos, and the photo check would say so.
                settings = replace(settings, cameras={"demo": Camera(server.url, photo_check=False)})
                run_pipeline(settings, as_json, stopping, _page_line)


def _with_method(settings: Settings, given: Settings) -> Settings:
    if given.method != "cells":
        return replace(settings, method=given.method, models=given.models)
    try:
        paths = [models.require(model, given) for model in models.NEEDED]
    except Unavailable as error:
        log.warning("%s. So the demo uses --method lbp", str(error).rpartition(": ")[0])
        return replace(settings, method="lbp", detector="dlib")
    paths += filter(None, (models.at_hand(model, given) for model in models.OPTIONAL))
    for path in paths:  # the user's own data folder is one of the places where they may be
        models.add(path, replace(settings, models=settings.data))
    return replace(settings, models=settings.data)


def _film(path: Path, examiner: Examiner) -> Path:
    appearances = []
    for turn, (name, masked) in enumerate(_CAST):
        image = portrait(name)
        if masked:
            landmarks = examiner.faces(read_photo(image))[0].detection.landmarks
            image = cover(image, landmarks, "mask", np.random.default_rng(_MASK_SEED))[0]
        appearances.append(filming.Appearance(image, 1 + 4 * turn, 3.2 + 4 * turn, (240 + 160 * (turn % 2), 200)))
    return write_clip(path, filming.frames(filming.backdrop(640, 360), appearances, 13, _RATE), _RATE)


def _page_line(settings: Settings) -> str:
    """A generated token dies with the demo, so it may stand in a log."""
    if os.environ.get("FACECASE_TOKEN"):
        return address.announce(settings)
    return f"open the page at {address.sign_in_link(settings, tokens.Tokens(settings).owner)}"
