import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from skimage import data
from skimage.feature import local_binary_pattern

from facecase.methods.lbp import descriptors
from facecase.methods.lbp.distances import local_distances, masked_distances
from facecase.methods.lbp.patterns import histograms

pictures = arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, min_side=5, max_side=50), fill=st.nothing())
seeds = st.integers(0, 2**32)


def codes(image):
    return histograms(image, 1).argmax(2)


def differences(image):
    """Each of the 8 interpolated neighbours less its centre, rounded so that a tie is 0."""
    image, (height, width) = np.pad(image.astype(float), 1), image.shape
    found = []
    for angle in np.arange(8) * np.pi / 4:
        (top, down), (left, right) = (divmod(round(each, 5), 1) for each in (-2 * np.sin(angle), 2 * np.cos(angle)))
        corners = (
            (down if y else 1 - down)
            * (right if x else 1 - right)
            * np.roll(image, (-int(top + y), -int(left + x)), (0, 1))
            for y in (0, 1)
            for x in (0, 1)
        )
        found.append((sum(corners) - image)[3 : height - 1, 3 : width - 1].round(9))
    return np.array(found)


def plain_codes(image):
    bits = differences(image) >= 0
    ones, starts = bits.sum(0), bits & ~np.roll(bits, 1, 0)
    uniform = 8 * ones - 7 + -starts.argmax(0) % 8
    return np.select([starts.sum(0) > 1, ones == 0, ones == 8], [58, 0, 57], uniform)


def counts(labels):
    return np.bincount(labels.ravel(), minlength=59)


@pytest.mark.parametrize("image", [data.camera(), data.astronaut()[..., 1], data.brick()])
def test_codes_are_scikit_images_but_for_diagonal_ties_which_it_leaves_to_rounding(image):
    same = codes(image) == local_binary_pattern(image, 8, 2, "nri_uniform")[2:-2, 2:-2]
    assert same[(differences(image)[1::2] != 0).all(0)].all()
    assert same.mean() > 0.97


@given(pictures, st.sampled_from([1, 64]))
def test_codes_agree_with_numpy(image, coarseness):
    assert np.array_equal(codes(image // coarseness), plain_codes(image // coarseness))


@given(seeds)
def test_codes_of_signed_floats_agree_with_numpy(seed):
    image = np.random.default_rng(seed).standard_normal((20, 45), np.float32)
    assert np.array_equal(codes(image), plain_codes(image))


@given(pictures, st.integers(1, 12))
def test_histograms_count_whole_squares(image, side):
    labels, found = plain_codes(image), histograms(image, side)
    assert found.shape == (labels.shape[0] // side, labels.shape[1] // side, 59)
    for y, x in np.ndindex(found.shape[:2]):
        assert np.array_equal(found[y, x], counts(labels[y * side :, x * side :][:side, :side]))


def test_descriptors_are_the_papers():
    picture = data.camera()[100:200, 180:280]
    single, multi, projected = descriptors.single(picture), descriptors.multi(picture), descriptors.projected(picture)
    assert (single.size, multi.size, projected.size) == (3776, 10620, 5400)
    labels = codes(picture)
    assert np.array_equal(single[8 * 2 + 5], counts(labels[24:36, 60:72]))
    for unit, (y, x) in enumerate(np.ndindex(6, 6)):
        whole = labels[16 * y :, 16 * x :][:16, :16]
        parts = whole[:8, :8], whole[:8, 8:], whole[8:, :8], whole[8:, 8:], whole
        assert np.array_equal(multi[unit], np.concatenate([counts(part) for part in parts]))


def test_a_flat_unit_does_not_wrap_around():
    assert descriptors.multi(np.full((100, 100), 7, np.uint8))[:, 4 * 59 + 57].tolist() == [255] * 36


def test_projection_keeps_local_distances_and_never_changes():
    a, b = data.camera()[100:200, 180:280], data.astronaut()[70:170, 170:270, 1]
    before, after = (
        local_distances(describe(a).reshape(1, -1), describe(b))
        for describe in (descriptors.multi, descriptors.projected)
    )
    assert np.mean(after / before) == pytest.approx(1, abs=0.1)
    assert np.abs(after / before - 1).max() < 0.4
    assert descriptors.projected(np.zeros((100, 100), np.uint8))[0, :4].tolist() == [147, 143, 114, 89]


@given(seeds, st.integers(0, 9), st.integers(1, 64), st.integers(1, 295), st.floats(0, 1))
def test_distances_agree_with_numpy(seed, cases, count, numbers, shown):
    rng = np.random.default_rng(seed)
    units = rng.choice(np.array([0, 1, 77, 255], np.uint8), (cases + 1, count, numbers))
    visible = rng.random((cases + 1, count)) < shown
    rows = np.hstack([units.reshape(cases + 1, -1), visible])[1:]
    expected, shared = ((units[1:].astype(int) - units[0]) ** 2).sum(2), visible[1:] & visible[0]
    assert np.array_equal(local_distances(rows, units[0]), expected)
    totals, counted = masked_distances(rows, units[0], visible[0])
    assert np.allclose(totals, (expected * shared).sum(1))
    assert np.array_equal(counted, shared.sum(1))
