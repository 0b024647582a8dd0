"""One line of the doctor's report."""

from typing import Literal

import msgspec


class Finding(msgspec.Struct, frozen=True, omit_defaults=True):
    check: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    camera: str | None = None
