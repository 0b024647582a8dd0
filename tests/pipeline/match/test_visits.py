"""What is said of a visit, and when."""

import json
from types import SimpleNamespace

import pytest
from msgspec.structs import replace

from benchmarks.lingering import stay
from facecase import methods
from facecase.cases.decision import NEAR_MISS, OUTRANKED
from facecase.cases.recogniser import Recogniser
from facecase.events import NO_FACE, kind
from facecase.methods.lbp.layout import LAYOUTS
from facecase.pipeline.match.decider import APPROACHING, FADED
from facecase.pipeline.match.judge import CaseJudge
from facecase.pipeline.match.lessons import Lessons
from facecase.pipeline.match.visit import LOST, REFLECTED
from facecase.pipeline.wire import Look
from facecase.settings.lbp import Lbp
from tests.support.scripted import ADA, BOB, NO_LOOK, NOBODY, OTHER, POOR, PROFILE, Scene
from tests.support.site import GRACE

both_kinds_of_method = pytest.mark.parametrize("averages", [True, False])
BODY = {"body": (0, 0, 200, 300)}
BACK = BODY | {"turned": True}


@both_kinds_of_method
@pytest.mark.parametrize(
    ("looks", "said"),
    [
        ([ADA] * 20, ["Ada"]),
        ([ADA, ADA], ["Ada"]),
        ([ADA] + [NO_LOOK] * 10, ["Ada"]),
        ([NOBODY] * 5, ["unknown"]),
        ([NOBODY], ["unknown"]),
        ([NOBODY | {"confidence": 0.72}], []),
        ([{"ada": 30}, NOBODY, NOBODY], ["unclear"]),
        ([{"ada": 30}, NOBODY], ["unclear"]),
        ([NOBODY, {"ada": 30}, NOBODY, NOBODY], ["unclear"]),
        ([NOBODY, {"ada": 30}] * 2, ["Ada"]),
        ([{"ada": 5.2}, {"ada": 5.2}, {"ada": 2}], ["unclear"]),
        ([{"ada": 20} | POOR] * 30, ["unclear"]),
        ([POOR] * 9 + [ADA] * 3, ["Ada"]),
        ([POOR] * 30 + [ADA] * 3, ["unclear", "Ada"]),
        ([ADA] * 3 + [ADA | POOR] * 30, ["Ada"]),
        ([ADA] * 3 + [NOBODY] + [ADA] * 3, ["Ada"]),
        ([{"ada": 5.2}] * 3 + [{"ada": 4.6}] * 9, ["Ada"]),
        ([{"ada": 5.2}] * 3 + [{"ada": 2}] * 9, ["Ada", "unclear"]),
        ([{"ada": 4}] * 3 + [ADA] * 3, ["Ada"]),
        ([NOBODY] * 5 + [{"bob": 4.5}, NOBODY] * 9, ["unknown"]),
        ([NOBODY] * 5 + [ADA] * 4, ["unknown", "Ada"]),
    ],
)
def test_what_a_visit_announces(looks, said, averages):
    assert Scene(averages).walk(*looks).said() == said


@pytest.mark.parametrize(
    ("looks", "reason"),
    [
        ([{"ada": 4.5}] * 30, NEAR_MISS),
        ([NOBODY | {"landmarks": PROFILE}] * 30, "seen in profile"),
        ([NOBODY | {"confidence": 0.75, "quality": 0.25}] * 30, "barely a face"),
        ([NOBODY | {"width": 30, "quality": 0.1}] * 30, "too small to rule out the enrolled people"),
        ([NOBODY | POOR] * 30, "too blurred"),
        ([ADA] * 6 + [NOBODY] * 30, FADED),
    ],
)
def test_a_face_that_may_be_an_enrolled_persons_is_never_unknown(looks, reason):
    scene = Scene().walk(*looks)
    assert "unknown" not in scene.said()
    assert [(each.status, each.reason) for each in scene.events("left")] == [("unclear", reason)]


def test_a_profile_can_be_named_and_a_masked_stranger_is_unknown():
    assert Scene().walk(*[ADA | {"landmarks": PROFILE}] * 3).said() == ["Ada"]
    assert Scene().walk(*[NOBODY | {"confidence": 0.72, "hidden": ["mouth"]}] * 20).said() == ["unknown"]


def approach(seconds, strength):
    return [{"ada": strength(step), "width": round(26 * 1.03**step), "quality": 0.3} for step in range(seconds * 10)]


def test_someone_walking_up_is_not_a_stranger_on_the_way():
    scene = Scene().walk(*approach(4, lambda step: 2 if step < 30 else 12))
    assert [each.person or each.reason for each in scene.events()] == [APPROACHING, "Ada"]
    assert Scene().walk(*approach(4, lambda step: 2)).said() == ["unclear", "unknown"]


@pytest.mark.parametrize("width", [30, 45, 100])
def test_a_stranger_who_stands_facing_the_camera_is_unknown_within_two_seconds(width):
    standing = NOBODY | {"width": width}
    assert Scene().frame(2, a=standing).frame(15, a=standing | NO_LOOK).said() == ["unknown"]


@both_kinds_of_method
def test_a_name_comes_with_the_second_look_or_the_third_if_it_is_narrow(averages):
    assert Scene(averages).frame(2, a=ADA).said() == ["Ada"]
    scene = Scene(averages).frame(2, a={"ada": 5.2})
    assert (scene.said(), scene.visits.curious(), scene.visits.settled()) == ([], ["a"], [])
    assert scene.frame(a={"ada": 5.2}).said() == ["Ada"]
    assert (scene.frame(4, a=ADA).visits.curious(), scene.visits.settled()) == ([], ["a"])


@both_kinds_of_method
def test_lingering_gives_a_stranger_no_more_chances_but_a_plain_match_still_counts(averages):
    scene = Scene(averages).frame(100, a={"ada": 3}).frame(8, a={"ada": 5.9})
    assert scene.said() == ["unknown"]
    assert scene.frame(4, a=ADA).said() == ["unknown", "Ada"]
    assert scene.frame(500, a={"ada": 5.9}).said() == ["unknown", "Ada"]


@both_kinds_of_method
@pytest.mark.parametrize(
    ("looks", "left"),
    [
        ([ADA] * 6 + [NOBODY | OTHER] * 2, ["Ada", "unknown"]),
        ([ADA] * 6 + [BOB | OTHER] * 2, ["Ada", "Bob"]),
        ([NOBODY] * 6 + [ADA | OTHER] * 2, ["unknown", "Ada"]),
        ([NOBODY] * 6 + [NOBODY | OTHER] * 2, ["unknown", "unknown"]),
        ([ADA] * 6 + [POOR | OTHER] * 30, ["Ada", "unclear"]),
        ([ADA] * 6 + [POOR | OTHER] * 10 + [ADA], ["Ada"]),
        ([ADA] * 6 + [OTHER | {"landmarks": PROFILE}] * 10 + [ADA], ["Ada"]),
        ([ADA] * 6 + [NOBODY | OTHER, ADA] * 5, ["Ada"]),
    ],
)
def test_another_face_on_the_same_track_is_another_visit(looks, left, averages):
    scene = Scene(averages).walk(*looks)
    assert scene.said() == left
    assert sorted(scene.said("left")) == sorted(left)
    assert len({each.track for each in scene.events()}) == len(left)
    assert max(each.duration for each in scene.events("left")) >= 0.5


@pytest.mark.parametrize(
    ("looks", "kept"),
    [
        ([NOBODY | OTHER | {"quality": 1.0}, ADA, ADA, ADA], ADA),
        ([NOBODY | {"quality": 1.0}, ADA, ADA, ADA], ADA),  # the comparer cannot tell them apart
        ([ADA, ADA, NOBODY | {"quality": 1.0}, ADA, ADA], ADA),
        ([ADA | {"quality": 1.0}, NOBODY, NOBODY, NOBODY, NOBODY], NOBODY),
        ([ADA, ADA | {"quality": 1.0}] + [ADA] * 9, ADA | {"quality": 1.0}),
    ],
)
def test_a_visit_keeps_the_best_look_that_supports_its_decision(looks, kept):
    scene = Scene().walk(*looks)
    assert len(scene.events("left")) == 1
    assert {json.loads(each.look.description.data) == kept for each in scene.news if each.look} == {True}


def test_hidden_parts_are_announced_only_when_they_change_for_good():
    masked = ADA | {"hidden": ["mouth"]}
    events = [each.event for each in Scene().walk(ADA, ADA, ADA, masked, ADA, masked, masked, masked).news]
    assert [(kind(each), each.occlusion.hidden) for each in events[1:]] == [
        ("identity", []),
        ("identity", ["mouth"]),
        ("left", ["mouth"]),
    ]
    assert [each.seq for each in events] == [1, 2, 3, 4]
    assert events[-1].duration == pytest.approx(0.7)


def by_place(scene, what="identity"):
    said = {}
    for each in scene.events(what):
        said.setdefault(each.box[0], []).append(each.person or each.reason or each.status)
    return said


WEAKER, BESIDE = {"ada": 6.5}, {"x": 300}


def test_the_weaker_of_two_faces_of_one_person_is_unclear():
    scene = Scene().frame(30, a=WEAKER, b=ADA | BESIDE).frame(40)
    assert by_place(scene) == by_place(scene, "left") == {0: [OUTRANKED], 300: ["Ada"]}


def test_a_moment_beside_ones_own_poster_does_not_bar_the_name():
    scene = Scene().frame(5, a=WEAKER, b=ADA | BESIDE).walk(WEAKER, WEAKER)
    assert by_place(scene) == {0: [OUTRANKED, "Ada"], 300: ["Ada"]}


def test_a_look_alike_does_not_get_the_name_when_its_live_owner_leaves():
    scene = Scene().frame(5, a=WEAKER, b=ADA | BESIDE | {"live": True}).walk(WEAKER, WEAKER)
    assert by_place(scene) == {0: [OUTRANKED], 300: ["Ada"]}


def test_a_live_face_comes_before_a_picture_and_before_a_back():
    assert by_place(Scene().frame(5, a=WEAKER, b=ADA | BESIDE | {"live": False})) == {0: ["Ada"], 300: [OUTRANKED]}
    scene = Scene().frame(3, b=ADA | BODY | BESIDE).frame(5, a=WEAKER, b=BACK | BESIDE)
    assert by_place(scene) == {0: ["Ada"], 300: ["Ada", OUTRANKED]}


def test_two_equal_faces_do_not_pass_the_name_back_and_forth():
    scene = Scene()
    for turn in range(6):
        scene.frame(4, a={"ada": 8.2 - turn % 2 * 0.4}, b={"ada": 8} | BESIDE)
    assert by_place(scene) == {0: ["Ada"], 300: [OUTRANKED]}


@pytest.mark.parametrize(("face", "said"), [({}, REFLECTED), (OTHER, "unknown")])
def test_a_fainter_copy_of_a_face_in_view_is_no_stranger(face, said):
    scene = Scene().frame(30, a=ADA, b=NOBODY | BESIDE | face | {"quality": 0.4}).frame(40)
    assert by_place(scene) == {0: ["Ada"], 300: [said]}


def test_a_face_in_view_is_judged_again_when_its_person_is_enrolled_or_forgotten():
    scene = Scene().frame(3, a={"cy": 9})
    scene.judge.names["cy"] = "Cy"
    assert [news.event.person for news in scene.visits.reconsider()] == ["Cy"]
    del scene.judge.names["cy"]
    assert [(news.event.status, news.event.candidates) for news in scene.visits.reconsider()] == [("unknown", [])]


def test_someone_who_shows_no_face_is_unclear_at_once_with_their_latest_picture():
    scene = Scene().frame(a=BACK | {"picture": b"first"})
    assert [(each.reason, each.body) for each in scene.events()] == [(NO_FACE, BODY["body"])]
    assert scene.visits.reconsider() == []
    scene.walk(BACK, BACK | {"picture": b"better"}, BACK)
    assert [(each.look, each.picture) for each in scene.news[1:]] == [(None, b"first"), (None, b"better")]


def test_a_visit_keeps_its_name_while_its_body_is_followed():
    scene = Scene().walk(BACK | {"picture": b"back"}, *[ADA | BODY] * 3, *[POOR | OTHER | BODY] * 30, *[BACK] * 50)
    assert (scene.said(), scene.said("left")) == (["unclear", "Ada"], ["Ada"])
    assert len({each.track for each in scene.events()}) == 1
    assert not any(each.picture for each in scene.news[2:])


@pytest.mark.parametrize(("then", "said"), [(ADA, ["Ada"]), (NOBODY | OTHER, ["unknown"]), (POOR | OTHER, [])])
def test_a_name_is_dropped_where_two_people_cross_until_a_face_shows(then, said):
    scene, crossed = Scene().frame(3, a=ADA | BODY), {"doubted": 0.4}
    scene.frame(3, a=BACK | crossed)
    assert scene.visits.curious() == ["a"]
    scene.frame(3, a=then | BODY | crossed)
    assert [each.person or each.reason or each.status for each in scene.events()] == ["Ada", LOST, *said]


def test_a_flagged_picture_a_new_zone_and_the_file_reach_the_events():
    zones = {"porch": [(0, 0), (0.5, 0), (0.5, 1), (0, 1)], "hall": [(0.5, 0), (1, 0), (1, 1), (0.5, 1)]}
    scene = Scene(zones=zones)
    scene.file = "monday.mp4"
    scene.walk(ADA, ADA, ADA | {"live": True}, ADA | {"live": False}, NO_LOOK | {"live": False, "x": 400})
    assert [(each.live, each.zones) for each in scene.events()] == [
        (None, ["porch"]),
        (False, ["porch"]),
        (False, ["porch", "hall"]),
    ]
    assert scene.events()[-1].media_time == 0.5
    assert {each.event.file for each in scene.news} == {"monday.mp4"}


@pytest.mark.parametrize(
    ("method", "descriptor"), [("cells", "fitted"), ("eyestrip", "fitted"), *(("lbp", each) for each in LAYOUTS)]
)
def test_twelve_identical_looks_are_one_visit_under_every_method(site, looks, method, descriptor):
    settings = replace(site.settings, method=method, lbp=Lbp(descriptor=descriptor))
    judge, face = CaseJudge(Recogniser(site.base, settings, methods.load(settings))), looks.of(GRACE)[0]
    look = Look(face, 0.9, None, methods.load(settings).describer().describe(face))
    events = stay(SimpleNamespace(judge=judge, lessons=Lessons(judge, 72)), [look], 12, 0.3)
    assert [kind(each) for each in events] == ["identity", "left"]


@pytest.mark.parametrize(("wavering", "said"), [(3, [["nose", "mouth"]]), (4, [["nose", "mouth"], ["nose"]])])
def test_a_cover_that_seems_to_shrink_is_believed_only_once_every_look_agrees(wavering, said):
    scene = Scene().walk(*[ADA | {"hidden": ["nose", "mouth"]}] * 3, *[ADA | {"hidden": ["nose"]}] * wavering)
    assert [each.event.occlusion.hidden for each in scene.news if kind(each.event) == "identity"] == said
