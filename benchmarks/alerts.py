"""How soon a barred person's message and scene reach an ntfy-style receiver and Mosquitto, from an RTSP camera.

python -m benchmarks.alerts [WALKS]
"""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from facecase import Client
from facecase.cases import people
from facecase.synthetic.portraits import portrait
from facecase_services.demo import KNOWN
from facecase_services.demo.clip import write_clip
from facecase_services.demo.rtsp import Recording
from tests.support.cameras import RtspCamera
from tests.support.footage import RATE, visit
from tests.support.receivers import Mosquitto, Ntfy
from tests.support.running import Running

_APPEARS, _LAP = 3.0, 10.0


def main(walks: int = 10) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, on_broker = Path(name), []
        with Client(folder / "data") as client:
            client.enroll(KNOWN, portrait(KNOWN))
            people.update(client.base, KNOWN, groups=["barred"])
        frames = visit((1280, 720), _LAP, start=_APPEARS, end=_APPEARS + 2)
        recording, broker = Recording.of(write_clip(folder / "walk.mkv", frames, RATE)), Mosquitto(folder, shutil.which)
        with Ntfy() as ntfy, broker.running(), broker.listener() as (mqtt, _), RtspCamera(recording, 999) as camera:
            mqtt.message_callback_add("facecase/cameras/door/alert", lambda *_: on_broker.append(time.time()))
            rule = f'[[rules]]\nname = "barred"\ngroups = ["barred"]\nnotify = ["{ntfy.address}"]\ncooldown = 0\n'
            config = folder / "site.toml"
            config.write_text(f'[cameras.door]\nurl = "{camera.url}"\n{broker.table()}pictures = true\n{rule}')
            with Running(folder / "data", "--config", config) as running:
                running.until(lambda: min(len(ntfy.messages), len(on_broker)) >= walks, 120 + walks * _LAP)
    assert all(message.picture for message in ntfy.messages)
    named = [event["received"] for event in running.seen("identity", person=KNOWN)]
    arrivals = {"identity event": named, "ntfy": [each.received for each in ntfy.messages], "Mosquitto": on_broker}
    for receiver, times in arrivals.items():
        delays = [(moment - camera.began - _APPEARS) % recording.seconds for moment in times]
        print(f"{receiver}: median {statistics.median(delays):.2f} s after the face appears, worst {max(delays):.2f} s")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
