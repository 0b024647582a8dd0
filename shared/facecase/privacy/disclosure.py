"""Writes all that is held of one person into a ZIP file for that person, with nobody else's name or face."""

import contextlib
import itertools
import zipfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, Any, get_args

import cv2
import msgspec

from facecase.archive.exports import record_export
from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop
from facecase.cases.edit import Edit
from facecase.cases.records import Case, Change, Person, now
from facecase.cases.removal import last_face
from facecase.errors import Refused
from facecase.events import LeftEvent, TrackEvent, timestamp
from facecase.host.files import whole_file
from facecase.privacy.subjects import Disclosed, Selection
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import batches
from facecase.vision.face import aligned
from facecase.visits.mentions import entries_about, index_next_events
from facecase.visits.records import StoredVisit, kept_look, stored_visits
from facecase.visits.replay import entries_at, parse_event
from facecase.visits.scenes import Medium, SceneFolder

_SIDE = 224
_EXPLANATION = """This is what a facecase installation holds about one person.

person.json    their record and enrolled pictures, other pictures that operators' reviews kept, and when these changed
visits.jsonl   one line for each time that a camera saw them, with what was reported during it
faces/         the pictures, cut close so that nobody else is in them

Times are in UTC. For each picture facecase also holds a list of numbers computed from it, which it uses to compare
faces. Pictures of visits are kept for a shorter time than the visits are.

Left out, because they can show or name other people: other people who resembled a face, the names of operators, the
paths of files, and the camera's whole picture and video clip. A visit's `also_held` says if those two exist.
"""


def disclose(
    base: CaseBase, settings: Settings, selection: Selection, target: Path | IO[bytes], by: str | None = None
) -> Disclosed:
    """A file appears whole or not at all, and only its owner may read it."""
    person = base.find(selection.person_id) if selection.person_id else None
    if isinstance(target, Path) and target.is_dir():
        raise Refused(f"{target} is a folder: name the file to write, such as ada.zip")
    while index_next_events(base):
        pass
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(whole_file(target.resolve())) if isinstance(target, Path) else target
        if person:
            record_export(base, target.resolve() if isinstance(target, Path) else None, person.person_id, by)
        else:
            base.edit("export", by, _log)
        writer = _DisclosureWriter(base, SceneFolder(settings), stack.enter_context(zipfile.ZipFile(file, "w")), person)
        return writer.write(selection)


def _log(edit: Edit) -> None:
    edit.always_logged = True


class _DisclosureWriter:
    """Each field is picked by name, so that one added later to events or cases cannot leak."""

    def __init__(self, base: CaseBase, scenes: SceneFolder, archive: zipfile.ZipFile, person: Person | None) -> None:
        self._base = base
        self._scenes = scenes
        self._archive = archive
        self._person = person
        self._ids = person.ids if person else ()
        self._pictures = 0

    def write(self, selection: Selection) -> Disclosed:
        self._add("README.txt", _EXPLANATION.encode())
        visits = [msgspec.json.encode(self._visit(visit)) + b"\n" for visit in self._visits(selection.visits)]
        self._add("visits.jsonl", b"".join(sorted(visits)))
        record = {"written": now(), "person": self._record(), "pictures": self._cases(selection.cases)}
        self._add("person.json", msgspec.json.format(msgspec.json.encode(record | {"changes": self._changes()})))
        return Disclosed(len(visits), self._pictures)

    def _record(self) -> dict[str, Any] | None:
        fields = "person_id", "name", "former_names", "ref", "groups", "roster", "created", "consent", "expires"
        return {name: getattr(self._person, name) for name in fields} if self._person else None

    def _cases(self, others: Iterable[str]) -> list[dict[str, Any]]:
        """A `not` veto under their name shows someone else, so only the vetoes that were selected count."""
        base, others = self._base, list(others)
        cases = base.cases(self._person.person_id) if self._person else []
        cases += [case for case in base.records(keys.CASES, others, Case).values() if case.kind != "face"]
        kinds = {"face": "enrolled", "not": "marked as not being someone else", "stranger": "marked as a stranger"}
        found = [(kinds[case.kind], case.added, base.crop(case.case_id)) for case in cases]
        found += [("removed", "", crop) for each in (*self._ids, *others) if (crop := last_face(base, each))]
        return [{"kind": what, "added": added or None, "picture": self._picture(crop)} for what, added, crop in found]

    def _changes(self) -> list[dict[str, str]]:
        entries = self._base.all_entries(keys.CHANGES) if self._ids else ()
        changes = (self._base.parse(fields.get(b"json", b""), Change) for _, fields in entries)
        return [{"time": one.time, "action": one.action} for one in changes if one and set(one.people) & {*self._ids}]

    def _visits(self, tracks: Iterable[str]) -> Iterator[StoredVisit]:
        timelines = (self._base.texts("ZRANGE", keys.timeline(person_id), 0, -1) for person_id in self._ids)
        named = (cursor.partition(":")[2] for cursor in itertools.chain.from_iterable(timelines))
        for batch in batches(dict.fromkeys([*named, *tracks]), 500):
            yield from stored_visits(self._base, batch)

    def _visit(self, visit: StoredVisit) -> dict[str, Any]:
        record, look = visit.record, kept_look(self._base, visit.record.track)
        entries = entries_at(self._base, entries_about(self._base, (), [record.track]))
        events = (parse_event(self._base, fields) for _, fields in entries)
        return {
            "time": timestamp(record.began / 1000),
            "camera": record.camera,
            "zones": visit.event.zones,
            "duration": visit.event.duration if isinstance(visit.event, LeftEvent) else None,
            "named": record.person_id in self._ids,
            "verdict": record.verdict,
            "picture": self._picture(look.crop) if look and look.shows_face else None,
            "also_held": [each for each in get_args(Medium) if self._scenes.find(self._base, each, record.track)],
            "track": record.track,
            "events": [self._event(event) for event in events if isinstance(event, TrackEvent)],
        }

    def _event(self, event: TrackEvent) -> dict[str, Any]:
        return {
            "type": event.__struct_config__.tag,
            "time": event.time,
            "status": event.status,
            "named": event.person_id in self._ids,
            "score": next((each.score for each in event.candidates if each.person_id in self._ids), None),
            "hidden": event.occlusion.hidden,
            "live": event.live,
        }

    def _picture(self, crop: Crop | None) -> str | None:
        """The stored crop has a margin, in which someone behind may show."""
        try:
            face = crop.face() if crop else None
        except ValueError:
            face = None
        if not face:
            return None
        self._pictures += 1
        name = f"faces/{self._pictures}.jpg"
        self._add(name, cv2.imencode(".jpg", face.image if face.strip else aligned(face, _SIDE))[1].tobytes())
        return name

    def _add(self, name: str, content: bytes) -> None:
        self._archive.writestr(name, content, zipfile.ZIP_STORED if name.endswith(".jpg") else zipfile.ZIP_DEFLATED)
