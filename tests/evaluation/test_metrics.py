import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from facecase.evaluation.metrics import Trial, cmc, equal_error, figures, highest_to_refuse, named_at

SCORES = st.lists(st.sampled_from([-math.inf, 0.1, 0.2, 0.3, 0.4, 0.5]), min_size=1, max_size=30).map(np.array)


@given(SCORES, SCORES, st.sampled_from([0.01, 0.1, 0.5]))
def test_named_at_and_equal_error_agree_with_trying_every_threshold(right, strangers, rate):
    errors = [((strangers >= t).mean(), (right < t).mean()) for t in np.arange(0.05, 0.6, 0.1)]
    assert named_at(right, strangers, rate) == pytest.approx(max(1 - frr for far, frr in errors if far <= rate))
    assert equal_error(right, strangers) == pytest.approx(min(max(pair) for pair in errors))


def test_equal_error_of_two_normal_distributions():
    rng = np.random.default_rng(0)
    assert equal_error(rng.normal(2, 1, 50_000), rng.normal(0, 1, 50_000)) == pytest.approx(0.1587, abs=0.004)


def test_a_small_example_counted_out():
    probes = [
        Trial.of("a", {"a": 0.9, "b": 0.2}, clear=True, named=True),
        Trial.of("b", {"b": 0.45}, clear=True),
        Trial.of("c", {"a": 0.8, "b": 0.6, "c": 0.5}, clear=True, named=True),
        Trial("d"),
    ]
    strangers = [Trial.of("v", {"a": 0.7}, True, True), Trial.of("w", {"a": 0.4}, True)]
    strangers += [Trial.of("x", {"a": 0.9}, clear=False), Trial.of("y", {"b": 0.1}, True), Trial("z")]
    got = figures(probes, strangers, 0.2)
    expected = {"rank1": 0.5, "named_at_rate": 0.5, "eer": 0.4, "frr": 0.75, "misnamed": 0.25, "far": 0.2, "tsr": 5 / 9}
    assert {name: figure.value for name, figure in got.items()} == pytest.approx(expected, abs=1e-5)
    assert all(figure.low <= figure.value <= figure.high for figure in got.values())
    assert cmc(probes) == [0.5, 0.5] + [0.75] * 8


def test_intervals_allow_for_few_people_and_for_no_errors():
    strangers = [Trial(str(n)) for n in range(100)]
    many, few = (
        figures([Trial(str(n % people), rank=n % 2) for n in range(200)], strangers, 0.01) for people in (200, 4)
    )
    assert few["rank1"].high - few["rank1"].low > 3 * (many["rank1"].high - many["rank1"].low)
    assert many["far"].high == pytest.approx(0.037, abs=0.001)


@pytest.mark.parametrize("count", [597, 598, 1000, 5000])
def test_a_threshold_is_proposed_only_as_far_as_the_strangers_prove_it(count):
    highest = highest_to_refuse(np.arange(count), 0.005)
    named = -1 if highest is None else count - 1 - highest
    assert stats.beta.ppf(0.95, named + 2, count - named - 1) > 0.005
    assert highest is None or stats.beta.ppf(0.95, named + 1, count - named) <= 0.005
