"""Counting decisions by time. Their ids begin with the millisecond, so a span of time is a range of keys."""

from typing import NamedTuple

import sqlalchemy as sa

from jointwise.store.tables import DECISION_COUNTS, decisions

MOST_COUNTED = 10_000
_TIME_BYTES = 6
_WITHIN = (
    decisions.c.process_id == sa.bindparam("process"),
    decisions.c.id >= sa.bindparam("start"),
    decisions.c.id < sa.bindparam("end"),
)
_IDS = sa.select(decisions.c.id).where(*_WITHIN)
_FIRST_IDS = _IDS.order_by(decisions.c.id)
_FIRST_ROWS = (
    sa.select(*(decisions.c[name] for name in DECISION_COUNTS))
    .where(*_WITHIN)
    .order_by(decisions.c.id)
    .limit(sa.bindparam("most"))
    .subquery()
)


class Span(NamedTuple):
    """Of one process's decisions, in milliseconds since 1970. `end` is left out."""

    process_id: int
    start: int
    end: int

    @property
    def keys(self) -> dict[str, int | bytes]:
        start, end = (moment.to_bytes(_TIME_BYTES) for moment in (self.start, self.end))
        return {"process": self.process_id, "start": start, "end": end}


def decisions_within(connection: sa.Connection, span: Span) -> int:
    """From the index alone. Beyond MOST_COUNTED, the rest are taken to have come at the same rate."""
    counted = sa.select(sa.func.count()).select_from(_FIRST_IDS.limit(MOST_COUNTED + 1).subquery())
    if (count := connection.execute(counted, span.keys).scalar_one()) <= MOST_COUNTED:
        return count
    first, reached, last = (
        int.from_bytes(connection.execute(query.limit(1), span.keys).scalar_one()[:_TIME_BYTES])
        for query in (_FIRST_IDS, _FIRST_IDS.offset(MOST_COUNTED), _IDS.order_by(decisions.c.id.desc()))
    )
    return 1 + round(MOST_COUNTED * (last - first + 1) / (reached - first + 1))


def counts_of_the_first(connection: sa.Connection, span: Span, most: int) -> list[int]:
    """The sums of DECISION_COUNTS."""
    sums = sa.select(*(sa.func.coalesce(sa.func.sum(column), 0) for column in _FIRST_ROWS.c))
    return list(connection.execute(sums, span.keys | {"most": most}).one())
