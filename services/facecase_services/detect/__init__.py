"""The detect process: regions in, tracks and their best faces out."""

from msgspec.structs import replace

from facecase.networks import models
from facecase.pipeline.detect.stage import DetectStage
from facecase.pipeline.wire import Feedback, Frame
from facecase_services.context import Context
from facecase_services.link import LinkReceiver, LinkSender


def serve(context: Context) -> None:
    receiver, sender = LinkReceiver(context, "detect", Frame), LinkSender(context, "extract")
    models.fetch_optional(context.settings, quiet=context.worker > 1)
    detect = DetectStage(context.settings)

    def stage(frame: Frame) -> Feedback:
        if frame.stamp.file:  # a recording can wait for the last answer, and so gives the same events every time
            sender.wait(context.beat)
        curious = sender.feedback.curious if sender.free() else []  # a look that is under way may settle them
        tracked, feedback = detect.update(frame, curious, sender.feedback.settled)
        if tracked:
            sender.pass_on(tracked, 0 if any(track.look for track in tracked.tracks) else 0.005)
        return replace(feedback, watched=sender.feedback.watched)

    while not context.stopping.is_set():
        context.beat()
        receiver.receive(stage, 0.5)
        sender.free()
    sender.wait(context.beat)
