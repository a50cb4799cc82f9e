"""Deleting the decisions that a saved export file is proved to hold.

A download leaves a mark of each page's ids under the file's hash. A prune shows that hash, and deletes a page only
while it still has those ids. So neither a broken download nor a decision that was committed late loses anything.
"""

import time
from collections import Counter
from typing import NamedTuple

from jointwise.contract.errors import Conflict
from jointwise.services.decision_exports import ID_BYTES, Mark, span_of
from jointwise.store import blobs, exports, ranges
from jointwise.store.database import Database
from jointwise.store.ranges import KeyRange

_PAGES_A_STEP = 20
# SQLite's waiting writers poll, so they get in only if the lock is left free for a while.
_REST_SECONDS = 0.01


class Step(NamedTuple):
    """Some pages of a file, the first of which begins where `span` does."""

    export_id: int
    sha256: str
    span: KeyRange
    marks: list[Mark]


def plan(database: Database, export_id: int, sha256: str) -> list[Step]:
    with database.reading() as connection:
        span = span_of(exports.get(connection, export_id))
        if (digest := exports.pages_of_file(connection, export_id, sha256)) is None:
            raise Conflict(
                f"No whole `jsonl` download of export {export_id} has this SHA-256, so nothing was deleted. "
                "Your copy may be cut short or changed: download it again."
            )
        packed = blobs.load(connection, digest)
    halves = [packed[start : start + ID_BYTES] for start in range(0, len(packed), ID_BYTES)]
    marks = list(map(Mark, halves[::2], halves[1::2]))
    return [
        Step(
            export_id,
            sha256,
            span._replace(after=marks[first - 1].last_id) if first else span,
            marks[first : first + _PAGES_A_STEP],
        )
        for first in range(0, len(marks), _PAGES_A_STEP)
    ]


def carry_out(database: Database, step: Step, key: str) -> Counter[str]:
    """One short transaction for each page. It is safe to stop anywhere, and to repeat."""
    counts, after = Counter[str](), step.span.after
    for mark in step.marks:
        started = time.monotonic()
        # No key lies between an id and that id with a zero after it.
        counts += _prune_page(database, step, step.span._replace(after=after, before=mark.last_id + b"\0"), mark, key)
        after = mark.last_id
        if database.is_sqlite:
            time.sleep(max(_REST_SECONDS, time.monotonic() - started))
    return counts


def _prune_page(database: Database, step: Step, page: KeyRange, mark: Mark, key: str) -> Counter[str]:
    with database.writing() as connection:
        ids = ranges.lock(connection, page)
        unobserved = sorted(set(ids) - ranges.observed(connection, page))
        counts = Counter(kept_observed=len(ids) - len(unobserved))
        if not unobserved or Mark.of(ids) != mark:
            return counts + Counter(kept_changed=len(unobserved))
        if not exports.count_pruned(connection, step.export_id, len(unobserved), step.sha256, key):
            raise Conflict(f"Export {step.export_id} was pruned by another of its files. Make a new export.")
        ranges.delete(connection, unobserved)
        return counts + Counter(deleted=len(unobserved))
