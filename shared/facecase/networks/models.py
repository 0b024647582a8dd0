"""Finds, checks and downloads the two published model files."""

import hashlib
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from facecase.errors import Refused, Unavailable
from facecase.host.files import whole_file
from facecase.settings import Settings


@dataclass(frozen=True)
class Model:
    repository: str
    file: str
    sha256: str
    size: int
    licence: str


YUNET = Model(
    "opencv/face_detection_yunet",
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    122_489,
    "MIT",
)
SFACE = Model(
    "opencv/face_recognition_sface",
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    10_667_852,
    "Apache-2.0",
)
MODELS = (YUNET, SFACE)

_REMEDIES = "set FACECASE_MODELS to a models folder that holds it, or use --method lbp, which needs no model"


def find(model: Model, settings: Settings) -> Path | None:
    """The model's file where it is at hand, without the network. Raises `Unavailable` for a damaged one."""
    path = locate(model, settings)
    if path and not is_intact(model, path):
        raise Unavailable(
            f"{path} cannot be read or has the wrong checksum: replace it with `facecase models fetch`, {_REMEDIES}"
        )
    return path


def require(model: Model, settings: Settings) -> Path:
    """The model's file, downloaded if need be."""
    return find(model, settings) or fetch(model, settings)


def locate(model: Model, settings: Settings) -> Path | None:
    """The first intact copy of the model, else the first damaged one."""
    paths = [path for folder in _folders(settings) if os.access(path := folder / model.file, os.F_OK)]
    return min(paths, key=lambda path: not is_intact(model, path), default=None)


def is_intact(model: Model, path: Path) -> bool:
    try:
        return path.stat().st_size == model.size and hashlib.sha256(path.read_bytes()).hexdigest() == model.sha256
    except OSError:
        return False


def fetch(model: Model, settings: Settings) -> Path:
    """Downloads the model from the hub, or from the mirror in HF_ENDPOINT: one plain request that tells it nothing."""
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise Unavailable(f"{model.file} is missing, and HF_HUB_OFFLINE forbids a download: {_REMEDIES}")
    import httpx
    from tqdm import tqdm

    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    content = bytearray()
    try:
        url = f"{hub}/{model.repository}/resolve/main/{model.file}"
        with (
            httpx.stream("GET", url, follow_redirects=True, timeout=10) as response,
            tqdm(desc=model.file, total=model.size, unit="B", unit_scale=True, disable=None, leave=False) as bar,
        ):
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                bar.update(len(chunk))
                if len(content) > model.size:
                    break
        if hashlib.sha256(content).hexdigest() == model.sha256:
            return _keep(model, bytes(content), _folders(settings))
        reason = "what came has the wrong checksum"
    except httpx.HTTPStatusError as error:  # its text holds the URL, which may hold a mirror's password
        reason = f"the hub answered {error.response.status_code}"
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        reason = str(error) or type(error).__name__
    raise Unavailable(f"{model.file} is missing and could not be downloaded ({reason}): {_REMEDIES}")


def add(path: Path, settings: Settings) -> Path:
    """Copies in a model file that was fetched elsewhere. It is known by its checksum, whatever its name."""
    for model in MODELS:
        if is_intact(model, path):
            return _keep(model, path.read_bytes(), _folders(settings))
    raise Refused(f"{path} is not a readable, intact copy of {' or '.join(model.file for model in MODELS)}")


def _folders(settings: Settings) -> list[Path]:
    """Where models are looked for. The first that can be written takes new ones."""
    named = [Path(settings.models).expanduser()] if settings.models else []
    return [*named, platformdirs.user_data_path("facecase-models"), settings.data_folder / "models"]


def _keep(model: Model, content: bytes, folders: Iterable[Path]) -> Path:
    reasons = []
    for folder in folders:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with whole_file(folder / model.file, racing=True, mode=0o666) as file:
                file.write(content)
            return folder / model.file
        except OSError as error:
            reasons.append(f"{folder}: {error.strerror}")
        except Unavailable as error:
            reasons.append(str(error))
    raise Unavailable(f"{model.file} cannot be saved ({'; '.join(reasons)}): {_REMEDIES}")
