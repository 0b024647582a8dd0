"""Carries out a roster: checks the photos that are new, and writes the changes."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from facecase.cases.base import CaseBase
from facecase.cases.crops import Crop, fingerprint
from facecase.cases.edit import Edit
from facecase.cases.recogniser import Recogniser
from facecase.cases.records import Case, Person, RosterPhoto, now
from facecase.enrolling.check import FaceCheck, SomeoneElse
from facecase.enrolling.offered import OfferedFace, offered_face
from facecase.enrolling.roster.files import RosterFiles
from facecase.enrolling.roster.plan import Plan, Step, plan, refusal
from facecase.enrolling.roster.report import RosterChange, RosterOptions, RosterReport
from facecase.enrolling.roster.rows import Row, read_rows
from facecase.errors import Doubtful, Refused
from facecase.events import new_id
from facecase.host.parallel import in_order
from facecase.methods.examiner import Examiner
from facecase.names import clean_name, printable, search_words
from facecase.store import keys
from facecase.store.store import batches
from facecase.vision.finding import Ambiguous
from facecase.vision.photos import read_photo

_BATCH = 100
_REUSED = ". If the ref has passed to someone else, forget its earlier holder first"

Models = Callable[[], tuple[Examiner, Recogniser]]
"""Called only if a photo is new, so that a run which changes nothing loads no model."""

Progress = Callable[[list[Step]], Iterable[Step]]


def apply_roster(
    base: CaseBase,
    models: Models,
    files: RosterFiles,
    options: RosterOptions,
    by: str | None = None,
    progress: Progress = iter,
) -> RosterReport:
    """Raises `Refused` for a file that cannot be read, and `Doubtful` for one that drops many, before any change.

    `progress` wraps the list of rows that have a new photo, as `tqdm` does.
    """
    if not 0 <= options.grace_days <= 3650:
        raise Refused("the grace period must be from 0 to 3,650 days")
    options = replace(options, list_name=clean_name(options.list_name, "list's name"))
    planned = plan(read_rows(files.content, options), base.people(), options)
    if planned.drops_many and not (options.drop_many or options.dry_run):
        raise Doubtful(f"this would drop {len(planned.dropped)} of the roster's {planned.members} people")
    if not options.dry_run:
        base.warn_unless_durable()
    run = _Run(base, files, options, by, planned)
    with_photo, without = run.sort_by_photo()
    run.store(planned.dropped + [step for step in without if step.new != step.old])
    if with_photo:
        examiner, recogniser = models()
        run.store(run.checked(with_photo, examiner, recogniser, progress), examiner.method.key)
    changes = sorted(run.changes, key=lambda change: (change.row is None, change.row, change.person))
    return RosterReport(changes, sum(step.new == step.old for step in without), planned.drops_many)


class _Run:
    def __init__(
        self, base: CaseBase, files: RosterFiles, options: RosterOptions, by: str | None, planned: Plan
    ) -> None:
        self.changes = list(planned.refused)
        self._base = base
        self._files = files
        self._options = options
        self._by = by
        self._plan = planned

    def sort_by_photo(self) -> tuple[list[Step], list[Step]]:
        """The steps whose photo file is new, and those that need none read. Others are refused."""
        named = [step for step in self._plan.listed if _row(step).photo]
        with_photo, without = [], []
        for step in (step for step in self._plan.listed if not _row(step).photo):
            if step.old and self._may_be_a_newcomer(step.old, step.new):
                doubt = Doubtful(f"this ref was {step.old.name}'s, and the row has no photo to show who it is{_REUSED}")
                self.changes.append(refusal(_row(step), doubt))
            else:
                without.append(step)
        marks = list(in_order(lambda step: fingerprint(self._files.photo(_row(step).photo)), named))
        uses = Counter(marks)
        for step, mark in zip(named, marks, strict=True):
            if self._files.alone and _keeps_photo(step):
                without.append(step)
            elif isinstance(mark, Refused):
                self._refuse_photo(step, mark)
            elif step.new.roster_photo and step.new.roster_photo.file == mark:
                without.append(step)
            elif uses[mark] > 1 and not self._options.force:
                self._refuse_photo(step, Doubtful("another row has the same photo"))
            else:
                with_photo.append(step)
        return with_photo, without

    def _may_be_a_newcomer(self, old: Person, new: Person) -> bool:
        """Whether a wholly different name would go on a face. Adopted people often had a stand-in name."""
        if self._options.force or old.name == new.name or old.roster != new.roster:
            return False
        unrelated = set(search_words(old.name)).isdisjoint(search_words(new.name))
        return unrelated and bool(self._base.fingerprints(old.person_id))

    def checked(
        self, steps: list[Step], examiner: Examiner, recogniser: Recogniser, progress: Progress
    ) -> Iterator[Step]:
        """The steps whose new photo passes the check, with its face."""

        def examine(step: Step) -> tuple[str, OfferedFace]:
            content = self._files.photo(_row(step).photo)
            return fingerprint(content), offered_face(examiner, read_photo(content), self._options.face)

        recogniser.refresh()
        check = FaceCheck(self._base, examiner.settings, recogniser)
        check.expect(len(steps))
        check.ignored = {step.new.person_id for step in self._plan.dropped}
        for step, examined in zip(progress(steps), in_order(examine, steps), strict=True):
            if isinstance(examined, Refused):
                several = Refused("it shows several faces: crop it to one")
                self._refuse_photo(step, several if isinstance(examined, Ambiguous) else examined)
                continue
            mark, face = examined
            likeness = check.likeness(face.face, face.description)
            try:
                if not self._options.force:
                    check.judge(likeness, step.old.person_id if step.old else None, check.matches(likeness))
            except Doubtful as doubt:
                self._refuse_photo(step, doubt if isinstance(doubt, SomeoneElse) else Doubtful(f"{doubt}{_REUSED}"))
                continue
            check.admit(likeness, step.new.person_id, step.new.name)
            yield Step(step.row, step.old, replace(step.new, roster_photo=RosterPhoto(mark, face.fingerprint)), face)

    def _refuse_photo(self, step: Step, reason: Refused) -> None:
        self.changes.append(refusal(_row(step), type(reason)(f"{_row(step).photo[:200]}: {reason}")))

    def store(self, steps: Iterable[Step], method_key: str = "") -> None:
        for batch in batches(steps, _BATCH):
            if self._options.dry_run:
                self.changes += [replace(step.change(), person_id=step.old and step.old.person_id) for step in batch]
            else:
                self.changes += self._write(batch, method_key)

    def _write(self, steps: list[Step], method_key: str) -> list[RosterChange]:
        def work(edit: Edit) -> list[RosterChange]:
            stored = self._base.records(keys.PEOPLE, (step.new.person_id for step in steps), Person)
            changes = []
            for step in steps:
                current = stored.get(step.new.person_id)
                if current == step.new:  # the connection broke after an attempt that went through
                    changes.append(step.change())
                elif current != step.old or self._base.with_ref(step.new.ref or "") not in (None, current):
                    details = ("someone changed this person meanwhile: run the roster again",)
                    changes.append(replace(step.change(), action="refuse", details=details))
                else:
                    edit.put_person(step.new, step.old)
                    if step.face:
                        self._replace_photo(edit, step, step.face, method_key)
                    changes.append(step.change())
            return changes

        return self._base.edit("roster", self._by, work)

    def _replace_photo(self, edit: Edit, step: Step, face: OfferedFace, method_key: str) -> None:
        """Only the roster's own earlier photo goes. Faces from reviews and from `enroll` stay."""
        held = self._base.fingerprints(step.old.person_id) if step.old else {}
        earlier = step.old.roster_photo.face if step.old and step.old.roster_photo else None
        if earlier in held and earlier != face.fingerprint and (case := self._base.case(held[earlier])):
            edit.drop_case(case)
        if face.fingerprint not in held:
            origin = printable(f"roster: {_row(step).photo}")
            case = Case(new_id(), "face", step.new.person_id, now(), edit.by, origin, face.fingerprint)
            edit.add_case(case, Crop.of(face.face), {method_key: face.description.data})


def _keeps_photo(step: Step) -> bool:
    """Under a new name the ref may have passed to someone else, which only the photo can show."""
    return bool(step.old and step.old.roster_photo and step.old.name == step.new.name)


def _row(step: Step) -> Row:
    assert step.row
    return step.row
