"""What the case base says now of a stored visit's face. People may have been enrolled or ruled out since the visit."""

from typing import TYPE_CHECKING

import msgspec

from facecase.cases.base import CaseBase
from facecase.cases.records import Case
from facecase.events import Candidate
from facecase.methods import Description
from facecase.store import keys
from facecase.visits.records import kept_look

if TYPE_CHECKING:
    from facecase.cases.recogniser import Recogniser


class Hindsight(msgspec.Struct, frozen=True):
    """`candidates` are the people whom the face resembles, best first, and `named` is true where the first would be
    named. `vetoes` are the reviews' cases that resemble it, and `ruled_out` the names of those whom they keep out.
    """

    named: bool = False
    candidates: list[Candidate] = []
    vetoes: list[Case] = []
    ruled_out: list[str] = []


def hindsight(base: CaseBase, recogniser: "Recogniser", track: str) -> Hindsight:
    """Compares a visit's kept face with the cases of today. It is empty where no face is kept."""
    if not (look := kept_look(base, track)) or not look.shows_face:
        return Hindsight()
    recogniser.refresh()
    is_current = look.method_key == recogniser.method.key
    description = Description(look.description) if is_current else recogniser.describer.describe(look.crop.face())
    retrieval, similar = recogniser.examine(description)
    decision = recogniser.decide(retrieval)
    cases = base.records(keys.CASES, similar, Case).values()
    vetoes = [case for case in cases if case.kind != "face"]
    alike = {case.person_id for case in cases if case.kind == "face" and case.person_id}
    candidates = [
        each for each in decision.candidates if each.person_id in alike or each.person_id == decision.person_id
    ]
    kept_out = base.persons(alike - {hit.owner for hit in retrieval.hits}) if vetoes else {}
    return Hindsight(decision.status == "known", candidates, vetoes, sorted(each.name for each in kept_out.values()))
