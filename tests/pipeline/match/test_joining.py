"""One visit a person: tracks that are joined, and those that must not be."""

import pytest

from tests.support.scripted import ADA, BOB, NO_LOOK, NOBODY, OTHER, Scene

PASSING = BOB | {"x": 150, "face": "Bob's"}
MISSING = {"missing": True}


def hidden_by_bob(before, after, frames=15):
    scene = Scene().frame(5, a=before, bob=PASSING).frame(frames, bob=PASSING)
    return [each for each in scene.frame(5, b=after, bob=PASSING).frame(40).events("left") if each.box[0] != 150]


@pytest.mark.parametrize("who", [ADA, NOBODY])
def test_someone_hidden_for_a_moment_has_one_visit(who):
    (left,) = hidden_by_bob(who, who | {"x": 300})
    assert (left.duration, left.box[0]) == (pytest.approx(2.4), 300)


@pytest.mark.parametrize(
    ("before", "after", "frames"),
    [
        (ADA, NOBODY | OTHER, 15),
        (ADA, NOBODY, 15),  # like her visit, but nothing like her cases
        (ADA, ADA | {"width": 20}, 1),  # far smaller at once
        (ADA, ADA | {"x": 600}, 1),  # nobody is that quick
        (ADA, ADA, 35),  # gone for too long
        (ADA, ADA | {"live": False}, 15),  # a picture of her
    ],
)
def test_what_is_not_joined(before, after, frames):
    assert len({each.track for each in hidden_by_bob(before, after, frames)}) == 2


def test_two_enrolled_people_are_not_joined_however_alike():
    scene = Scene().frame(5, a=ADA).frame(3, a=MISSING, b=BOB | {"ada": 3}).frame(40)
    assert sorted(scene.said("left")) == ["Ada", "Bob"]


def test_a_face_that_resembles_two_hidden_people_continues_neither():
    scene = Scene().frame(5, a=NOBODY, b=NOBODY | {"x": 120}).frame(5, a=MISSING, b=MISSING | {"x": 120}, c=NOBODY)
    assert len(scene.frame(40).events("left")) == 3


def test_two_alike_who_were_in_view_together_are_not_joined():
    small = NOBODY | {"width": 60, "quality": 0.3}
    scene = Scene().frame(6, a=small, b=small | {"x": 90}).frame(5, a=MISSING | small, b=small | {"x": 90})
    assert len(scene.frame(40).events("left")) == 2


def test_two_tracks_that_take_turns_at_one_face_are_one_visit():
    scene = Scene().frame(5, a=ADA).frame(3, a=MISSING, b=ADA).frame(3, a=ADA, b=MISSING).frame(40)
    assert (scene.said(), scene.said("left")) == (["Ada"], ["Ada"])


def test_a_track_that_passes_to_another_face_and_back_gives_each_one_visit():
    scene = Scene().walk(*[ADA] * 5, *[NOBODY | OTHER] * 5, *[ADA] * 5)
    assert sorted(scene.said("left")) == ["Ada", "unknown"]


@pytest.mark.parametrize(("quality", "said"), [(0.3, "unclear"), (0.9, "unknown")])
def test_a_face_that_is_hidden_before_it_was_seen_well_is_no_stranger(quality, said):
    scene = Scene().frame(5, a=NOBODY | {"quality": quality}, bob=PASSING).frame(30, bob=PASSING)
    assert scene.said("left") == [said]


def test_two_who_leave_together_hide_neither():
    scene = Scene().frame(5, a=ADA, bob=PASSING).frame(3, a=MISSING, bob=PASSING | MISSING).frame()
    assert scene.said("left") == ["Ada", "Bob"]


@pytest.mark.parametrize("first", [NO_LOOK, OTHER | {"poor": "too blurred"}])
def test_the_next_person_on_a_track_that_was_empty_never_wears_the_last_ones_name(first):
    body = {"body": (0, 0, 200, 300)}
    scene = Scene().frame(5, a=ADA | body).frame(12, a=MISSING | body).frame(2, a=first | body)
    assert scene.visits.in_view() == []
    ada, stranger = sorted(scene.walk(*[NOBODY | OTHER | body] * 3).events("left"), key=lambda each: each.media_time)
    assert (ada.person, ada.media_time, stranger.status) == ("Ada", 0.5, "unknown")


def test_a_name_does_not_follow_its_track_onto_a_much_larger_face_until_a_look_bears_it_out():
    near = {"width": 220}
    assert Scene().walk(ADA, ADA, near | NO_LOOK, NO_LOOK | {"width": 150}).events("left")[0].box[2] == 100
    scene = Scene().frame(2, a=ADA).frame(a=near | NO_LOOK)
    assert (scene.visits.in_view(), scene.visits.curious()) == ([], ["a"])
    assert [each.box[2] for each in scene.frame(a=ADA | near).visits.in_view()] == [220]


def test_a_face_that_shows_where_its_own_body_was_taken_to_be_turned_away_goes_on_with_the_visit():
    back = {"body": (0, 0, 200, 300), "turned": True}
    scene = Scene().frame(3, a=ADA).frame(3, a=back).frame(3, a=back, b=ADA).frame(40)
    assert (scene.said(), scene.said("left")) == (["Ada"], ["Ada"])


def test_only_a_visit_that_ends_in_company_waits_and_its_name_does_not():
    assert Scene().frame(5, a=ADA).frame().said("left") == ["Ada"]
    scene = Scene().frame(3, bob=PASSING).frame(a=ADA, bob=PASSING).frame(bob=PASSING | NO_LOOK)
    assert (scene.said(), scene.said("left")) == (["Bob", "Ada"], [])
    assert [each.event.person for each in scene.visits.close("stopped", 1)[:-1]] == ["Ada", "Bob"]
