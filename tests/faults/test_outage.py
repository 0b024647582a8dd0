import itertools
import threading
import time
from types import SimpleNamespace

import psutil

from facecase.pipeline.wire import Feedback, Frame
from facecase.settings.pipeline import Camera
from facecase_services.capture import camera as capture
from facecase_services.context import Context
from facecase_services.link import LinkReceiver, LinkSender
from tests.support.cameras import RtspCamera
from tests.support.waiting import free_port


class Hurried(threading.Event):
    """Its waits take no time, and move a clock on instead."""

    waited = 0.0

    def wait(self, timeout=None):
        self.waited += timeout
        return self.is_set()


def test_a_camera_that_is_down_for_an_hour_is_tried_steadily_and_taken_up_again(
    settings, recording, monkeypatch, caplog
):
    port, context, stamps, tries = free_port(), Context(settings), [], []
    receiver = LinkReceiver(context, "detect", Frame)
    camera = capture.CameraThread(
        context.settings, LinkSender(context, "detect"), "door", Camera(f"rtsp://127.0.0.1:{port}/")
    )
    clock = camera.stopping = Hurried()
    real_feed = capture.Feed
    monkeypatch.setattr(capture, "Feed", lambda *given: tries.append(clock.waited) or real_feed(*given))
    monkeypatch.setattr(
        capture, "time", SimpleNamespace(**vars(time) | {"monotonic": lambda: time.monotonic() + clock.waited})
    )

    def serve_until(condition):
        while not condition():
            assert camera.is_alive() or clock.is_set()
            receiver.receive(lambda frame: stamps.append(frame.stamp) or Feedback(), 0.1)

    video = recording()
    camera.start()
    serve_until(lambda: clock.waited > 60)
    files, threads = psutil.Process().num_fds(), threading.active_count()
    serve_until(lambda: clock.waited > 3600)
    assert psutil.Process().num_fds() <= files + 5 and threading.active_count() <= threads + 2
    assert not any(stamp.up for stamp in stamps) and len(caplog.records) == 1
    assert 3600 / len(tries) > 4 and max(b - a for a, b in itertools.pairwise(tries)) < 5.1

    # The camera's own thread puts the real clock back, between two waits. In the middle of one it would wait an hour.
    monkeypatch.setattr(capture, "Feed", lambda *given: monkeypatch.undo() or real_feed(*given))
    with RtspCamera(video, 99, port=port):
        serve_until(lambda: stamps[-1].up)
        clock.set()
        serve_until(lambda: not camera.is_alive())
