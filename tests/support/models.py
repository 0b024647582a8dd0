import os
from pathlib import Path


def models_folder():
    return Path(os.environ["FACECASE_MODELS"])
