"""Putting jobs on the queue, in the transaction that stores them."""

import sqlalchemy as sa
from dbos import DBOS, DBOSClient, DBOSPortableJSONSerializer

from jointwise.services.enqueueing import Enqueue
from jointwise.store.database import Database

APPLICATION = "jointwise"
# Pinned: DBOS would otherwise hash the source, and an upgrade would strand the queued jobs.
APPLICATION_VERSION = "1"
QUEUE = "jobs"
WORKFLOW = "run_job"


def workflow_id(job_id: int) -> str:
    return f"job-{job_id}"


def address(database: Database) -> str:
    return (
        f"sqlite:///{database.url.database}"
        if database.is_sqlite
        else database.url.render_as_string(hide_password=False)
    )


def migrate_queue(database: Database) -> None:
    DBOS.migrate(address(database))


class JobQueue:
    def __init__(self, database: Database) -> None:
        self._client = DBOSClient(
            system_database_engine=database.engine,
            serializer=DBOSPortableJSONSerializer(),
            application_name=APPLICATION,
            retry_connection_errors=False,
            lazy=True,
        )

    def enqueue(self, connection: sa.Connection, job_id: int) -> None:
        self._client.enqueue_in_transaction(
            connection,
            {
                "queue_name": QUEUE,
                "workflow_name": WORKFLOW,
                "workflow_id": workflow_id(job_id),
                "app_version": APPLICATION_VERSION,
            },
            job_id,
        )

    def close(self) -> None:
        self._client.destroy()


def open_enqueue(database: Database) -> Enqueue:
    """For a process that keeps its queue until it ends."""
    return JobQueue(database).enqueue
