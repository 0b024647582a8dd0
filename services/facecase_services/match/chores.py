"""The threads that keep `match` in step with Redis, and sit out its absences."""

import logging
import threading
import time
from collections.abc import Callable

from facecase.errors import FacecaseError

log = logging.getLogger(__name__)


def repeat(chore: Callable[[], object], until: threading.Event, on_return: str | None = None) -> None:
    """Runs `chore` over and over in a thread. Only with `on_return` does it tell of an outage, and of its end."""

    def loop() -> None:
        trouble = None
        while not until.is_set():
            try:
                chore()
            except FacecaseError as error:
                if on_return and trouble is None and not until.is_set():
                    log.warning("%s. Recognition goes on from memory, and events wait", error)
                trouble = str(error)
                time.sleep(0.5)
            except Exception as error:
                if repr(error) != trouble and not until.is_set():
                    log.exception("a chore failed, and will be tried again")
                trouble = repr(error)
                time.sleep(1)
            else:
                if on_return and trouble is not None:
                    log.info("%s", on_return)
                trouble = None

    threading.Thread(target=loop, daemon=True).start()
