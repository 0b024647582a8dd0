"""The extract process: describes the faces that `detect` picked."""

from facecase.pipeline.extract import ExtractStage
from facecase.pipeline.wire import Feedback, TrackedFrame
from facecase_services.context import Context
from facecase_services.link import LinkReceiver, LinkSender


def serve(context: Context) -> None:
    receiver, sender = LinkReceiver(context, "extract", TrackedFrame), LinkSender(context, "match")
    extract = ExtractStage(context.settings)

    def stage(tracked: TrackedFrame) -> Feedback:
        sender.pass_on(extract.update(tracked), 0.02)
        if tracked.stamp.file:  # see detect
            sender.wait(context.beat)
        return sender.feedback

    while not context.stopping.is_set():
        context.beat()
        receiver.receive(stage, 0.5)
        sender.free()
    sender.wait(context.beat)
