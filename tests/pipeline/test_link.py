from facecase.pipeline import wire
from facecase.pipeline.views import FrameCounts
from facecase.pipeline.wire import Feedback, Frame, Stamp
from facecase.tracking.scope import Scope
from facecase_services.context import Context
from facecase_services.link import LinkReceiver


def test_a_stage_that_raises_is_failing_and_a_bad_message_is_only_counted(settings, caplog):
    context, stamps = Context(settings), []
    receiver, sender = LinkReceiver(context, "detect", Frame), context.sockets.connect("detect")
    good = wire.encode(Frame(Stamp("door", "1", True, None, 0, 0, Scope((64, 64)), FrameCounts()), []))

    def keep(frame):
        stamps.append(frame.stamp)
        return Feedback()

    for serial, (body, stage) in enumerate([(b"junk", keep), (good, keep), (good, lambda _: 1 / 0), (good, keep)]):
        sender.send_multipart([b"%d" % serial, body])
        receiver.receive(stage, 60)
        assert sender.recv_multipart()[0] == b"%d" % serial
    assert [(stamp.bad_messages["detect"], stamp.failing) for stamp in stamps] == [(1, []), (1, ["detect"])]
    assert "ZeroDivisionError" in caplog.text
