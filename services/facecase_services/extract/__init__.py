"""The extract process: describes the faces that `detect` picked."""

import time

import numpy as np

from facecase import methods
from facecase.pipeline.wire import Feedback, TrackedFrame
from facecase.vision.face import TEMPLATE, Face
from facecase_services.context import Context
from facecase_services.link import LinkReceiver, LinkSender


def serve(context: Context) -> None:
    receiver, sender = LinkReceiver(context, "extract", TrackedFrame), LinkSender(context, "match")
    describer = methods.load(context.settings).describer()
    blank = Face(np.zeros((112, 112, 3), np.uint8), TEMPLATE, 112, 1)
    describer.describe(blank)  # compiles kernels now, not while the first visitor waits

    def stage(tracked: TrackedFrame) -> Feedback:
        began = time.perf_counter()
        for track in tracked.tracks:
            if track.look:
                track.look.description = describer.describe(track.look.face)
                tracked.stamp.stages["extract"] = time.perf_counter() - began
        sender.pass_on(tracked, 0.02)
        return sender.feedback

    while not context.stopping.is_set():
        context.beat()
        receiver.receive(stage, 0.5)
        sender.free()
    sender.wait(context.beat)
