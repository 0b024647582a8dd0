"""The match process: described faces in, events out. It also applies reviews and expires what is old."""

import logging

from facecase import methods
from facecase.cases.base import open_base
from facecase.cases.recogniser import Recogniser
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.maintenance import Maintenance
from facecase.pipeline.match.recall import Recall
from facecase.pipeline.wire import TrackedFrame
from facecase.store.connection import LONGEST_BLOCK
from facecase_services.context import Context
from facecase_services.link import LinkReceiver
from facecase_services.match import chores
from facecase_services.match.cameras import RECONSIDER_EVERY, Cameras
from facecase_services.match.host import HostReporter
from facecase_services.match.publisher import EventPublisher
from facecase_services.match.views import ViewPublisher

log = logging.getLogger(__name__)

_SILENCE = 20.0


def serve(context: Context) -> None:
    settings = context.settings
    with open_base(settings) as base:
        recogniser = Recogniser(base, settings, methods.load(settings))
        publisher = EventPublisher(context, base, recogniser)
        views, receiver = ViewPublisher(context, recogniser.method.extent), LinkReceiver(context, "match", TrackedFrame)
        maintenance = Maintenance(base, settings, recogniser)
        maintenance.catch_up()
        lessons = Lessons(CaseJudge(recogniser), settings.retention.crop_hours)
        recall = Recall(base, recogniser, lessons)
        recall.catch_up()
        if not len(recogniser):
            log.warning("nobody is enrolled yet, so every face is unknown: add people with `facecase enroll`")
        chores.repeat(lambda: recogniser.refresh(LONGEST_BLOCK), context.stopping, on_return="Redis is back")
        chores.repeat(lambda: maintenance.work(LONGEST_BLOCK), context.stopping)
        chores.repeat(lambda: recall.work(LONGEST_BLOCK), context.stopping)

        host = HostReporter(context, base, views.latest)
        chores.repeat(host.report, context.stopping)

        cameras = Cameras(recogniser, lessons, publisher, views, base)
        while not context.stopping.is_set() and not publisher.unheard:
            context.beat()
            receiver.receive(cameras.stage, RECONSIDER_EVERY if cameras.see_faces() else 0.5)
            cameras.reconsider()
            cameras.close_silent(_SILENCE, "no word from its capture")
        cameras.close_silent(0, "stopped")
        host.sign_off()
        try:
            views.close()
        finally:
            publisher.close()
