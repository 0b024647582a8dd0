"""The detect process: regions in, tracks and their best faces out."""

import time

from msgspec.structs import replace

from facecase import methods
from facecase.pipeline.detect.search import FaceSearch
from facecase.pipeline.wire import Feedback, Frame, TrackedFrame
from facecase.vision.detector import load_detector
from facecase_services.context import Context
from facecase_services.link import LinkReceiver, LinkSender


def serve(context: Context) -> None:
    receiver, sender = LinkReceiver(context, "detect", Frame), LinkSender(context, "extract")
    detector, least_width = load_detector(context.settings), methods.load(context.settings).least_width
    searches: dict[str, tuple[object, FaceSearch]] = {}

    def stage(frame: Frame) -> Feedback:
        stamp, began = frame.stamp, time.perf_counter()
        if stamp.up:
            scene = stamp.connection, stamp.scope.size
            if stamp.camera not in searches or searches[stamp.camera][0] != scene:
                searches[stamp.camera] = scene, FaceSearch(detector, least_width)
            curious = sender.feedback.curious if sender.free() else []  # a look that is under way may settle them
            tracked, feedback = searches[stamp.camera][1].update(frame, curious)
        else:
            searches.pop(stamp.camera, None)
            tracked, feedback = TrackedFrame(stamp, []), Feedback()
        if frame.regions:
            stamp.stages["detect"] = time.perf_counter() - began
        if tracked:
            sender.pass_on(tracked, 0 if any(track.look for track in tracked.tracks) else 0.005)
        return replace(feedback, watched=sender.feedback.watched)

    while not context.stopping.is_set():
        context.beat()
        receiver.receive(stage, 0.5)
        sender.free()
    sender.wait(context.beat)
