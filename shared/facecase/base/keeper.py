"""The chores that a running `match` does for the case base."""

import time

from facecase.base.cases import CaseBase
from facecase.recogniser import Recogniser
from facecase.settings import Settings


class Keeper:
    def __init__(self, base: CaseBase, settings: Settings, recogniser: Recogniser) -> None:
        self._base = base

    def work(self, block: float = 0) -> None:
        time.sleep(block)
