"""Says whom each row of a roster means, what would change, and who is no longer listed. It reads no photo."""

import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from msgspec.structs import replace

from facecase.cases.people import changed
from facecase.cases.records import Person, Unlisted, last_day, now
from facecase.enrolling.offered import OfferedFace
from facecase.enrolling.roster.report import RosterChange, RosterOptions
from facecase.enrolling.roster.rows import Row
from facecase.errors import Doubtful, Refused
from facecase.events import new_id, timestamp
from facecase.names import name_key, printable, search_words

_FEW, _MANY = 3, 50


@dataclass
class Step:
    """One person before and after. `row` is None for someone who is dropped, and `face` is a photo to store."""

    row: Row | None
    old: Person | None
    new: Person
    face: OfferedFace | None = None

    def change(self) -> RosterChange:
        old, new = self.old, self.new
        if self.row is None:
            details = [f"no longer named, and forgotten after {_day(new.expires)}"]
        elif old is None:
            details = [f"groups: {', '.join(new.groups)}"] * bool(new.groups)
            details += [f"expires: {_day(new.expires)}"] * bool(new.expires)
            details += ["no photo, so not recognised yet"] * (not self.face)
        else:
            said = {
                "listed again": old.unlisted,
                "taken over": old.roster != new.roster,
                f"renamed from {old.name}": old.name != new.name,
                f"ref: {new.ref}": old.ref != new.ref,
                f"groups: {_listed(old.groups)} → {_listed(new.groups)}": old.groups != new.groups,
                f"expires: {_day(new.expires)}": old.own_expiry != new.expires,
                "consent note": old.consent != new.consent,
                "new photo": old.roster_photo != new.roster_photo,
            }
            details = [text for text, applies in said.items() if applies]
        return RosterChange(
            "drop" if self.row is None else "update" if old else "add",
            self.row.number if self.row else None,
            new.ref or "",
            new.name,
            new.person_id,
            tuple(details),
        )


def refusal(row: Row, reason: Refused | str) -> RosterChange:
    ref, name = (printable(text, 200) for text in (row.ref, row.name))
    return RosterChange("refuse", row.number, ref, name, None, (printable(str(reason)),), isinstance(reason, Doubtful))


@dataclass
class Plan:
    """`listed` has a step for each good row, whether or not it changes anything."""

    listed: list[Step] = field(default_factory=list)
    dropped: list[Step] = field(default_factory=list)
    refused: list[RosterChange] = field(default_factory=list)
    members: int = 0

    @property
    def drops_many(self) -> bool:
        """Many are more than 50, more than 3 if that is over a tenth, or everyone."""
        count = len(self.dropped)
        return count > min(_MANY, max(_FEW, self.members / 10)) or 0 < count == self.members


def plan(rows: list[Row], people: list[Person], options: RosterOptions) -> Plan:
    """The person of a refused row stays as they are. A row whose expiry date has passed counts as absent."""
    finder = _Finder(rows, people, options)
    result, kept, refused_names = Plan(), set(), set()
    for row in rows:
        try:
            if row.problem:
                raise Refused(row.problem)
            if (expires := row.fields.get("expires")) and expires <= now():
                continue
            old = finder.person(row)
        except Refused as reason:
            result.refused.append(refusal(row, reason))
            refused_names.add(name_key(row.name))
            kept.add(_without_zeros(row.ref))
            continue
        start = old or Person(new_id(), row.fields["name"], now())
        fields = {"roster": options.list_name, "unlisted": None, "expires": start.own_expiry} | row.fields
        result.listed.append(Step(row, old, changed(start, **fields)))
    listed = {step.new.person_id for step in result.listed}
    for person in people:
        if _is_member(person, options) and not person.unlisted:
            result.members += 1
            spared = _without_zeros(person.ref or "") in kept or name_key(person.name) in refused_names
            if person.person_id not in listed and not spared:
                result.dropped.append(Step(None, person, _dropped(person, options.grace_days)))
    return result


class _Finder:
    def __init__(self, rows: list[Row], people: list[Person], options: RosterOptions) -> None:
        self._options = options
        self._by_ref = {name_key(person.ref): person for person in people if person.ref}
        refs = {name_key(row.ref) for row in rows}
        missing = (each for ref, each in self._by_ref.items() if ref not in refs and _is_member(each, options))
        self._missing = {_without_zeros(person.ref or ""): person for person in missing}
        self._rows_called = Counter(_words(row.name) for row in rows)
        self._without_ref = defaultdict(list)
        for person in people:
            if not person.ref:
                self._without_ref[_words(person.name)].append(person)

    def person(self, row: Row) -> Person | None:
        if holder := self._by_ref.get(name_key(row.ref)):
            if not _is_member(holder, self._options) and not self._options.adopt:
                whence = f"the list {holder.roster}" if holder.roster else "no roster"
                raise Refused(f"{holder.name} has this ref and came from {whence}: adopt them to take them over")
            return holder
        if other := self._missing.get(_without_zeros(row.ref)):
            raise Refused(f"{other.name} has the ref {other.ref}: format the column as text, so that it keeps zeros")
        if not self._options.adopt:
            return None
        found = self._without_ref.get(_words(row.ref)) or self._without_ref.get(_words(row.name), [])
        if found and (len(found) > 1 or self._rows_called[_words(found[0].name)] > 1):
            raise Refused("several people have this name: give the right one this ref, and then adopt them")
        return found.pop() if found else None


def _is_member(person: Person, options: RosterOptions) -> bool:
    return name_key(person.roster or "") == name_key(options.list_name)


def _dropped(person: Person, grace_days: float) -> Person:
    end = timestamp(time.time() + grace_days * 86_400)
    return replace(person, unlisted=Unlisted(now(), person.expires), expires=min(end, person.expires or end))


def _without_zeros(ref: str) -> str:
    return name_key(ref).lstrip("0")


def _words(name: str) -> tuple[str, ...]:
    return tuple(sorted(search_words(name)))


def _listed(groups: tuple[str, ...]) -> str:
    return ", ".join(groups) or "none"


def _day(expires: str | None) -> str:
    return last_day(expires) if expires else "never"
