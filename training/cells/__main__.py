"""Fits the three files that the `cells` method ships, in place. Each step reads what the steps before it wrote."""

import argparse
from pathlib import Path

import numpy as np
import torch

from facecase.methods import weights
from facecase.methods.cells import sface, shipped
from facecase.methods.cells.calibrating import calibrate, labelled_faces
from facecase.networks import models
from facecase.settings.loading import load_settings
from facecase.vision.detector import load_detector
from training.cells import adapters, aligner
from training.cells.people import Portrait, steadied

STEPS = ("aligner", "adapters", "calibration")


def main() -> None:
    options = argparse.ArgumentParser(prog="python -m training.cells", description=__doc__)
    options.add_argument("photos", type=Path, help="a folder with one subfolder a person, such as faces/train")
    options.add_argument("--only", choices=STEPS, help="run one step")
    arguments = options.parse_args()
    steps = [arguments.only] if arguments.only else STEPS

    settings = load_settings(method="cells")
    detector = load_detector(settings)
    portraits = [Portrait(name, face) for name, face in labelled_faces(arguments.photos, detector)]
    if steps != ["calibration"]:
        taught = [Portrait(each.person, steadied(each.face, detector)) for each in portraits if not each.held_out]
    if "aligner" in steps:
        torch.manual_seed(0)
        shipped.ALIGNER.write_bytes(aligner.fit([each.face for each in taught], detector, np.random.default_rng(0)))
    if "adapters" in steps:
        torch.manual_seed(0)
        layers, head = sface.read(models.require(models.SFACE, settings))
        weights.save(shipped.ADAPTERS, adapters.fit(layers, head, taught, np.random.default_rng(0)))
    if "calibration" in steps:
        held_out = [(each.person, each.face) for each in portraits if each.held_out]
        calibrate(settings, False, lambda: held_out, detector).save(shipped.CALIBRATION)


if __name__ == "__main__":
    main()
