"""Exit codes. Only an `ok` verdict gives 0, so that a script cannot take any other for it."""

from collections.abc import Collection
from enum import IntEnum


class Exit(IntEnum):
    DONE = 0
    FAULT = 1
    REFUSED = 2
    UNAVAILABLE = 3
    NOT_ALLOWED = 4
    NOT_OK = 10
    NOT_DECIDABLE = 11
    UNDEFINED = 12
    NOT_PASSED = 13
    INTERRUPTED = 130


def for_verdicts(verdicts: Collection[str]) -> Exit:
    """That of the worst."""
    if set(verdicts) == {"ok"}:
        return Exit.DONE
    if "not_ok" in verdicts:
        return Exit.NOT_OK
    return Exit.UNDEFINED if set(verdicts) - {"ok"} == {"undefined"} else Exit.NOT_DECIDABLE
