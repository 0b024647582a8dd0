"""The `[eyestrip]` table."""

from typing import Literal

from facecase.settings.section import Section


class EyeStrip(Section, frozen=True):
    """The paper's two ablations: each level's directions kept apart, and LBP histograms in place of Weber's."""

    addition: bool = True
    texture: Literal["weber", "lbp"] = "weber"

    @property
    def variant(self) -> str:
        return f"{self.texture}-{'added' if self.addition else 'apart'}"
