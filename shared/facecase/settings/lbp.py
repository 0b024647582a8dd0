"""The `[lbp]` table. See docs/lbp.md."""

from typing import Annotated, Literal

from msgspec import Meta

from facecase.settings.section import Section


class Lbp(Section, frozen=True):
    descriptor: Literal["fitted", "single", "multi", "projected"] = "fitted"
    inhibition: Literal["fitted", "paper", "none"] = "fitted"
    unit_threshold: Annotated[float, Meta(gt=0)] | None = None
    neighbours: Annotated[int, Meta(ge=1, le=100)] = 1
    refine: bool = True

    def __post_init__(self) -> None:
        if self.unit_threshold is not None and self.inhibition != "paper":
            raise ValueError('unit_threshold needs inhibition = "paper"')
