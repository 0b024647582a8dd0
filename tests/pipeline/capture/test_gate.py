import math

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from facecase.pipeline.capture.gate import INTERVAL, Gate
from facecase.pipeline.wire import Feedback
from facecase.settings.pipeline import Camera
from facecase.vision.picture import Picture

BLANK = Picture(np.zeros((8, 8), np.uint8), np.zeros((4, 4), np.uint8), np.zeros((4, 4), np.uint8), True, True)
rates = st.sampled_from([2, 5, 6, 8, 10, 12, 15, 20, 25, 29.97, 30, 50, 60])


def sampled(rate, keys, frames):
    gate, numbers = Gate(Camera("clip.mp4")), []
    for number in range(frames):
        if gate.is_due(number / rate, Feedback()):
            gate.regions(BLANK, number / rate, Feedback(), unchanged=True)
            numbers.append(number)
        if number in keys:
            gate.key_frame(number / rate, 1 / rate)
    return numbers


@given(rates, st.sets(st.integers(0, 600), max_size=20))
def test_key_frames_never_widen_the_gap_between_samples(rate, keys):
    assert np.diff([-1, *sampled(rate, keys, 600), 600]).max() <= math.ceil(INTERVAL * rate)


@given(rates, st.integers(1, 5))
def test_regular_key_frames_are_sampled_at_little_cost(rate, seconds):
    keys = range(0, round(rate * seconds) * 10, round(rate * seconds))
    numbers = sampled(rate, keys, keys.stop)
    assert set(keys[2:]) <= set(numbers)
    assert len(numbers) <= 10 * (seconds / INTERVAL + 1) + 1


def test_a_stream_of_key_frames_is_sampled_no_more_often():
    assert sampled(25, range(250), 250) == sampled(25, (), 250)
