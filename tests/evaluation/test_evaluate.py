import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from facecase.evaluation import baselines, protocols
from facecase.evaluation.metrics import Trial
from facecase.evaluation.report import report
from facecase.evaluation.samples import Sample, Split
from facecase.evaluation.shots import Shooting
from facecase.evaluation.trials import Trials, try_method
from facecase.methods import scores
from facecase.synthetic import covers
from facecase.synthetic.portraits import NAMES, portrait
from facecase_services.cli.setup import evaluate
from tests.evaluation.test_splits import YALE


def lines(done, kind=None):
    return [line for line in map(json.loads, done.stdout.splitlines()) if kind in (None, line["type"])]


def test_the_options_offer_all_that_the_library_has():
    assert set(evaluate.COVERS) == set(covers.KINDS)
    assert set(evaluate.BASELINES) == set(baselines.BASELINES)
    assert set(evaluate.PROTOCOLS) == set(protocols.PROTOCOLS)


@pytest.mark.parametrize("baseline", baselines.BASELINES.values())
@pytest.mark.parametrize("people", [2, 12])
@pytest.mark.filterwarnings("ignore")
def test_each_baseline_tells_noisy_histograms_apart(baseline, people):
    rng = np.random.default_rng(0)
    labels = np.repeat(np.arange(people), 3)
    cases, probes = rng.poisson(rng.uniform(1, 9, (people, 200))[labels], (2, len(labels), 200)).astype(np.float32)
    assert baseline(cases, labels)(probes).argmax(axis=1).tolist() == labels.tolist()


@pytest.mark.parametrize(
    ("strengths", "proven", "above"),
    [([3.0] + [2.0] * 999, True, 2.0), ([2.0] * 100, False, 4.0), ([6.0] + [2.0] * 99, False, 6.0)],
)
def test_few_strangers_can_raise_the_threshold_but_only_many_can_lower_it(strengths, proven, above):
    trials = Trials("cells", 10, threshold=4.0)
    trials.probes["bare"] = [Trial.of("a", {"a": 5.0}, True)]
    trials.strangers["easy"] = [Trial.of(str(n), {"a": 1.0}, True) for n in range(600)]
    trials.strangers["hard"] = [Trial.of(str(n), {"a": each}, True) for n, each in enumerate(strengths)]
    line = report(trials, 0.01, 0.005)[-1]
    assert line.proven == proven
    assert line.proposed == pytest.approx(scores.score(above) + (above != 4) * 0.0001)
    assert line.named_at_proposed == (above < 5)


def test_a_protocol_runs_end_to_end_and_leaves_the_case_base_alone(cli, settings, tmp_path):
    (folder := tmp_path / "yalefaces").mkdir()
    for number, name in enumerate(NAMES, 1):
        for turn, look in enumerate(YALE):
            image = Image.fromarray(portrait(name)[..., ::-1]).convert("L").rotate(turn - 5)
            image.save(folder / f"subject0{number}.{look}", "GIF")
    (folder / "subject02.wink").write_bytes(b"GIF89a")
    Image.new("L", (320, 243)).save(folder / "subject01.wink", "GIF")
    options = ["--protocol", "yale", folder, "--method", "eyestrip", "--method", "lbp", "--baseline", "wknn"]

    done = cli("evaluate", *options, "--cover", "mask", "--json", "--plots", tmp_path / "plots", code=1)
    assert done.stderr.count("subject02.wink") == 1
    rows = {(line["method"], line["kind"]): line for line in lines(done, "probes")}
    assert rows.keys() == {(method, kind) for method in ("eyestrip", "lbp", "wknn") for kind in ("bare", "bare + mask")}
    for method in ("eyestrip", "lbp", "wknn"):
        row = rows[method, "bare"]
        assert (row["photos"], row["no_face"], row["cmc"][0]) == (11, 1, 10 / 11)
    assert {path.name for path in (tmp_path / "plots").iterdir()} == {"cmc.png", "named.png", "errors.png"}
    assert not Path(settings.data).exists()
    assert "90.9" in cli("evaluate", *options[:5], code=1).stdout


def test_it_names_exactly_whom_identify_names(cli, shared_data, tmp_path):
    for person in range(1, 41):
        for photo in (1, 2, 3, 4):
            role = "strangers" if person > 15 else "gallery" if photo == 1 else "probes"
            (folder := tmp_path / role / f"s{person}").mkdir(parents=True, exist_ok=True)
            shutil.copy(shared_data / f"orl/s{person}/{photo}.pgm", folder)
    (config := tmp_path / "lax.toml").write_text('method = "lbp"\nthreshold = 0.2')
    folders = [part for role in ("gallery", "probes", "strangers") for part in (f"--{role}", tmp_path / role)]
    (row,) = lines(cli("evaluate", *folders, "--config", config, "--json"), "probes")

    cli("enroll", tmp_path / "gallery", "--config", config)
    probes, strangers = (
        lines(cli("identify", tmp_path / role, "--config", config, "--json")) for role in ("probes", "strangers")
    )
    frr = np.mean([line["person"] != Path(line["file"]).parent.name for line in probes])
    far = np.mean([line["status"] == "known" for line in strangers])
    assert 0 < frr < 1 and 0 < far < 1
    assert (row["frr"]["value"], row["far"]["value"]) == pytest.approx((frr, far), abs=1e-5)


@pytest.mark.parametrize("method", ["cells", "lbp", "eyestrip"])
def test_a_probe_that_stands_in_for_a_stranger_scores_as_that_stranger_would(settings, shared_data, method):
    gallery, probes = (
        [Sample(f"s{n}", shared_data / f"orl/s{n}/{photo}.pgm") for n in range(1, 9)] for photo in (1, 2)
    )
    settings = replace(settings, method=method)
    (left_out,) = try_method(settings, Split(gallery, probes, []), Shooting()).left_out.values()
    (stranger,) = try_method(settings, Split(gallery[:-1], [], probes[-1:]), Shooting()).strangers.values()
    assert left_out[-1].best == pytest.approx(stranger[0].best, rel=1e-3)
    assert left_out[-1].best > 0


def test_wrong_usage_is_explained(cli, tmp_path):
    assert "--probes or --split" in cli("evaluate", "--gallery", tmp_path, code=2).stderr
    assert "holds no photos" in cli("evaluate", "--gallery", tmp_path, "--split", "1", code=2).stderr
