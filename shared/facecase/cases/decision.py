"""The rules that turn what a face retrieves into a status and a name. Photos and visits share them."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
from msgspec.structs import replace

from facecase.events import Candidate, Decision
from facecase.methods import Retrieval, scores

MARGIN = 1.0
"""In strength: the lead that tells two people apart, and the room above the threshold that makes a match plain."""
NEAR = 1.0
"""In strength: a match that misses the threshold by less is too near to call the face a stranger's."""

NEAR_MISS = "nearly matches an enrolled person"
TIED = "two enrolled people match about equally well"
OUTRANKED = "another face matches the same person better"
RULED_OUT = "a review ruled out the person whom this face matches"

D = TypeVar("D", bound=Decision)


def decide(retrieval: Retrieval, names: Mapping[str, str], needed: float, method: str) -> Decision:
    """Names the best hit if it has the `needed` strength and a clear lead. Owners without a name are passed over."""
    hits = [hit for hit in retrieval.hits if hit.owner in names]
    candidates = [Candidate(names[hit.owner], hit.owner, scores.score(hit.strength)) for hit in hits]
    best, second, *_ = *(hit.strength for hit in hits), -np.inf, -np.inf
    reason = retrieval.reason
    if best >= needed and best - second < MARGIN:
        reason = reason or TIED
    elif needed - NEAR <= best < needed:
        reason = reason or NEAR_MISS
    named = candidates[0] if best >= needed and not reason else None
    return Decision(
        status="unclear" if reason else "known" if named else "unknown",
        person=named.person if named else None,
        person_id=named.person_id if named else None,
        score=candidates[0].score if candidates else 0.0,
        candidates=candidates,
        method=method,
        occlusion=retrieval.occlusion,
        reason=reason or (RULED_OUT if not named and retrieval.ruled_out >= needed else None),
    )


def unclear(decision: D, reason: str) -> D:
    """The decision without its name, and with the reason why."""
    return replace(decision.unnamed(), status="unclear", reason=reason)


def outranked(decisions: Sequence[Decision]) -> dict[int, int]:
    """One person is not two faces at once. Give the surest face first: each later face with a name that is taken
    comes back by its place, with the place of the face that keeps the name."""
    holders: dict[str, int] = {}
    return {
        place: holder
        for place, decision in enumerate(decisions)
        if decision.person_id and (holder := holders.setdefault(decision.person_id, place)) != place
    }
