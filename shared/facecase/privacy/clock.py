"""The time that retention goes by. A clock that leaps ahead must not erase everything."""

import logging

import msgspec

from facecase.events import timestamp
from facecase.store import keys
from facecase.store.store import Store

LEAP = 3600.0
"""Seconds. A change of the clock that is smaller than this is believed at once."""

_LONGEST_HOLD = 86_400.0
_HOLD_SHARE = 0.01
"""A leap is believed once the clock has kept to the new time for this share of the leap's length."""

log = logging.getLogger(__name__)


class _Believed(msgspec.Struct, frozen=True):
    """The `first` and `last` Unix times that were believed. During a hold: the clock's `reading`, and for how many
    seconds it has been `held`.
    """

    first: float
    last: float
    reading: float = 0.0
    held: float = 0.0


class RetentionClock:
    """All hosts share its state, so one whose clock disagrees with a running host's is never believed.

    A long shutdown looks like a leap too, and holds retention for a hundredth of its length.
    """

    def __init__(self, base: Store) -> None:
        self._base = base
        self.is_held = False

    def read(self, now: float) -> float:
        """Given the system's Unix time, the time as of which things may expire."""
        known = self._base.parse(self._base.ask("GET", keys.CLOCK), _Believed) or _Believed(now, now)
        leap = abs(now - known.last)
        hold = min(leap * _HOLD_SHARE, _LONGEST_HOLD)
        # A gap between two runs counts, or short runs would never end a hold. A second leap alone cannot end it.
        held = known.held + min(now - known.reading, hold / 2) if 0 < known.reading <= now else 0.0
        holds = leap >= LEAP and (held < hold or now < known.first)
        state = _Believed(known.first, known.last, now, held) if holds else _Believed(min(known.first, now), now)
        self._base.ask("SET", keys.CLOCK, msgspec.json.encode(state))
        if holds and not self.is_held:
            log.warning(
                "the clock says %s, but retention last ran at %s: it is held at that time for %d minutes, in case the "
                "clock is wrong",
                timestamp(now),
                timestamp(known.last),
                max(1, round((hold - held) / 60)),
            )
        elif self.is_held and not holds:
            log.info("retention goes by the clock again")
        self.is_held = holds
        return min(now, known.last + held) if holds else now
