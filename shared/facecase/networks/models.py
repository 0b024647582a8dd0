"""Finds, checks and downloads the published model files."""

import hashlib
import logging
import os
import threading
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from facecase.errors import Refused, Unavailable
from facecase.host.files import whole_file
from facecase.settings import Settings

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Model:
    """`github` is a repository, a commit and a folder. `repository` is on Hugging Face, which is then asked first."""

    file: str
    sha256: str
    size: int
    licence: str
    purpose: str
    github: tuple[str, str, str]
    repository: str | None = None


_ZOO = "opencv/opencv_zoo", "47534e27c9851bb1128ccc0102f1145e27f23f98"
_ANTI_SPOOFING = "yakhyo/face-anti-spoofing", "c175efef505bc275f7835cc9aa2aecab305ac184", "weights"

YUNET = Model(
    "face_detection_yunet_2023mar_int8bq.onnx",
    "49f000ec501fef24739071fc7e68267d32209045b6822c0c72dce1da25726f10",
    122_489,
    "MIT",
    "finding faces",
    (*_ZOO, "models/face_detection_yunet"),
    "opencv/face_detection_yunet",
)
SFACE = Model(
    "face_recognition_sface_2021dec_int8bq.onnx",
    "fb143eea07838aa532d1c95df5f69899974ea0140e1fba05e94204be13ed74ee",
    10_667_852,
    "Apache-2.0",
    "recognising faces",
    (*_ZOO, "models/face_recognition_sface"),
    "opencv/face_recognition_sface",
)
FASTEST_DET = Model(
    "FastestDet.onnx",
    "31cb14c017fce347cb4c846ec62fdf00d76bb3beecdf4be21e7116ac67feb880",
    998_169,
    "BSD-3-Clause",
    "finding people who show no face",
    ("dog-qiuqiu/FastestDet", "50473cd155cb088aa4a99e64ff6a4b3c24fa07e1", "example/onnx-runtime"),
)
MINIFAS_NEAR = Model(
    "MiniFASNetV2.onnx",
    "4eed38f0bde33c9b805942a5f25e42ce1161e2bda545254be622be957727794e",
    1_743_561,
    "Apache-2.0",
    "the photo check",
    _ANTI_SPOOFING,
)
MINIFAS_WIDE = Model(
    "MiniFASNetV1SE.onnx",
    "d819a69bac6b9ade2a0f4d9b60b618e1260f7bf3ba1fddff6c5d82131cb1083f",
    1_742_315,
    "Apache-2.0",
    "the photo check",
    _ANTI_SPOOFING,
)
NEEDED = (YUNET, SFACE)
"""The `cells` method cannot work without these."""
OPTIONAL = (FASTEST_DET, MINIFAS_NEAR, MINIFAS_WIDE)
MODELS = (*NEEDED, *OPTIONAL)

_REMEDIES = "set FACECASE_MODELS to a models folder that holds it, or use --method lbp, which needs no model"

_fetching, _given_up = threading.Lock(), set[tuple[Path, ...]]()


class _NotFetched(Unavailable):
    """A download failed. The text is the bare reason."""


def find(model: Model, settings: Settings) -> Path | None:
    """The model's file where it is at hand, without the network. Raises `Unavailable` for a damaged one."""
    path = at_hand(model, settings)
    if path is None and (damaged := locate(model, settings)):
        raise Unavailable(
            f"{damaged} cannot be read or has the wrong checksum: replace it with `facecase models fetch`, {_REMEDIES}"
        )
    return path


def require(model: Model, settings: Settings) -> Path:
    """The model's file, downloaded if need be."""
    return find(model, settings) or fetch(model, settings)


def locate(model: Model, settings: Settings) -> Path | None:
    """The first intact copy of the model, else the first damaged one."""
    return min(_copies(model, settings), key=lambda path: not is_intact(model, path), default=None)


def _copies(model: Model, settings: Settings) -> list[Path]:
    return [path for folder in _folders(settings) if os.access(path := folder / model.file, os.F_OK)]


def is_intact(model: Model, path: Path) -> bool:
    try:
        return path.stat().st_size == model.size and hashlib.sha256(path.read_bytes()).hexdigest() == model.sha256
    except OSError:
        return False


def at_hand(model: Model, settings: Settings) -> Path | None:
    """An intact copy of the model, without the network."""
    return next((path for path in _copies(model, settings) if is_intact(model, path)), None)


def fetch(model: Model, settings: Settings) -> Path:
    """Downloads the model from the first of its sources that gives the right bytes."""
    try:
        return _keep(model, _downloaded(model), _folders(settings))
    except _NotFetched as error:
        raise Unavailable(f"{model.file} is missing and could not be downloaded ({error}): {_REMEDIES}") from None


def fetch_optional(settings: Settings, quiet: bool = False) -> None:
    """Downloads the optional models that are not at hand. At the first failure it logs one line, unless it is to be
    `quiet` because another process says the same, and this process does not try again."""
    if settings.method == "cells":
        require(YUNET, settings)  # the line would say that faces are recognised
    with _fetching:
        if (folders := tuple(_folders(settings))) in _given_up:
            return
        try:
            for model in OPTIONAL:
                if not at_hand(model, settings):
                    _keep(model, _downloaded(model), folders)
        except Unavailable as error:
            _given_up.add(folders)
            reason = error if isinstance(error, _NotFetched) else "no models folder can be written"
            if not quiet:
                log.warning("%s. The download failed: %s", shortfall(settings), reason)


def shortfall(settings: Settings) -> str | None:
    """One sentence on what does not work for want of an optional model, and how to get it."""
    lacking = [model for model in OPTIONAL if not at_hand(model, settings)]
    if not lacking:
        return None
    purposes = " and ".join(dict.fromkeys(model.purpose for model in lacking))
    return (
        f"faces are recognised, but without {purposes}: "
        f"get {', '.join(model.file for model in lacking)} with `facecase models fetch` or `facecase models add FILE`"
    )


def _downloaded(model: Model) -> bytes:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "yes", "true"):
        raise _NotFetched("HF_HUB_OFFLINE forbids it")
    reasons = []
    for source, url in _sources(model).items():
        try:
            return _get(url, model)
        except _NotFetched as error:
            reasons.append(f"{source}: {error}")
    raise _NotFetched("; ".join(reasons))


def _sources(model: Model) -> dict[str, str]:
    hub = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    github = (os.environ.get("FACECASE_GITHUB") or "https://github.com").rstrip("/")
    repository, commit, folder = model.github
    sources = {"Hugging Face": f"{hub}/{model.repository}/resolve/main/{model.file}"} if model.repository else {}
    return sources | {"GitHub": f"{github}/{repository}/raw/{commit}/{folder}/{model.file}"}


def _get(url: str, model: Model) -> bytes:
    """One plain request, which tells the server nothing about the user. No reason repeats a URL or its password."""
    import httpx
    from socksio import SOCKSError
    from tqdm import tqdm

    content = bytearray()
    try:
        client = httpx.Client(follow_redirects=True, timeout=httpx.Timeout(10, connect=4))
    except (ValueError, httpx.InvalidURL):
        raise _NotFetched("ALL_PROXY, HTTPS_PROXY or HTTP_PROXY is no http://, https:// or socks5:// URL") from None
    except OSError as error:
        raise _NotFetched(f"SSL_CERT_FILE or SSL_CERT_DIR cannot be read: {error.strerror}") from None
    try:
        with (
            client,
            client.stream("GET", url) as response,
            tqdm(desc=model.file, total=model.size, unit="B", unit_scale=True, disable=None, leave=False) as bar,
        ):
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                bar.update(len(chunk))
                if len(content) > model.size:
                    break
    except httpx.HTTPStatusError as error:
        raise _NotFetched(f"it answered {error.response.status_code}") from None
    except SOCKSError:
        raise _NotFetched("the proxy does not speak SOCKS 5") from None
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise _NotFetched(str(error) or type(error).__name__) from None
    if hashlib.sha256(content).hexdigest() != model.sha256:
        raise _NotFetched("what came has the wrong checksum")
    return bytes(content)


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
