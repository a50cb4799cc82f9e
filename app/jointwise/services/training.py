"""Asking for a model, and the job that trains and publishes it."""

from collections.abc import Callable

import numpy as np
import sqlalchemy as sa
from pydantic import BaseModel

from jointwise.contract.errors import InvalidInput
from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import Job, TrainingRequest
from jointwise.core.parts import Part
from jointwise.core.training.recipe import Recipe
from jointwise.core.training.requirements import require_enough
from jointwise.services.datasets import require_datasets
from jointwise.services.runs import gather
from jointwise.store import blobs, datasets, jobs, parts, processes, versions
from jointwise.store.database import Database
from jointwise.store.datasets import StoredDataset
from jointwise.store.processes import StoredProcess

KIND = "training"
Enqueue = Callable[[sa.Connection, int], None]


class _Order(BaseModel):
    """A request, with what was current when it was made: later changes do not reach a queued job."""

    request: TrainingRequest
    datasets: list[int]
    revision: int
    parent: int | None
    promotions_seen: int


def request_training(database: Database, enqueue: Enqueue, name: str, request: TrainingRequest, key: str) -> Job:
    with database.writing() as connection:
        process_id, process = processes.get(connection, name)
        chosen = _chosen_datasets(connection, process_id, name, request)
        order = _Order(
            request=request,
            datasets=[dataset.summary.id for dataset in chosen],
            revision=process.revision,
            parent=process.live_version,
            promotions_seen=len(processes.promotion_history(connection, process_id)),
        )
        job_id = jobs.add(connection, process_id, KIND, order.model_dump(mode="json"), key)
        enqueue(connection, job_id)
        return jobs.get(connection, job_id)


def require_trainable(database: Database, name: str, request: TrainingRequest) -> None:
    """What the job would refuse, said at once. It reads every row."""
    with database.reading() as connection:
        process_id, spec = processes.get(connection, name)
        runs = gather(connection, _chosen_datasets(connection, process_id, name, request), spec).runs
    require_enough(runs, runs.independent_groups(), _recipe(request, spec))


def _chosen_datasets(
    connection: sa.Connection, process_id: int, name: str, request: TrainingRequest
) -> list[StoredDataset]:
    if request.datasets is not None:
        return require_datasets(connection, process_id, name, request.datasets)
    if chosen := [
        stored for stored in datasets.of_process(connection, process_id).values() if not stored.summary.archived
    ]:
        return chosen
    raise InvalidInput(f"Process '{name}' has no dataset to train on. Upload one first.")


def _recipe(request: TrainingRequest, spec: ProcessSpec) -> Recipe:
    filters = {output.name: (output.valid.min, output.valid.max) for output in spec.outputs if output.valid}
    return Recipe(request.method, request.options, request.seed, filters, spec.confidence, spec.sufficiency)


def run_training(database: Database, job: Job, report: Callable[[float], None]) -> None:
    # Only a worker needs scikit-learn, which would cost every API process a second and 60 MB.
    from jointwise.core.training.joint import train

    with database.reading() as connection:
        order = _Order.model_validate(jobs.request_of(connection, job.id))
        process_id, spec = processes.get(connection, job.process, order.revision)
        gathered = gather(connection, require_datasets(connection, process_id, job.process, order.datasets), spec)
    request = order.request
    model, findings, groups, residuals = train(gathered.runs, _recipe(request, spec), report)

    findings.warnings += gathered.warnings
    for output in spec.outputs:
        findings.outputs[output.name].unit = output.unit
    training_rows = {
        "dataset": gathered.datasets,
        "row": gathered.row_numbers,
        "source": gathered.sources,
        "group": groups,
        "failed": gathered.runs.failed,
        "residuals": np.column_stack(list(residuals.values())),
    }
    children = {
        "model": model.to_part(),
        "rows": Part("training_rows", 1, {"outputs": list(residuals)}, training_rows),
    }
    manifest, contents = parts.flatten(Part("version", 1, children=children))
    blobs.save(database, contents)
    card = findings.model_dump(mode="json") | {
        "method": request.method,
        "options": request.options.model_dump(mode="json", exclude_defaults=True),
        "seed": request.seed,
        "synthetic": spec.synthetic,
    }
    with database.writing() as connection:
        processes.lock(connection, job.process)
        # Cancelled meanwhile, or finished by another delivery of the same job.
        if not jobs.mark_running(connection, job.id, 1.0):
            return
        version = versions.add(
            connection,
            process_id,
            revision=order.revision,
            parent=order.parent,
            job_id=job.id,
            datasets=order.datasets,
            card=card,
            manifest=manifest,
            key_name=job.key,
        )
        reason = _reason_to_promote(connection, processes.get(connection, job.process), job, order)
        if reason:
            processes.make_live(connection, process_id, version, reason, job.key, job.id)
        outputs = findings.outputs
        warnings = findings.warnings + [f"{name}: {text}" for name in outputs for text in outputs[name].warnings]
        if request.promote and not reason:
            warnings.append("Not promoted: the live version was changed after this job was asked for.")
        result = {
            "version": version,
            "live": bool(reason),
            "sufficient": all(output.sufficient for output in outputs.values()),
            "warnings": warnings,
            "outputs": {
                name: outputs[name].model_dump(include={"method", "sufficient", "warnings"}) for name in outputs
            },
        }
        jobs.end(connection, job.id, "succeeded", result=result)


def _reason_to_promote(connection: sa.Connection, owner: StoredProcess, job: Job, order: _Order) -> str | None:
    if owner.process.live_version is None:
        return "The first version."
    since = processes.promotion_history(connection, owner.id)[order.promotions_seen :]
    # A later word, by hand or from a later job, outranks this one.
    if order.request.promote and all(promotion.job is not None and promotion.job < job.id for promotion in since):
        return "Trained with promote."
    return None
