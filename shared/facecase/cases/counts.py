"""How much the base holds, for the page and the metrics."""

import msgspec

from facecase.store import keys
from facecase.store.store import Store


class Counts(msgspec.Struct, frozen=True):
    """`cases` leaves out the `vetoes`. `waiting` visits make up `groups`, and `reviews` are not yet applied."""

    people: int
    cases: int
    vetoes: int
    events: int
    crops: int
    waiting: int
    groups: int
    reviews: int


def counts(base: Store) -> Counts:
    people, cases, vetoes, events, amended, *rest = base.ask_all(
        [
            ("HLEN", keys.PEOPLE),
            ("HLEN", keys.CASES),
            ("ZCARD", keys.VETOES),
            ("XLEN", keys.EVENTS),
            ("ZCARD", keys.AMENDED),
            ("ZCARD", keys.KEPT),
            ("ZCARD", keys.WAITING),
            ("ZCARD", keys.QUEUE),
            ("XLEN", keys.REVIEWS),
        ],
        at_once=True,
    )
    return Counts(people, cases - vetoes, vetoes, events + amended, *rest)
