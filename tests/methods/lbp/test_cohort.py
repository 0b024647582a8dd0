import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from facecase.methods import cohort
from facecase.methods.table import CaseTable


def table_of(owners):
    table = CaseTable((), np.uint8)
    for case, owner in enumerate(owners):
        table.add(str(case), str(owner), 0)
    return table


@given(st.lists(st.tuples(st.integers(0, 60), st.sampled_from(["", *"abcd"])), min_size=40))
def test_the_table_follows_any_changes(changes):
    table, held = CaseTable((), np.int32), {}
    for value, (case, owner) in enumerate(changes, 1):
        if owner:
            table.add(str(case), owner, value)
            held[str(case)] = owner, value
        else:
            table.remove(str(case))
            held.pop(str(case), None)
    assert dict(zip(table.cases, zip(table.owners, table.rows, strict=True), strict=True)) == held
    assert all(table[case] == value for case, (_, value) in held.items())
    newest = dict(sorted(held.values()))
    assert table.rows[table.best(table.rows, 3)].tolist() == sorted(newest.values(), reverse=True)[:3]


def test_a_removed_row_is_wiped():
    table = CaseTable((2,), np.uint8)
    table.add("first", "a", [1, 2])
    table.add("second", "b", [3, 4])
    memory = table.rows
    table.remove("first")
    assert memory.tolist() == [[3, 4], [0, 0]]


@pytest.mark.parametrize(
    ("owners", "cases", "mean", "spread", "standard"),
    [(1, 1, 0, 1, True), (3, 8, 0, 1, True), (60, 1, 3, 2, True), (3, 1, -900, 40, False), (30, 4, -900, 40, False)],
)
def test_strangers_are_no_stronger_than_their_chance(owners, cases, mean, spread, standard):
    table, rng = table_of(list(range(owners)) * cases), np.random.default_rng(0)
    best = [cohort.hits(table, rng.normal(mean, spread, len(table)), 1, standard=standard)[0] for _ in range(4000)]
    assert 0.001 < np.mean([hit.strength > np.log10(owners / 0.05) for hit in best]) < 0.06


def test_cases_unlike_the_probe_do_not_lower_the_bar():
    (alone,) = cohort.hits(table_of("a"), np.array([3.0]), 1)
    assert cohort.hits(table_of("abcdef"), np.array([3.0, *[-5] * 5]), 1) == [alone]


@pytest.mark.parametrize("scores", [[], [9.0], [9.0, 1], [9.0, 1, 1]])
def test_scores_on_no_known_scale_need_a_cohort_with_a_spread(scores):
    hits = cohort.hits(table_of(range(len(scores))), np.array(scores), 5, standard=False)
    assert [hit.strength for hit in hits] == [0] * len(scores)
