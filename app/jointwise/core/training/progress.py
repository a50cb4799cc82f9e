"""How far a training has come."""

from collections.abc import Callable

Report = Callable[[float], None]


def share_of(report: Report, done: int, steps: int) -> Report:
    """For the step after the `done` ones."""
    return lambda fraction: report((done + fraction) / steps)


class Progress:
    """Counts work done against work planned. `report` gets the fraction, often, and may raise to cancel."""

    def __init__(self, planned: float, report: Callable[[float], None]) -> None:
        self._planned = planned
        self._report = report
        self._done = 0.0

    def advance(self, work: float) -> None:
        self._done += work
        self.pulse()

    def pulse(self) -> None:
        self._report(min(self._done / self._planned, 1.0))
