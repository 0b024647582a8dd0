"""The time of each request that the page and the API make, with 10,000 people and a million events."""

import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import msgspec
import numpy as np

from benchmarks.timing import parser, print_table
from facecase import events
from facecase.cases.base import CaseBase, NewCase, open_base
from facecase.cases.records import Person
from facecase.methods.examiner import Examiner
from facecase.settings import Settings
from facecase.settings.loading import load_settings
from facecase.store import keys
from facecase.store.store import batches
from facecase.vision.photos import photo_files, read_photo
from facecase.visits.journal import BestLook, Journal
from facecase.visits.records import VisitRecord, save_visit
from tests.support.serving import serving
from tests.support.stored import identity

_LIMIT_MS = 200
_ROUNDS = 15
_DAYS = 25
_WAITING = 1000


def _store_visits(settings: Settings, people: list[Person], count: int, part: range) -> None:
    """Writes the visits of `part` as the journal would. Only their events' order in the stream is not kept."""
    append = "for i = 1, #KEYS do redis.call('SET', KEYS[i], redis.call('XADD', ARGV[1], '*', 'json', ARGV[i + 1])) end"
    began = time.time() - _DAYS * 86_400
    with open_base(settings) as base:
        for numbers in batches(part, 1000):
            pipe, stored = base.client.pipeline(transaction=False), {}
            for number in numbers:
                moment, near = began + _DAYS * 86_400 * number / count, people[number * 7 % len(people)]
                first = identity(near if number % 5 else None, f"cam{number % 16}", moment, near=near)
                last = events.LeftEvent(**msgspec.structs.asdict(first) | {"id": events.new_id()}, duration=3)
                stored |= {keys.event(event.id): events.encode(event) for event in (first, last)}
                record = VisitRecord(
                    last.track, last.id, round(1000 * moment), last.camera, last.status, last.person_id
                )
                save_visit(pipe, None, record)
            pipe.eval(append, len(stored), *stored, keys.EVENTS, *stored.values())
            pipe.execute()


def _fill(base: CaseBase, settings: Settings, data: Path, people_count: int, event_count: int) -> list[Person]:
    """Everyone has one of 50 real faces. The newest visits have crops, and wait for review."""
    examiner = Examiner(settings)
    photos = list(photo_files(data / "faces" / "gallery"))[:50]
    faces = [examiner.faces(read_photo(photo))[0].face for photo in photos]
    described = [(face, examiner.describe(face).description, examiner.method.key) for face in faces]
    added = base.add_cases(NewCase(f"Person {number}", *described[number % 50]) for number in range(people_count))
    people, count = base.people(), event_count // 2
    with multiprocessing.get_context("spawn").Pool(2) as pool:
        pool.starmap(_store_visits, [(settings, people, count, range(start, count, 2)) for start in (0, 1)])
    journal = Journal(base, settings)
    for number in range(_WAITING):
        visit = BestLook(*described[number % 50], added[number % len(added)].case_id, np.ones((7, 7)))
        journal.append(identity(camera="cam0", near=people[number % len(people)]), visit)
    return people


def _requests(api: httpx.Client, person: str, data: Path) -> dict[str, Callable[[int], httpx.Response]]:
    newest = [visit["id"] for visit in api.get("/api/visits").json()["visits"]]
    case = api.get(f"/api/people/{person}").json()["portrait"]
    then = events.timestamp(time.time() - _DAYS / 2 * 86_400)
    photos = [photo.read_bytes() for photo in list(photo_files(data / "faces" / "gallery"))[100:150]]
    reads = {
        "the page itself": "/",
        "status": "/api/status",
        "cameras": "/api/cameras",
        "preview": "/api/preview",
        "metrics": "/metrics",
        "people, a page of 48": "/api/people?limit=48&offset=5000",
        "people, 1,000": "/api/people",
        "people, search": "/api/people?limit=100&search=son",
        "one person's cases": f"/api/people/{person}/cases",
        "a case's picture": f"/api/cases/{case}/face",
        "visits, newest": "/api/visits",
        "visits of one person": f"/api/visits?person_id={person}",
        "visits by camera, status and time": f"/api/visits?camera=cam3&status=unknown&until={then}",
        "visits, none match": "/api/visits?camera=cam3&status=unclear",
        "one visit": f"/api/visits/{newest[0]}",
        "a visit's review and group": f"/api/visits/{newest[0]}/review",
        "a visit in hindsight": f"/api/visits/{newest[0]}/hindsight",
        "a visit's picture": f"/api/visits/{newest[0]}/face",
        "review queue": "/api/reviews",
        "audit log": "/api/audit",
    }
    return {name: lambda _, path=path: api.get(path) for name, path in reads.items()} | {
        "rename": lambda turn: api.patch(f"/api/people/{person}", json={"person": f"Name {turn}"}),
        "review": lambda turn: api.post("/api/reviews", json={"verdict": "stranger", "event": newest[turn]}),
        "enrol a photo": lambda turn: api.post(f"/api/people?name=New {turn}&face=central", content=photos[turn]),
        "identify a photo": lambda turn: api.post("/api/identify", content=photos[turn]),
    }


def _milliseconds(request: Callable[[int], httpx.Response], turn: int) -> float:
    start = time.perf_counter()
    request(turn).raise_for_status()
    return 1000 * (time.perf_counter() - start)


def main() -> None:
    options = parser(__doc__)
    options.add_argument("--people", type=int, default=10_000)
    options.add_argument("--events", type=int, default=1_000_000)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder, open_base(settings := load_settings(data=folder)) as base:
        people = _fill(base, settings, given.data, given.people, given.events)
        with serving(settings) as served:
            rows = []
            for name, request in _requests(served.api, people[1].person_id, given.data).items():
                first, *rest = (_milliseconds(request, turn) for turn in range(_ROUNDS + 1))
                rows.append((name, first, float(np.median(rest)), max(rest), np.median(rest) / _LIMIT_MS))
            forget = _milliseconds(lambda _: served.api.delete(f"/api/people/{people[2].person_id}", timeout=None), 0)
        print(f"{base.count_people():,} people, {base.ask('XLEN', keys.EVENTS):,} events")
    print_table(("request", "first, ms", "median, ms", "slowest of the rest, ms", f"median / {_LIMIT_MS} ms"), rows)
    print(f"forgetting one person, which rewrites Redis's files: {forget / 1000:.1f} s")
    sys.exit(any(median > _LIMIT_MS for _, _, median, *_ in rows))


if __name__ == "__main__":
    main()
