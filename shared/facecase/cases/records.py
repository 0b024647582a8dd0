"""The records of the case base, stored as JSON. Times are spelt as in events, so they sort as text."""

import getpass
import os
import time
from datetime import datetime
from typing import Annotated, Literal

import msgspec

from facecase.events import timestamp

Id = Annotated[str, msgspec.Meta(pattern=r"\A[0-9a-f]{32}\Z")]
Time = Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{4}-[0-9]{2}-[0-9]{2}T[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3}Z\Z")]
Kind = Literal["face", "not", "stranger"]


class Unlisted(msgspec.Struct, frozen=True, omit_defaults=True):
    """When a person was dropped from their roster, and the expiry date that they had until then."""

    since: Time
    expires: Time | None = None


class RosterPhoto(msgspec.Struct, frozen=True):
    """The fingerprints of the photo file that a roster gave, and of the case that was made from it."""

    file: str
    face: str


class Person(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """Someone who is enrolled. `ref` is the site's own id for them, such as a badge number. No two people share one.

    `merged` holds the ids of people merged into this one. It and `former_names` let forgetting find every trace.
    `roster` names the roster that they came from, and `unlisted` is set once it no longer has them.
    """

    person_id: Id
    name: str
    created: Time
    consent: str | None = None
    expires: Time | None = None
    former_names: tuple[str, ...] = ()
    merged: tuple[Id, ...] = ()
    ref: str | None = None
    groups: tuple[str, ...] = ()
    roster: str | None = None
    roster_photo: RosterPhoto | None = None
    unlisted: Unlisted | None = None

    @property
    def ids(self) -> tuple[str, ...]:
        return self.person_id, *self.merged

    @property
    def own_expiry(self) -> str | None:
        """`expires`, leaving aside a roster's grace period."""
        return self.unlisted.expires if self.unlisted else self.expires


class Case(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A stored face: of `person_id`, or a veto, which is `not` that person or a `stranger` to everyone.

    `by` added it at `added`, from `origin`: a file, an event or a review. Equal `fingerprint`s mean the same photo.
    """

    case_id: Id
    kind: Kind
    person_id: Id | None
    added: Time
    by: str
    origin: str
    fingerprint: str


class Change(msgspec.Struct, frozen=True, omit_defaults=True):
    """One entry of the audit log, which matchers and integrations follow too. It holds ids, never names.

    `after` is the `change_id` of the entry before, so that a follower can tell when it has missed one.
    """

    change_id: str
    after: str
    time: str
    by: str
    action: str
    people: tuple[str, ...] = ()
    cases: tuple[str, ...] = ()
    review: str | None = None
    subject: str | None = None
    """The camera or the token, where one of those was changed."""


def now() -> str:
    return timestamp(time.time())


def seconds(moment: str) -> float:
    """The Unix time of a stored time."""
    return datetime.fromisoformat(moment).timestamp()


def last_day(expires: str) -> str:
    """The local date just before an expiry time, as YYYY-MM-DD."""
    return datetime.fromtimestamp(seconds(expires) - 0.001).date().isoformat()


def local_user() -> str:
    """The audit log's 'who' for a command or a Python caller."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return f"uid {os.getuid()}"
