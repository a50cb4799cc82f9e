"""Starting a job within the transaction of whatever asks for it."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from jointwise.store import jobs

TRAINING, ADAPTATION, ASSIMILATION, DRIFT_CANDIDATE = "training", "adaptation", "assimilation", "drift_candidate"
Enqueue = Callable[[sa.Connection, int], None]


def start_job(
    connection: sa.Connection, enqueue: Enqueue, process_id: int, kind: str, request: dict[str, Any], key: str
) -> int:
    job_id = jobs.add(connection, process_id, kind, request, key)
    enqueue(connection, job_id)
    return job_id
