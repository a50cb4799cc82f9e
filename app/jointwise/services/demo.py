"""Loading the synthetic example processes."""

import orjson

from jointwise.contract.datasets import UploadOptions
from jointwise.contract.errors import Conflict
from jointwise.examples import EXAMPLES
from jointwise.services import datasets, jobs, processes
from jointwise.services.enqueueing import Enqueue
from jointwise.services.keys import ADMIN
from jointwise.services.training import request_training
from jointwise.store.database import Database


def load_examples(database: Database, enqueue: Enqueue) -> list[int]:
    """The jobs that will make them live. An example that is live already is left as the user has it."""
    existing = {process.name: process for process in processes.every(database)}
    waiting = []
    for example in EXAMPLES:
        if (process := existing.get(example.name)) is None:
            processes.define(database, example.name, example.spec, ADMIN)
        elif not process.synthetic:
            raise Conflict(
                f"A process of your own is named '{example.name}'. Run the demo in another JOINTWISE_DATA_DIR."
            )
        elif process.live_version:
            continue
        stored = {
            source: datasets.upload(
                database,
                example.name,
                orjson.dumps({"rows": rows}),
                None,
                UploadOptions(source=source),
                ADMIN,
            )
            for source, rows in example.tables().items()
        }
        request = example.training.model_copy(update={"datasets": [stored["simulation"].id]})
        unfinished = [job for job in jobs.newest(database, example.name, None, 1).items if not job.ended]
        waiting.append((unfinished or [request_training(database, enqueue, example.name, request, ADMIN)])[0].id)
    return waiting
