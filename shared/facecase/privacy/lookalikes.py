"""Finds a person's face where it is kept without their name: unrecognised visits, and vetoes."""

from collections.abc import Callable
from typing import get_args

from msgspec.structs import replace

from facecase import methods
from facecase.cases.base import CaseBase
from facecase.cases.recogniser import RESEMBLANCE
from facecase.cases.records import Person
from facecase.methods import Description, Method
from facecase.settings import MethodName, Settings
from facecase.store import keys
from facecase.store.store import batches
from facecase.visits.records import kept_look, visit_records


def lookalikes(base: CaseBase, settings: Settings, person: Person) -> tuple[list[str], list[str]]:
    """The tracks and the vetoes that resemble a person, by the descriptions that are cached. No model is loaded."""
    vetoes = [veto.case_id for veto in base.vetoes() if veto.person_id != person.person_id]
    kept = batches(base.texts("ZRANGE", keys.KEPT, 0, -1), 1000)
    nameless = [visit.track for tracks in kept for visit in visit_records(base, tracks) if not visit.person_id]
    if not vetoes and not nameless:
        return [], []
    in_use = base.texts("SMEMBERS", keys.METHODS)
    each_method = (methods.load(replace(settings, method=name)) for name in get_args(MethodName))
    judges = {method.key: _judge(base, method, person) for method in each_method if method.key in in_use}
    tracks = [
        track
        for track in nameless
        if (seen := kept_look(base, track))
        and (resembles := judges.get(seen.method_key))
        and resembles(Description(seen.description))
    ]
    cases = {
        case_id
        for key, resembles in judges.items()
        for case_id, description in base.descriptions(key, vetoes).items()
        if resembles(description)
    }
    return tracks, list(cases)


def _judge(base: CaseBase, method: Method, person: Person) -> Callable[[Description], bool]:
    index = method.index()
    for case_id, description in base.descriptions(method.key, base.fingerprints(person.person_id).values()).items():
        try:
            index.add(case_id, person.person_id, description)
        except ValueError:
            base.skip("description")
    index.refit()

    def resembles(description: Description) -> bool:
        try:
            return any(hit.resemblance >= RESEMBLANCE for hit in index.search(description, 1).hits)
        except ValueError:
            return False

    return resembles
