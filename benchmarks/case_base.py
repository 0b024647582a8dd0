"""The case base as it grows: storing, starting, memory, and the time for a review to take effect.

The peer is plain redis-py moving the same bytes through the same server. Faces are described beforehand, and reused.
"""

import gc
import itertools
import multiprocessing
import statistics
import tempfile
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.timing import parser, print_table
from facecase import methods
from facecase.cases.base import CaseBase, NewCase, open_base
from facecase.cases.crops import Crop
from facecase.cases.recogniser import Recogniser
from facecase.events import IdentityEvent, new_id, timestamp
from facecase.methods.examiner import Examiner
from facecase.pipeline.match.maintenance import Maintenance
from facecase.reviews import records as reviews
from facecase.settings import Settings
from facecase.settings.loading import load_settings
from facecase.store import keys
from facecase.store.store import batches
from facecase.vision.finding import choose
from facecase.vision.photos import photo_files, read_photo
from facecase.visits.journal import BestLook, Journal

REVIEWS = 15


def samples(examiner: Examiner, folder: Path, count: int) -> list[BestLook]:
    photos = map(read_photo, itertools.islice(photo_files(folder), count))
    faces = [choose(examiner.faces(photo), photo, "central").face for photo in photos]
    return [BestLook(face, examiner.describe(face).description, examiner.method.key, None) for face in faces]


def store(base: CaseBase, faces: list[BestLook], numbers: range) -> tuple[float, float]:
    """Cases a second: ours, and the peer's, which encodes and sets each crop with one acknowledged write."""
    cases = [
        NewCase(f"person {number}", each.face, each.description, each.method_key)
        for number, each in zip(numbers, itertools.cycle(faces))
    ]
    start = time.perf_counter()
    base.add_cases(cases)
    middle = time.perf_counter()
    for case in (some := cases[:500]):
        base.client.hset(
            f"peer:{case.person}", mapping={"crop": Crop.of(case.face).jpeg, "units": case.description.data}
        )
    end = time.perf_counter()
    base.client.delete(*(f"peer:{case.person}" for case in some))
    return len(cases) / (middle - start), len(some) / (end - middle)


def load(settings: Settings, mirror: bool) -> tuple[float, int]:
    """In a fresh process, the seconds and bytes that it takes to fill the mirror, or else a bare index."""
    method = methods.load(settings)
    with open_base(settings) as base:
        recogniser, index = Recogniser(base, settings, method), method.index()
        sample = base.descriptions(method.key, base.texts("HRANDFIELD", keys.CASES, 1))
        method.index().add("warm", "up", *sample.values())  # loads the kernels, which takes the same for any base
        gc.collect()
        before, start = psutil.Process().memory_info().rss, time.perf_counter()
        if mirror:
            recogniser.refresh()
        else:
            for case, data in base.client.hscan_iter(keys.descriptions(method.key), count=250):
                index.add(case.decode(), new_id(), methods.Description(data))
        return time.perf_counter() - start, psutil.Process().memory_info().rss - before


def review_delay(base: CaseBase, settings: Settings, visits: list[BestLook]) -> float:
    """Median seconds from XADD, through one host's maintenance, until another host's matcher knows the new person."""
    keeping, matching = (Recogniser(base, settings, methods.load(settings)) for _ in range(2))
    keeping.refresh()
    matching.refresh()
    maintenance, journal, stop, delays = (
        Maintenance(base, settings, keeping),
        Journal(base, settings),
        threading.Event(),
        [],
    )

    def keep() -> None:
        while not stop.is_set():
            maintenance.work(0.2)

    (thread := threading.Thread(target=keep)).start()
    try:
        for visit in visits:
            occlusion = matching.search(visit.description).occlusion
            where = {"camera": "door", "track": new_id(), "box": (0, 0, 1, 1), "media_time": 0.0, "seq": 0}
            event = IdentityEvent(
                id=new_id(),
                time=timestamp(time.time()),
                status="unknown",
                method=settings.method,
                occlusion=occlusion,
                **where,
            )
            journal.append(event, visit)
            time.sleep(0.3)
            people, start = len(matching), time.perf_counter()
            reviews.submit(base, reviews.Review(person=f"visitor {event.id}", event=event.id, force=True))
            while len(matching) == people:
                matching.refresh(1)
            delays.append(time.perf_counter() - start)
    finally:
        stop.set()
        thread.join()
    return statistics.median(delays)


def main() -> None:
    options = parser(__doc__)
    options.add_argument(
        "--cases", type=int, nargs="+", default=[500, 10_000], help="add 100000 given 5 GB of memory and disk"
    )
    arguments = options.parse_args()
    sizes, rows = sorted(arguments.cases), []
    with tempfile.TemporaryDirectory() as folder:
        settings = load_settings(data=folder, redis="")
        examiner = Examiner(settings)
        faces = samples(examiner, arguments.data / "faces" / "gallery", 200)
        visitors = batches(samples(examiner, arguments.data / "faces/strangers/bare", REVIEWS * len(sizes)), REVIEWS)
        for had, size in itertools.pairwise([0, *sizes]):
            with open_base(settings) as base:
                base.client.set(keys.REWRITTEN, 1)  # the daily rewrite would run beside the timings
                rate, peer_rate = store(base, faces, range(had, size))
            start = time.perf_counter()
            with open_base(settings) as base:
                opening = time.perf_counter() - start
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as pool:
                    (seconds, held), (bare_seconds, bare_held) = pool.map(load, [settings] * 2, [True, False])
                served = base.client.info()["used_memory"]
                delay = review_delay(base, settings, next(visitors))
            memory = held / size / 1e3, held / bare_held, served / size / 1e3
            rows.append(
                (
                    f"{size:,}",
                    round(rate),
                    rate / peer_rate,
                    opening,
                    seconds,
                    seconds / bare_seconds,
                    *memory,
                    delay * 1e3,
                )
            )
    print_table(
        [
            *("cases", "stored a second", "× one write a case"),
            *("server start, s", "matcher start, s", "× a bare index"),
            *("matcher kB a case", "× a bare index", "Redis kB a case", "review takes effect, ms"),
        ],
        rows,
    )


if __name__ == "__main__":
    main()
