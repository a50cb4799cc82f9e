"""Starting a job within the transaction of whatever asks for it."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from jointwise.store import jobs

TRAINING = "training"
ADAPTATION = "adaptation"
ASSIMILATION = "assimilation"
DRIFT_CANDIDATE = "drift_candidate"
COMPARISON = "comparison"
Enqueue = Callable[[sa.Connection, int], None]


def start_job(
    connection: sa.Connection, enqueue: Enqueue, process_id: int, kind: str, request: dict[str, Any], key: str
) -> int:
    job_id = jobs.add(connection, process_id, kind, request, key)
    enqueue(connection, job_id)
    return job_id
