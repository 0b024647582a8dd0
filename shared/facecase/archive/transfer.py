"""Moves a case base, or one person, through a portable archive. Descriptions stay behind: they are only a cache."""

import contextlib
import os
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from msgspec.structs import astuple, replace

from facecase.archive.exports import record_export
from facecase.archive.layout import ArchivedCase, ArchiveReader, ArchiveWriter, Dossier
from facecase.cases.base import CaseBase, new_name
from facecase.cases.crops import Crop
from facecase.cases.edit import Edit
from facecase.cases.people import LONGEST_NOTE
from facecase.cases.records import Case, Person, now, seconds
from facecase.errors import Refused
from facecase.events import new_id
from facecase.host.files import whole_file
from facecase.names import clean_groups, clean_name, made_visible, printable
from facecase.store import keys
from facecase.store.store import batches


@dataclass
class ArchiveCounts:
    """The people and cases written or newly added, and a line for each part of an archive that was refused."""

    people: int = 0
    cases: int = 0
    refused: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        return (
            f"{self.people} {'person' if self.people == 1 else 'people'} and {self.cases} case{'s' * (self.cases != 1)}"
        )


def export_archive(
    base: CaseBase, target: Path | IO[bytes], person_id: str | None = None, by: str | None = None
) -> ArchiveCounts:
    """Writes everyone with the vetoes, or one person's own faces. A file appears whole or not at all, owner-only."""
    people = [base.find(person_id)] if person_id else base.people()
    vetoes: dict[str | None, list[Case]] = {}
    for veto in [] if person_id else base.vetoes():
        vetoes.setdefault(veto.person_id, []).append(veto)
    path = target.resolve() if isinstance(target, Path) else None
    if path and os.path.exists(path) and not path.is_file():  # noqa: PTH110 (Path.exists raises where it may not look)
        raise Refused(f"{path} is not a file: name the archive to write, such as people.zip")
    counts = ArchiveCounts(len(people))
    with contextlib.ExitStack() as stack:
        file = stack.enter_context(whole_file(target.resolve())) if isinstance(target, Path) else target
        record_export(base, path, people[0].person_id if person_id else None, by)
        writer = ArchiveWriter(stack.enter_context(zipfile.ZipFile(file, "w")))
        for person in (*people, None):
            cases = base.cases(person.person_id) + vetoes.get(person.person_id, []) if person else vetoes.get(None, [])
            archived = [writer.add_crop(case, crop) for case in cases if (crop := base.crop(case.case_id))]
            if person or archived:
                writer.add_dossier(Dossier(replace(person, former_names=(), merged=()) if person else None, archived))
            counts.cases += len(archived)
    return counts


def import_archive(
    base: CaseBase, source: Path | IO[bytes], by: str | None = None, forgotten: bool = False
) -> ArchiveCounts:
    """Adds what the base lacks, and changes nothing that it has. Only `forgotten` brings back those who were."""
    if isinstance(source, Path):
        try:
            with source.open("rb") as file:
                return import_archive(base, file, by, forgotten)
        except OSError as error:
            raise Refused(f"cannot read {source}: {error.strerror}") from None
    reader, counts = ArchiveReader(source), ArchiveCounts()
    base.warn_unless_durable()
    latest_stranger = max((veto.added for veto in base.vetoes() if veto.kind == "stranger"), default="")
    for name, is_dossier in reader.members():
        try:
            if not is_dossier:
                raise Refused(f"{name} does not belong in an archive")
            _Import(base, reader, counts, by, forgotten, latest_stranger).add(reader.dossier(name))
        except Refused as refusal:
            counts.refused.append(printable(str(refusal), 400))
    return counts


@dataclass
class _Import:
    base: CaseBase
    reader: ArchiveReader
    counts: ArchiveCounts
    by: str | None
    forgotten: bool
    latest_stranger: str
    """When a review here last called someone a stranger, if ever."""

    def add(self, dossier: Dossier) -> None:
        person = self._local(_checked_person(dossier.person), dossier) if dossier.person else None
        for batch in list(batches({each.case.case_id: each for each in dossier.cases}.values(), 100)) or [[]]:
            self._store(person, list(self._checked_cases(batch, person)))

    def _local(self, person: Person, dossier: Dossier) -> Person:
        """The person here who has their id, or their name or ref and one of their photos. Else a new one."""
        marks = {each.case.fingerprint for each in dossier.cases if each.case.kind == "face"}
        alike = [*self.base.named(person.name), self.base.with_ref(person.ref) if person.ref else None]
        namesakes = (each for each in alike if each and marks & self.base.fingerprints(each.person_id).keys())
        if found := self.base.person(person.person_id) or next(namesakes, None):
            return found
        if person.expires and person.expires <= now():
            raise Refused(f"{person.name} is left out: their expiry date has passed")
        if person.created <= self.latest_stranger:  # that verdict was given before they were enrolled here
            person = replace(person, created=now())
        if not self.base.forgotten([person.person_id]):
            return person
        if not self.forgotten:
            raise Refused(f"{person.name} is left out, having been forgotten here: --forgotten brings them back")
        return replace(person, person_id=new_id())

    def _checked_cases(self, batch: list[ArchivedCase], person: Person | None) -> Iterator[tuple[Case, Crop]]:
        held = self.base.fields(keys.CASES, (each.case.case_id for each in batch))
        for each in batch:
            case = each.case
            try:
                if (case.kind == "stranger") != (person is None):
                    raise Refused(f"case {case.case_id} is filed in the wrong place")
                if case.case_id not in held:
                    texts = {name: printable(getattr(case, name)) for name in ("by", "origin", "fingerprint")}
                    owner = person.person_id if person else None
                    yield replace(case, person_id=owner, added=_past(case.added), **texts), self.reader.crop(each)
            except Refused as refusal:
                self.counts.refused.append(str(refusal))

    def _store(self, person: Person | None, cases: list[tuple[Case, Crop]]) -> None:
        def work(edit: Edit) -> tuple[bool, int]:
            if person and self.base.fields(keys.GONE, [person.person_id]):
                raise Refused(f"{person.name} was forgotten or merged during the import")
            new_person = bool(person and not self.base.person(person.person_id))
            if person and new_person:
                if person.ref and (holder := self.base.with_ref(person.ref)):
                    raise Refused(f"{person.name} is left out: {holder.name} has their ref, {person.ref}, here")
                edit.put_person(person)
            photos = self.base.fingerprints(person.person_id) if person else {}
            held = self.base.fields(keys.CASES, (case.case_id for case, _ in cases))
            fresh = [
                (case, crop)
                for case, crop in cases
                if case.case_id not in held and not (case.kind == "face" and case.fingerprint in photos)
            ]
            for case, crop in fresh:
                edit.add_case(case, crop, {})
            return new_person, len(fresh)

        new_person, added = self.base.edit("import", self.by, work)
        self.counts.people += new_person
        self.counts.cases += added


def _checked_person(person: Person) -> Person:
    try:
        for moment in (person.expires, *(astuple(person.unlisted) if person.unlisted else ())):
            if moment:
                _past(moment)
        return Person(
            person.person_id,
            new_name(made_visible(person.name)),
            _past(person.created),
            printable(person.consent, 100 * LONGEST_NOTE) if person.consent else None,
            person.expires,
            ref=clean_name(person.ref, "ref") if person.ref else None,
            groups=clean_groups(person.groups),
            roster=clean_name(person.roster, "roster") if person.roster and person.ref else None,
            roster_photo=person.roster_photo,
            unlisted=person.unlisted,
        )
    except Refused as refusal:
        raise Refused(f"person {person.person_id}: {refusal}") from None


def _past(moment: str) -> str:
    """A time from an archive, held to the present so that it cannot outlast retention."""
    try:
        seconds(moment)
    except ValueError:
        raise Refused(f"{moment} is not a time") from None
    return min(moment, now())
