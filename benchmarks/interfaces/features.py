"""The same piece of work, three ways. Each way is handed what `prepare` gave, which is not timed."""

from collections.abc import Callable
from typing import Any, NamedTuple

from benchmarks.interfaces.bench import Bench

Way = Callable[[Any], Any]


class Case(NamedTuple):
    """`command` gives the command line's arguments."""

    size: str
    http: Way
    client: Way
    command: Way | None
    prepare: Callable[[], Any] = lambda: None


FEATURES: dict[str, Callable[[Bench], Case]] = {}


def feature(make: Callable[[Bench], Case]) -> Callable[[Bench], Case]:
    FEATURES[make.__name__.strip("_").replace("_", "-")] = make
    return make
