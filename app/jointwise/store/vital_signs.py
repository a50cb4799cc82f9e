"""What the metrics read from the database. Every replica reports the same."""

from typing import NamedTuple

import sqlalchemy as sa

from jointwise.store.tables import UtcTime, alerts, jobs, processes, workers


class VitalSigns(NamedTuple):
    jobs: dict[str, int]
    # None where no worker has reported, or the last one stopped cleanly.
    worker_silence_seconds: float | None
    live_versions: dict[str, int]
    alerting: set[str]


def read(connection: sa.Connection) -> VitalSigns:
    by_status = sa.select(jobs.c.status, sa.func.count()).group_by(jobs.c.status)
    clock = sa.type_coerce(sa.func.current_timestamp(), UtcTime())
    now, last_beat = connection.execute(sa.select(clock, sa.func.max(workers.c.seen_at))).one()
    live = sa.select(processes.c.name, processes.c.live_version).where(processes.c.live_version.is_not(None))
    alerting = sa.select(processes.c.name).join_from(processes, alerts).where(alerts.c.closed_at.is_(None))
    return VitalSigns(
        dict(connection.execute(by_status).all()),
        None if last_beat is None else (now - last_beat).total_seconds(),
        dict(connection.execute(live).all()),
        set(connection.scalars(alerting)),
    )
