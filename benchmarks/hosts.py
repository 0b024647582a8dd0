"""One Redis taking the events of many simulated hosts, each of which also follows the event stream, as `match` does."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from tempfile import TemporaryDirectory

from benchmarks.timing import parser, print_table
from facecase import methods
from facecase.cases.base import open_base
from facecase.events import IdentityEvent, LeftEvent, Occlusion, new_id, timestamp
from facecase.methods.examiner import Examiner
from facecase.settings import Settings
from facecase.settings.loading import load_settings
from facecase.store import keys
from facecase.synthetic.portraits import NAMES, portrait
from facecase.vision.photos import read_photo
from facecase.visits.journal import BestLook, Journal

VISITS_A_HOST = 8 / 5
"""A second: eight cameras, each with a visit every five seconds."""


def _host(settings: Settings, number: int, look: BestLook, start: float, seconds: float) -> list[float]:
    """Stores visits on a timetable, and returns how late each was stored."""
    late, done = [], threading.Event()
    with open_base(settings) as base:

        def follow(position: str = "0") -> None:
            while not done.is_set():
                position = next((entry for entry, _ in base.entries(keys.EVENTS, position, block=1)[::-1]), position)

        (follower := threading.Thread(target=follow)).start()
        journal = Journal(base, settings)
        for count in range(round(seconds * VISITS_A_HOST)):
            due = start + (count + number * 0.618 % 1) / VISITS_A_HOST
            time.sleep(max(0, due - time.time()))
            fields = {"track": new_id(), "time": timestamp(due), "camera": f"door{number}", "box": (0, 0, 90, 90)}
            fields |= {
                "status": "unknown",
                "method": "cells",
                "occlusion": Occlusion([[1] * 7] * 7, 1, []),
                "media_time": 0,
            }
            journal.append(IdentityEvent(id=new_id(), seq=2 * count, **fields), look)
            journal.append(LeftEvent(id=new_id(), seq=2 * count + 1, duration=1, **fields))
            late.append(time.time() - due)
        done.set()
        follower.join()
    return late


def measure(hosts: int, seconds: float) -> list[object]:
    with TemporaryDirectory() as folder, open_base(settings := load_settings(data=folder)) as base:
        examiner = Examiner(settings)
        face = examiner.faces(read_photo(portrait(NAMES[0])))[0].face
        look = BestLook(face, examiner.describe(face).description, methods.load(settings).key, None)
        before, start = base.client.info(), time.time() + 2
        with ThreadPoolExecutor(hosts) as threads:
            runs = threads.map(lambda number: _host(settings, number, look, start, seconds), range(hosts))
            late = sorted(each for run in runs for each in run)
        after, events = base.client.info(), base.ask("XLEN", keys.EVENTS)
    cpu = sum(after[name] - before[name] for name in ("used_cpu_sys", "used_cpu_user"))
    kilobytes = (after["used_memory"] - before["used_memory"]) / len(late) / 1000
    return [hosts, events / (seconds + late[-1]), 1000 * cpu / events, 1000 * late[len(late) * 95 // 100], kilobytes]


if __name__ == "__main__":
    options = parser(__doc__)
    options.add_argument("--hosts", type=int, nargs="+", default=[12, 125])
    options.add_argument("--seconds", type=float, default=20)
    given = options.parse_args()
    headers = ["hosts", "events a second", "Redis's CPU, ms an event", "95% stored within, ms", "Redis, kB a visit"]
    print_table(headers, [measure(hosts, given.seconds) for hosts in given.hosts])
