"""The rule that turns a retrieval into a name."""

from collections.abc import Mapping

import numpy as np

from facecase.events import Candidate, Decision
from facecase.methods import Retrieval, scores

MARGIN = 1.0
"""In strength: the lead that tells two people apart, and the room above the threshold that makes a match plain."""


def decide(retrieval: Retrieval, names: Mapping[str, str], needed: float, method: str) -> Decision:
    """Names the best hit if it has the `needed` strength and a clear lead. Owners without a name are passed over."""
    hits = [hit for hit in retrieval.hits if hit.owner in names]
    candidates = [Candidate(names[hit.owner], hit.owner, scores.score(hit.strength)) for hit in hits]
    best, second, *_ = *(hit.strength for hit in hits), -np.inf, -np.inf
    reason = retrieval.reason
    if best >= needed and best - second < MARGIN:
        reason = reason or "two enrolled people match about equally well"
    named = candidates[0] if best >= needed and not reason else None
    return Decision(
        status="unclear" if reason else "known" if named else "unknown",
        person=named.person if named else None,
        person_id=named.person_id if named else None,
        score=candidates[0].score if candidates else 0.0,
        candidates=candidates,
        method=method,
        occlusion=retrieval.occlusion,
        reason=reason,
    )
