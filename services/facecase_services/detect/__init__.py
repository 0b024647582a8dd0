"""The detect process: regions in, tracks and their best faces out."""

import time

from msgspec.structs import replace

from facecase import methods
from facecase.pipeline.detect.search import Sighter
from facecase.pipeline.wire import Frame, Sighting, Wishes
from facecase.vision.detector import load_detector
from facecase_services.context import Context
from facecase_services.link import Receiver, Sender


def serve(context: Context) -> None:
    receiver, sender = Receiver(context, "detect", Frame), Sender(context, "extract")
    detector, least_width = load_detector(context.settings), methods.load(context.settings).least_width
    sighters: dict[str, tuple[object, Sighter]] = {}

    def stage(frame: Frame) -> Wishes:
        stamp, began = frame.stamp, time.perf_counter()
        if stamp.up:
            scene = stamp.connection, stamp.scope.size
            if stamp.camera not in sighters or sighters[stamp.camera][0] != scene:
                sighters[stamp.camera] = scene, Sighter(detector, least_width)
            curious = sender.wishes.curious if sender.free() else []  # a look that is under way may settle them
            sighting, wishes = sighters[stamp.camera][1].update(frame, curious)
        else:
            sighters.pop(stamp.camera, None)
            sighting, wishes = Sighting(stamp, []), Wishes()
        if frame.regions:
            stamp.stages["detect"] = time.perf_counter() - began
        if sighting:
            sender.pass_on(sighting, 0 if any(track.look for track in sighting.tracks) else 0.005)
        return replace(wishes, watched=sender.wishes.watched)

    while not context.stopping.is_set():
        context.beat()
        receiver.receive(stage, 0.5)
        sender.free()
    sender.wait(context.beat)
