"""Reviews and their results, as they travel through the two public streams. See docs/reviews.md."""

import itertools
import time
from collections.abc import Iterable, Sequence
from typing import get_args

import msgspec

from facecase.cases.records import Case, Change, local_user
from facecase.errors import Refused
from facecase.settings import Settings
from facecase.store import keys
from facecase.store.store import Pipe, Store, is_entry_id
from facecase.visits.records import Verdict, VisitRecord

LARGEST_IMAGE = 64_000_000
_LONGEST_TEXT = 4000
MOST_VISITS = 2000
_KEY_SECONDS = 3600
_FLAGS = ("force", "group", "new")
_TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False, "": False}

_PUSH_ONCE = """
local id = redis.call('GET', KEYS[2]) or redis.call('XADD', KEYS[1], '*', unpack(ARGV, 2))
redis.call('SET', KEYS[2], id, 'EX', ARGV[1])
return id
"""


class Review(msgspec.Struct, frozen=True, kw_only=True):
    """A verdict on the face of an `event` or an `image`, or the `undo` of an earlier `review`.

    `group` extends it to the earlier visits of the event's queue group or, with `visits`, to those tracks of the group.
    `new` makes a new person, even a namesake. `seen` is the verdict that the sender saw on the visit, or the id of the
    review that gave it, or "none". The review is refused if that has changed.
    """

    verdict: Verdict = "confirm"
    person: str | None = None
    person_id: str | None = None
    event: str | None = None
    image: bytes | None = None
    review: str | None = None
    reviewer: str | None = None
    force: bool = False
    group: bool = False
    new: bool = False
    seen: str | None = None
    visits: tuple[str, ...] | None = None


class Result(msgspec.Struct, frozen=True, omit_defaults=True):
    """`status` is applied or refused. `case` now stands for the face: a new one, or a near-duplicate kept before.

    `forcible` says that the same review with `force` would overrule this refusal.
    """

    review: str
    status: str
    reason: str | None = None
    case: str | None = None
    person_id: str | None = None
    new_person: bool = False
    forcible: bool = False


class Outcome(msgspec.Struct, frozen=True, omit_defaults=True):
    """A review's result, and what undoing it needs: the case that it made, the visits as they were, and the cases
    that it removed. Those are kept without their pictures and authors, which only the visits and the audit log hold.

    The review's entry in the audit log is the first after `logged_after`.
    """

    result: Result
    undoable: bool = False
    made: str | None = None
    visits: tuple[VisitRecord, ...] = ()
    overruled: tuple[Case, ...] = ()
    logged_after: str | None = None


def parse_review(fields: dict[bytes, bytes]) -> Review:
    """Raises `Refused` with a reason that quotes nothing of the entry, so that no stray name is kept."""
    values: dict[str, object] = {}
    for key, raw in fields.items():
        name = key[:20].decode(errors="replace").lower()
        if name not in Review.__struct_fields__:
            raise Refused(f"unknown field: a review takes {', '.join(Review.__struct_fields__)}")
        values[name] = _value(name, raw)
    verdict = str(values.pop("verdict", None) or "confirm").lower()
    if verdict not in get_args(Verdict):
        raise Refused(f"unknown verdict: use one of {', '.join(get_args(Verdict))}")
    review = msgspec.convert(values | {"verdict": verdict}, Review)
    if problem := _problem(review):
        raise Refused(problem)
    return review


def _value(name: str, raw: bytes) -> object:
    if len(raw) > (limit := {"image": LARGEST_IMAGE, "visits": 33 * MOST_VISITS}.get(name, _LONGEST_TEXT)):
        raise Refused(f"{name} is longer than {limit:,} bytes")
    if name == "image":
        return raw
    try:
        text = raw.decode().strip()
    except UnicodeDecodeError:
        raise Refused(f"{name} is not UTF-8 text") from None
    if name in _FLAGS:
        if text.lower() not in _TRUTH:
            raise Refused(f"{name} must be 1 or 0")
        return _TRUTH[text.lower()]
    if name == "visits":
        return text.replace(",", " ").split()
    if not text and name != "reviewer":  # an unset shell variable must not confirm whoever the event named
        raise Refused(f"{name} is empty")
    return text


def _problem(review: Review) -> str | None:
    if review.verdict == "undo":
        return None if is_entry_id(review.review or "") else "undo needs `review`: the id that XADD gave that review"
    if (review.event is None) == (review.image is None):
        return "give either `event` or `image`"
    if review.verdict == "discard" and not review.event:
        return "discard needs `event`"
    if review.verdict == "stranger" and (review.person or review.person_id):
        return "a stranger has no `person`: to rule out one person, use the verdict `not`"
    if review.seen and not (review.seen in ("none", *get_args(Verdict)) or is_entry_id(review.seen)):
        return "`seen` is a verdict, a review's id, or none"
    if not review.event and (review.seen or review.visits is not None):
        return "`seen` and `visits` go with `event`"
    if review.new and (review.verdict != "confirm" or not review.person or review.person_id):
        return "`new` goes with the verdict confirm and a `person`"
    return None


def submit(base: Store, review: Review, key: str | None = None) -> str:
    """Pushes a review as any Redis client would, and returns its id.

    Sent again within an hour with the same `key`, it is not pushed twice, and the first id comes back.
    """
    fields = msgspec.structs.asdict(review) | {"reviewer": review.reviewer or local_user()}
    given = {name: _bytes(value) for name, value in fields.items() if value is not None and value is not False}
    with base.redis() as client:
        if key is None:
            return client.xadd(keys.REVIEWS, given).decode()
        words = itertools.chain(*given.items())
        return client.eval(_PUSH_ONCE, 2, keys.REVIEWS, keys.review_key(key), _KEY_SECONDS, *words).decode()


def _bytes(value: str | bytes | bool | Sequence[str]) -> bytes:
    if isinstance(value, bool | bytes):
        return b"1" if value is True else bytes(value)
    return (value if isinstance(value, str) else " ".join(value)).encode(errors="surrogatepass")


def outcome(base: Store, review_id: str) -> Outcome | None:
    return base.parse(base.ask("GET", keys.outcome(review_id)), Outcome) if is_entry_id(review_id) else None


def reviewers(base: Store, review_ids: Iterable[str]) -> dict[str, str]:
    """Who gave each of these reviews, for as long as the audit log says so."""
    ids = [review_id for review_id in set(review_ids) if is_entry_id(review_id)]
    outcomes = (base.parse(raw, Outcome) for raw in base.ask_all(("GET", keys.outcome(each)) for each in ids))
    starts = ((found and found.logged_after) or each for each, found in zip(ids, outcomes, strict=True))
    pages = base.ask_all(("XRANGE", keys.CHANGES, start, "+", "COUNT", 2) for start in starts)
    changes = (base.parse(fields.get(b"json", b""), Change) for page in pages for _, fields in page)
    return {change.review: change.by for change in changes if change and change.review and change.review in ids}


def result(base: Store, review_id: str, wait: float = 0) -> Result | None:
    """A review's result, or None if nothing has applied it within `wait` seconds."""
    deadline, seen = time.monotonic() + wait, base.last_entry(keys.RESULTS)
    while not (found := outcome(base, review_id)) and (left := deadline - time.monotonic()) > 0:
        if news := base.entries(keys.RESULTS, seen, block=left):
            seen = news[-1][0]
    return found.result if found else None


def settle(pipe: Pipe, settings: Settings, settled: Outcome) -> None:
    """Queues the writes that end a review: its entry, with its name and picture, gives way to a result."""
    review_id, kept_for = settled.result.review, max(60, round(settings.retention.event_days * 86_400))
    pipe.xdel(keys.REVIEWS, review_id)
    pipe.set(keys.outcome(review_id), msgspec.json.encode(settled), ex=kept_for)
    pipe.xadd(keys.RESULTS, result_fields(settled.result))


def result_fields(found: Result) -> dict[bytes, bytes]:
    fields = msgspec.structs.asdict(found) | {
        "new_person": int(found.new_person) if found.status == "applied" else None,
        "forcible": 1 if found.forcible else None,
    }
    return {name.encode(): str(value).encode() for name, value in fields.items() if value is not None}
