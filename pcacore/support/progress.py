"""A line of progress every few seconds, for the steps that take that long."""

import time

from pcacore.support.i18n import _
from pcacore.support.terminal import say

INTERVAL_SECONDS = 2.0


class Progress:
    """Counts a step's passes over the table."""

    def __init__(self, label: str) -> None:
        self._label = label
        self._spoke_at = time.monotonic()
        self._passes = 1
        self._share = 0.0

    def reached(self, share: float) -> None:
        """Notes how far the present pass has come."""
        if share < self._share:
            self._passes += 1
        self._share = share
        if time.monotonic() - self._spoke_at > INTERVAL_SECONDS:
            self._spoke_at = time.monotonic()
            say(_("{step}: pass {number}, {share:.0%}", step=self._label, number=self._passes, share=share), error=True)
