"""What each API process counts for Prometheus."""

from collections import Counter as Repeats
from functools import cache

from prometheus_client import Counter, Histogram, disable_created_metrics

from jointwise.core.trust.domain import STATUSES
from jointwise.core.trust.verdict import ACTIONS, VERDICTS
from jointwise.services.tally import Tally
from jointwise.store.tables import DECISION_COUNTS

disable_created_metrics()  # type: ignore[no-untyped-call]
_DURATIONS = Histogram(
    "jointwise_request_duration_seconds",
    "From a request's headers to the end of its reply.",
    ["method", "route", "status"],
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 5, 30),
)
_BY_WORD = {
    word: counter
    for name, label, words in (
        ("verdicts", "verdict", VERDICTS),
        ("actions", "action", ACTIONS),
        ("domain_checks", "status", STATUSES),
    )
    for counter in [Counter(f"jointwise_{name}", f"Joints answered and recorded, by {label}.", ["process", label])]
    for word in words
}


@cache
def duration_of(method: str, route: str, status: int) -> Histogram:
    return _DURATIONS.labels(method, route, status)


@cache
def _counters(process: str) -> list[Counter]:
    return [_BY_WORD[word].labels(process, word) for word in DECISION_COUNTS[1:]]


def count_joints(tally: Tally) -> None:
    for (process, counts), times in Repeats(tally).items():
        for counter, count in zip(_counters(process), counts[1:], strict=True):
            if count:
                counter.inc(count * times)
