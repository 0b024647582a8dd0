"""Every setting, with its default and its range. See docs/configuration.md."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import platformdirs
from msgspec import Meta

from facecase.settings.cells import Cells
from facecase.settings.eyestrip import EyeStrip
from facecase.settings.lbp import Lbp
from facecase.settings.links import Links
from facecase.settings.notify import Mqtt, Webhook
from facecase.settings.pipeline import Camera, CameraName
from facecase.settings.retention import Backup, Retention
from facecase.settings.rules import Rule, check_rules
from facecase.settings.section import Section
from facecase.settings.web import Web

MethodName = Literal["cells", "lbp", "eyestrip"]


class Settings(Section, frozen=True):
    data: str = msgspec.field(default_factory=lambda: platformdirs.user_data_dir("facecase"))
    redis: str | None = None
    models: str | None = None
    method: MethodName = "cells"
    detector: Literal["auto", "yunet", "dlib"] = "auto"
    landmarks: Literal[5, 68] = 5
    providers: list[str] = []
    stranger_rate: Annotated[float, Meta(gt=0, le=0.5)] = 0.005
    threshold: Annotated[float, Meta(gt=0, lt=1)] | None = None
    events: str | None = None
    http: str = "127.0.0.1:8570"
    workers: Annotated[int, Meta(ge=1, le=256)] | None = None
    realtime: bool = False
    draw: str | None = None
    cameras: dict[CameraName, Camera] = {}
    closed_cameras: list[str] = []
    links: Links = Links()
    cells: Cells = Cells()
    lbp: Lbp = Lbp()
    eyestrip: EyeStrip = EyeStrip()
    retention: Retention = Retention()
    backup: Backup | None = None
    web: Web = Web()
    mqtt: Mqtt | None = None
    webhooks: list[Webhook] = []
    rules: list[Rule] = []

    def __post_init__(self) -> None:
        check_rules(self.rules)

    @property
    def data_folder(self) -> Path:
        return Path(self.data).expanduser().absolute()
