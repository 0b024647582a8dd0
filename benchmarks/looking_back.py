"""Search, a month's CSV and forgetting, as the history grows.

A search goes through the API of a running pipeline, photo included, and is compared with `identify` on the same photo.
The kept visits are the faces of faces/train, used again in turn; the person sought is not among them but for five
visits. Forgetting is compared with the rewrite of Redis's file alone, which no erasure can do without.
"""

import itertools
import random
import tempfile
import time
import tracemalloc
from pathlib import Path

from msgspec.structs import asdict, replace

from benchmarks.case_base import samples
from benchmarks.timing import parser, print_table, seconds_each
from facecase import events
from facecase.cases.base import CaseBase, open_base
from facecase.cases.crops import Crop
from facecase.cases.records import Person
from facecase.events import Candidate, LeftEvent
from facecase.methods.examiner import Examiner
from facecase.privacy.forgetting import forget
from facecase.settings import Settings
from facecase.settings.loading import load_settings
from facecase.store import keys
from facecase.store.rewriting import rewrite_files
from facecase.store.store import batches
from facecase.vision.photos import photo_files
from facecase.visits import reports
from facecase.visits.journal import BestLook
from facecase.visits.mentions import index_next_events
from facecase.visits.records import KeptLook, VisitRecord, save_look, save_visit
from tests.support.serving import serving
from tests.support.stored import identity

_MONTH = 29 * 86_400
_PEOPLE = 200
_APPEND = "for i = 1, #KEYS do redis.call('SET', KEYS[i], redis.call('XADD', ARGV[1], '*', 'json', ARGV[i + 1])) end"


def _store(base: CaseBase, count: int, people: list[Person], looks: list[tuple[KeptLook, bytes]]) -> None:
    """Writes `count` visits of a month as the journal would, with two events each and five candidates an event."""
    began, chance = time.time() - _MONTH, random.Random(0)
    for numbers in batches(range(count), 500):
        pipe, stored = base.client.pipeline(transaction=False), {}
        for number in numbers:
            near, moment = chance.sample(people, min(5, len(people))), began + _MONTH * number / count
            first = identity(near[0] if near and number % 5 else None, f"cam{number % 16}", moment)
            first = replace(first, candidates=[Candidate(each.name, each.person_id, 0.3) for each in near])
            last = LeftEvent(**asdict(first) | {"id": events.new_id()}, duration=3)
            stored |= {keys.event(event.id): events.encode(event) for event in (first, last)}
            record = VisitRecord(last.track, last.id, round(1000 * moment), last.camera, last.status, last.person_id)
            save_visit(pipe, None, record)
            if looks:
                save_look(pipe, last.track, *looks[number % len(looks)], hours=72)
        pipe.eval(_APPEND, len(stored), *stored, keys.EVENTS, *stored.values())
        pipe.execute()


def _search(settings: Settings, examiner: Examiner, data: Path, crowd: list[BestLook], size: int) -> tuple[object, ...]:
    def kept(look: BestLook) -> tuple[KeptLook, bytes]:
        sketch = examiner.method.sketch(look.description).tobytes()
        return KeptLook(Crop.of(look.face), look.description.data, look.method_key, None), sketch

    photo = next(iter(photo_files(data / "faces/gallery"))).read_bytes()
    (config := Path(settings.data).with_suffix(".toml")).write_text(f"[retention]\nmax_crops = {size}\n")
    with open_base(settings) as base:
        base.client.set(keys.REWRITTEN, 1)  # the daily rewrite would run beside the timings
        _store(base, size - 5, [], list(map(kept, crowd)))
        _store(base, 5, [], list(map(kept, samples(examiner, data / "faces/gallery", 1))))
        while index_next_events(base):
            pass
        with serving(settings, "--config", config) as served:
            start = time.perf_counter()
            found = served.api.post("/api/search?face=central", content=photo).raise_for_status().json()
            first = time.perf_counter() - start
            search, identify = seconds_each(
                lambda: served.api.post("/api/search?face=central", content=photo).raise_for_status(),
                lambda: served.api.post("/api/identify", content=photo).raise_for_status(),
            )
    return f"{found['searched']:,}", len(found["visits"]), first, 1000 * search, search / identify


def _history(settings: Settings, size: int) -> tuple[tuple[object, ...], tuple[object, ...]]:
    with open_base(settings) as base:
        people = [base.add_person(f"person {number}") for number in range(_PEOPLE)]
        visitor = base.add_person("a visitor")
        _store(base, size // 2, people, [])
        _store(base, 10, [visitor], [])

        def csv_bytes() -> int:
            lines = reports.visit_lines(base, reports.VisitFilter())
            return sum(map(len, reports.as_csv(lines, reports.VISIT_COLUMNS)))

        def timed(job) -> float:
            start = time.perf_counter()
            job()
            return time.perf_counter() - start

        writing = timed(csv_bytes)
        tracemalloc.start()
        written, peak = csv_bytes(), tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        indexing = timed(lambda: list(itertools.takewhile(bool, map(index_next_events, itertools.repeat(base)))))
        forget(base, settings, base.add_person("a warm-up").person_id)
        rewriting = timed(lambda: rewrite_files(base))
        rare, daily = (timed(lambda each=each: forget(base, settings, each.person_id)) for each in (visitor, people[0]))
    csv = f"{size // 2 + 10:,}", writing, written / 1e6, peak / 1e6
    return csv, (f"{size:,}", indexing, rewriting, rare, rare / rewriting, daily, daily / rewriting)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--visits", type=int, nargs="*", default=[20_000], help="add 200000 given 12 GB of memory")
    options.add_argument("--events", type=int, nargs="*", default=[100_000, 1_000_000])
    options.add_argument("--faces", type=int, default=3000, help="how many different photos the visits show")
    arguments = options.parse_args()
    examiner = Examiner(load_settings())
    crowd = samples(examiner, arguments.data / "faces/train", arguments.faces) if arguments.visits else []
    searches, histories = [], []
    for size in arguments.visits:
        with tempfile.TemporaryDirectory() as folder:
            searches.append(_search(load_settings(data=f"{folder}/d", redis=""), examiner, arguments.data, crowd, size))
    print_table(["kept visits", "found", "first search, s", "search, ms", "× identify"], searches)
    for size in arguments.events:
        with tempfile.TemporaryDirectory() as folder:
            histories.append(_history(load_settings(data=folder, redis=""), size))
    print_table(["visits of a month", "CSV, s", "file, MB", "peak memory, MB"], (csv for csv, _ in histories))
    print_table(
        [
            *("events", "indexing once, s", "file rewrite, s"),
            *("forget a visitor, s", "× rewrite", f"forget one of {_PEOPLE} staff, s", "× rewrite"),
        ],
        (forgetting for _, forgetting in histories),
    )


if __name__ == "__main__":
    main()
