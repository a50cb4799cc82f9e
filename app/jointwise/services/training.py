"""Asking for a model, and the job that trains and publishes it."""

from collections.abc import Callable
from functools import partial

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import Job, TrainingRequest
from jointwise.core.defects import DefectRule
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import require_enough
from jointwise.services.datasets import chosen_datasets, require_datasets
from jointwise.services.enqueueing import TRAINING, Enqueue, start_job
from jointwise.services.publishing import Candidate, publish
from jointwise.services.runs import gather
from jointwise.store import jobs, processes
from jointwise.store.database import Database
from jointwise.store.processes import StoredProcess


class _Order(BaseModel):
    """A request, with what was current when it was made: later changes do not reach a queued job."""

    request: TrainingRequest
    datasets: list[int]
    revision: int
    parent: int | None
    promotions_seen: int


def request_training(database: Database, enqueue: Enqueue, name: str, request: TrainingRequest, key: str) -> Job:
    with database.writing() as connection:
        processes.lock(connection, name)
        process_id, process = processes.get(connection, name)
        chosen = chosen_datasets(connection, process_id, name, request.datasets)
        order = _Order(
            request=request,
            datasets=[dataset.summary.id for dataset in chosen],
            revision=process.revision,
            parent=process.live_version,
            promotions_seen=len(processes.promotion_history(connection, process_id)),
        )
        job_id = start_job(connection, enqueue, process_id, TRAINING, order.model_dump(mode="json"), key)
        return jobs.get(connection, job_id)


def require_trainable(database: Database, name: str, request: TrainingRequest) -> None:
    """What the job would refuse, said at once. It reads every row."""
    with database.reading() as connection:
        process_id, spec = processes.get(connection, name)
        runs = gather(connection, chosen_datasets(connection, process_id, name, request.datasets), spec).runs
    require_enough(runs, recipe_for(request, spec))


def recipe_for(request: TrainingRequest, spec: ProcessSpec) -> Recipe:
    filters = {output.name: (output.valid.min, output.valid.max) for output in spec.outputs if output.valid}
    acceptable = {output.name: output.acceptable for output in spec.outputs if output.kind == "class"}
    rules = {output.name: DefectRule.of(output) for output in spec.outputs if output.threshold is not None}
    return Recipe(
        request.method, request.options, request.seed, filters, spec.confidence, spec.sufficiency, acceptable, rules
    )


def run_training(database: Database, job: Job, report: Callable[[float], None]) -> None:
    # Only a worker needs scikit-learn, which would cost every API process a second and 60 MB.
    from jointwise.core.adaptation.adapt import train_on_sources

    with database.reading() as connection:
        order = _Order.model_validate(jobs.request_of(connection, job.id))
        process_id, spec = processes.get(connection, job.process, order.revision)
        stored = require_datasets(connection, process_id, job.process, order.datasets)
        gathered = gather(connection, stored, spec)
    recipe, runs = recipe_for(order.request, spec), gathered.runs
    knowledge, warnings = train_on_sources(gathered.by_source, recipe, report)
    assert runs.origins is not None
    observed = np.isin(runs.origins[:, 0], [each.summary.id for each in stored if each.summary.from_observations])
    knowledge = knowledge.settling(runs.take(observed & (gathered.sources != "production")))
    candidate = Candidate(knowledge, spec, recipe, order.parent, order.datasets, gathered.warnings + warnings)
    publish(database, job, candidate, order.request.promote, partial(_reason_to_promote, job, order))


def _reason_to_promote(job: Job, order: _Order, connection: sa.Connection, owner: StoredProcess) -> str | None:
    if owner.process.live_version is None:
        return "The first version."
    since = processes.promotion_history(connection, owner.id)[order.promotions_seen :]
    # A later word, by hand or from a later job, outranks this one.
    if order.request.promote and all(promotion.job is not None and promotion.job < job.id for promotion in since):
        return "Trained with promote."
    return None
