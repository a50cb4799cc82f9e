"""How many joints this program has answered since it was last asked, for the metrics."""

from collections import deque
from collections.abc import Sequence

# A process's name, and counts that follow DECISION_COUNTS.
Tally = list[tuple[str, Sequence[int]]]
_untaken: deque[tuple[str, Sequence[int]]] = deque()


def add(process: str, counts: Sequence[int]) -> None:
    _untaken.append((process, counts))


def take() -> Tally:
    return [_untaken.popleft() for _ in range(len(_untaken))]
