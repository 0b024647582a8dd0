from msgspec.structs import replace

from facecase.cases.decision import TIED
from facecase.events import Candidate
from facecase.visits.merging import merge_people
from facecase.visits.queue import review_queue
from facecase.visits.records import find_visit, visits
from tests.support.stored import add_person, identity, noise_face, store


def test_a_merge_names_only_the_visits_that_the_duplicate_alone_left_unclear(site, base, settings):
    ada, twin, bob = (add_person(base, name) for name in ("Ada", "Ada L", "Bob"))

    def unclear(*scored, reason=TIED):
        candidates = [Candidate(person.name, person.person_id, score) for person, score in scored]
        event = replace(identity(), status="unclear", reason=reason, candidates=candidates)
        return store(base, settings, event, noise_face())

    settled = [unclear((ada, 0.7), (twin, 0.69)), unclear((twin, 0.7), (ada, 0.69), (bob, 0.3))]
    still_open = [
        unclear((ada, 0.7), (twin, 0.695), (bob, 0.69)),
        unclear((bob, 0.7), (twin, 0.69)),
        unclear((twin, 0.7), (ada, 0.69), reason="too small"),
    ]
    judged = unclear((ada, 0.7), (twin, 0.69))
    assert site.review(event=judged.id, verdict="discard").status == "applied"

    merge_people(base, twin.person_id, ada.person_id)
    assert {visit.event.id for visit in visits(base, person_id=ada.person_id)} == {event.id for event in settled}
    assert {visit.event.id for group in review_queue(base) for visit in group.visits} == {
        each.id for each in still_open
    }
    assert find_visit(base, judged.id).record.status == "unclear"
