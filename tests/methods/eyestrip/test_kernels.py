import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.polynomial import Polynomial
from skimage.feature import local_binary_pattern
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from benchmarks import eyestrip_plain
from facecase.methods.eyestrip import contourlet, patches
from facecase.methods.eyestrip.discriminant import fisher_axes, scatter
from facecase.methods.eyestrip.strip import HEIGHT, WIDTH, log_light
from facecase.methods.eyestrip.weber import weber_histograms
from facecase.settings.eyestrip import EyeStrip

sides = st.integers(6, 40)
pictures = arrays(np.float32, st.tuples(sides, sides), elements=st.integers(-256, 256).map(lambda n: n / 128))
seeds = st.integers(0, 2**32 - 1)


def speckled(seed):
    return np.random.default_rng(seed).integers(0, 256, (HEIGHT, WIDTH), np.uint8)


def reconstruct(bands):
    """The inverse transform. Its prototype S meets Bezout's relation with ours: A(x)·S(x) + A(−x)·S(−x) = 1."""
    synthesis = Polynomial([0.5, 0.5]) * Polynomial([2**0.5, 4 - 3 * 2**0.5, 2 * 2**0.5 - 3])
    down, across = np.meshgrid(*(2 * np.pi * np.fft.fftfreq(side) for side in bands.shape[1:]), indexing="ij")
    filters = []
    for step in (1, 2, 4):
        fan = contourlet.SHARPEN((np.cos(step * down) - np.cos(step * across)) / 2)
        quadrant = contourlet.SHARPEN(-np.sin(step * down) * np.sin(step * across))
        filters += [synthesis(first * fan) * synthesis(second * quadrant) for first in (1, -1) for second in (1, -1)]
    return np.fft.ifft2((np.fft.fft2(bands[:-1]) * filters).sum(axis=0)).real + bands[-1]


@given(pictures)
def test_the_transform_loses_nothing(picture):
    bands = contourlet.decompose(picture)
    assert bands.shape == (13, *picture.shape)
    np.testing.assert_allclose(reconstruct(bands), picture, atol=1e-5)


@given(pictures, st.tuples(st.integers(-9, 9), st.integers(-9, 9)), st.booleans())
def test_the_transform_is_shift_invariant(picture, shift, added):
    moved = contourlet.decompose(np.roll(picture, shift, (0, 1)), added)
    np.testing.assert_allclose(moved, np.roll(contourlet.decompose(picture, added), shift, (1, 2)), atol=1e-5)


@given(pictures)
def test_the_transform_agrees_with_convolution(picture):
    np.testing.assert_allclose(contourlet.decompose(picture), eyestrip_plain.decompose(picture, False), atol=1e-5)


@given(pictures)
def test_addition_sums_the_directions_of_each_level(picture):
    apart = contourlet.decompose(picture)
    summed = [*apart[:-1].reshape(3, 4, *picture.shape).sum(axis=1), apart[-1]]
    np.testing.assert_allclose(contourlet.decompose(picture, added=True), summed, atol=1e-5)


@pytest.mark.parametrize("level", range(3))
@pytest.mark.parametrize(("direction", "waves"), [(0, (-16, 36)), (1, (16, 36)), (2, (-36, 16)), (3, (36, 16))])
def test_each_sub_band_takes_one_scale_and_direction(level, direction, waves):
    down, across = np.mgrid[:128, :128] * 2 * np.pi / 128 / 2**level
    energy = contourlet.decompose(np.cos(waves[0] * down + waves[1] * across).astype(np.float32)).var(axis=(1, 2))
    assert energy.argmax() == 4 * level + direction


@given(pictures, st.integers(1, 4), st.floats(0.5, 60), st.floats(0.05, 1))
def test_weber_histograms_agree_with_numpy(band, cell, gain, floor):
    expected = eyestrip_plain.weber_histograms(band, cell, gain, floor)
    np.testing.assert_allclose(weber_histograms(band, cell, gain, floor), expected, atol=0.003 * cell**2)


def test_a_ramp_fills_one_weber_bin():
    """It rises by 2 across each pixel's neighbours, and is nowhere brighter or darker than their mean."""
    counts = weber_histograms(np.tile(np.arange(6, dtype=np.float32), (6, 1)), 4, 1, 1).reshape(8, 3)
    assert counts[4, 1] == pytest.approx(16 * 2**0.5) == counts.sum()


@given(seeds)
def test_a_strips_histograms_agree_with_scipy(seed):
    strip = speckled(seed)
    ours = patches.patch_histograms(strip, EyeStrip())
    np.testing.assert_allclose(ours, eyestrip_plain.patch_histograms(strip), atol=1e-3)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern` to floating-point")
def test_the_lbp_ablation_counts_scikit_images_codes():
    strip = speckled(0)
    finest = contourlet.decompose(log_light(np.pad(strip, ((10, 10), (16, 16)), "symmetric")), added=True)[0]
    codes = local_binary_pattern(finest, 8, 2, "nri_uniform")[10:-10, 16:-16].astype(int)
    shares = np.outer(patches.ROW_SHARES[1].repeat(4), patches.COLUMN_SHARES[2].repeat(4))
    expected = np.bincount(codes.ravel(), shares.ravel(), 59)
    ours = patches.patch_histograms(strip, EyeStrip(texture="lbp"))[1 * 8 + 2, :59] ** 2
    assert ours / ours.sum() == pytest.approx(expected / expected.sum(), abs=1e-3)


@pytest.mark.parametrize(
    ("addition", "texture", "size"), [(True, "weber", 4 * 24), (False, "weber", 13 * 24), (False, "lbp", 13 * 59)]
)
def test_each_patch_has_a_histogram_a_band(addition, texture, size):
    assert patches.patch_histograms(speckled(0), EyeStrip(addition, texture)).shape == (24, size)


@given(seeds)
def test_fisher_axes_agree_with_scikit_learn(seed):
    rng = np.random.default_rng(seed)
    labels = np.arange(3).repeat(30)
    vectors = (rng.normal(size=(3, 5)) * 2)[labels] + rng.normal(size=(90, 5)) * rng.uniform(0.5, 2, 5)
    means, within = scatter(vectors, labels)
    ours = fisher_axes(np.cov(means.T), within / 90, 2)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(vectors, labels).scalings_[:, :2]
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-3)
