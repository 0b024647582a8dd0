"""Checks an installation by using each part of it. One failure hides no other."""

import contextlib
import functools
import logging
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from facecase.cases.base import CaseBase, open_base
from facecase.cases.counts import counts
from facecase.errors import ConfigError, FacecaseError, Unavailable
from facecase.methods.examiner import Examiner
from facecase.networks import models
from facecase.settings import Settings
from facecase.settings.added import added_cameras
from facecase.store.connection import connect, server_info
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.detector import load_detector
from facecase.vision.photos import read_photo
from facecase_services.doctor.camera import check_camera
from facecase_services.doctor.finding import Finding
from facecase_services.doctor.mounting import judge_visits

log = logging.getLogger(__name__)


def check_all(settings: Settings, with_added: bool, seconds: int | None) -> Iterator[Finding]:
    examiner = None
    try:
        examiner = _working_examiner(settings)
        yield Finding("models", "ok", f"the {settings.method} method finds and describes a test face")
    except FacecaseError as error:
        yield Finding("models", "failed", str(error))
    if examiner and (shortfall := models.shortfall(settings)):
        yield Finding("models", "warning", shortfall)
    try:
        yield from _check_base(settings)
    except FacecaseError as error:
        yield Finding("redis", "failed", str(error))
    cameras = settings.cameras
    if with_added:
        try:
            cameras = added_cameras(settings) | cameras
        except ConfigError as error:
            yield Finding("cameras", "warning", str(error))
    if not cameras:
        yield Finding(
            "cameras", "warning", "there is none to check: name one, as in `facecase doctor rtsp://HOST/PATH`"
        )
        return
    log.info("watching: have someone walk past each camera now")
    detector = load_detector(settings) if examiner else None
    check = functools.partial(check_camera, examiner=examiner, detector=detector, seconds=seconds)
    with ThreadPoolExecutor(8) as threads:
        for findings in threads.map(check, cameras, cameras.values()):
            yield from findings
    if examiner:
        with contextlib.suppress(FacecaseError), open_base(settings) as base:  # a fault of Redis has been told above
            for name in cameras:
                yield from judge_visits(base, name, examiner.method.least_width)


def _working_examiner(settings: Settings) -> Examiner:
    examiner = Examiner(settings)
    if not (faces := examiner.faces(read_photo(portrait(NAMES[0])))):
        raise Unavailable("the detector finds no face in the test portrait: run `facecase models verify`")
    examiner.describe(faces[0].face)
    return examiner


def _check_base(settings: Settings) -> Iterator[Finding]:
    with connect(settings) as client:
        held, info = counts(CaseBase(client)), server_info(client)
        server = f"{'embedded' if client.embedded else client.url}, version {info.get('redis_version', 'unknown')}"
    if info.get("aof_last_write_status") == "err":
        yield Finding("redis", "failed", f"{server}, cannot write to its disk, which may be full")
    elif info.get("aof_enabled") == 0:
        yield Finding("redis", "warning", f"{server}, can lose cases: set appendonly yes and appendfsync always")
    else:
        yield Finding("redis", "ok", server)
    if held.people:
        yield Finding("people", "ok", f"{held.people:,} enrolled; cases: {held.cases:,}")
    else:
        yield Finding("people", "warning", "nobody is enrolled, so every face is unknown: run `facecase enroll`")
