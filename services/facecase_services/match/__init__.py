"""The match process: described faces in, events out. It also applies reviews and expires what is old."""

import logging
import time

from facecase import methods
from facecase.base.cases import CaseBase
from facecase.base.connection import LONGEST_BLOCK, connect
from facecase.base.journal import Journal
from facecase.base.keeper import Keeper
from facecase.recogniser import Recogniser
from facecase.stages.judge import CaseJudge
from facecase.stages.visits import Visits
from facecase.wire import Sighting, Wishes
from facecase_services.context import Context
from facecase_services.link import Receiver
from facecase_services.match import chores
from facecase_services.match.herald import Herald
from facecase_services.match.screen import Screen

log = logging.getLogger(__name__)

_SILENCE = 20.0
_RECONSIDER_EVERY = 0.2


def serve(context: Context) -> None:
    settings = context.settings
    with connect(settings) as client:
        base = CaseBase(client)
        recogniser = Recogniser(base, settings, methods.load(settings))
        herald = Herald(context, Journal(base, settings), recogniser)
        screen, receiver = Screen(context, recogniser.method.extent), Receiver(context, "match", Sighting)
        keeper = Keeper(base, settings, recogniser)
        keeper.catch_up()
        if not len(recogniser):
            log.warning("nobody is enrolled yet, so every face is unknown: add people with `facecase enroll`")
        chores.repeat(lambda: recogniser.refresh(LONGEST_BLOCK), context.stopping, on_return="Redis is back")
        chores.repeat(lambda: keeper.work(LONGEST_BLOCK), context.stopping)

        cameras = _Cameras(recogniser, herald, screen, base)
        while not context.stopping.is_set() and not herald.unheard:
            context.beat()
            receiver.receive(cameras.stage, _RECONSIDER_EVERY if cameras.show_faces() else 0.5)
            cameras.reconsider()
            cameras.close_silent(_SILENCE, "no word from its capture")
        cameras.close_silent(0, "stopped")
        try:
            screen.close()
        finally:
            herald.close()


class _Cameras:
    def __init__(self, recogniser: Recogniser, herald: Herald, screen: Screen, base: CaseBase) -> None:
        self._recogniser, self._herald, self._screen, self._base = recogniser, herald, screen, base
        self._judge = CaseJudge(recogniser)
        self._visits: dict[str, Visits] = {}
        self._heard: dict[str, float] = {}
        self._version, self._reconsidered = recogniser.version, 0.0

    def stage(self, sighting: Sighting) -> Wishes:
        stamp, began = sighting.stamp, time.perf_counter()
        if stamp.camera not in self._visits:
            self._visits[stamp.camera] = Visits(stamp.camera, self._judge)
        visits, self._heard[stamp.camera] = self._visits[stamp.camera], time.monotonic()
        self._herald.announce(visits.update(sighting))
        if "extract" in stamp.stages:
            stamp.stages["match"] = time.perf_counter() - began
        stamp.bad_messages["redis"] = self._base.skipped.total()
        self._screen.show(stamp, visits.in_view())
        return Wishes(
            watched=[camera for camera in self._visits if self._screen.is_watched(camera)],
            curious=[track for each in self._visits.values() for track in each.curious()],
        )

    def show_faces(self) -> bool:
        return any(visits.in_view() for visits in self._visits.values())

    def reconsider(self) -> None:
        if self._version != self._recogniser.version and time.monotonic() - self._reconsidered > _RECONSIDER_EVERY:
            self._version = self._recogniser.version
            for visits in self._visits.values():
                self._herald.announce(visits.reconsider())
            self._reconsidered = time.monotonic()

    def close_silent(self, seconds: float, reason: str) -> None:
        for camera, heard in list(self._heard.items()):
            if time.monotonic() - heard >= seconds:
                del self._heard[camera]
                self._herald.announce(self._visits[camera].close(reason, time.time()))
