"""Asking for an adaptation, and the jobs that make one: by request, from observations, or after drift."""

import time
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from pydantic import BaseModel

from jointwise.contract.adaptation import AdaptationRequest, Strategy
from jointwise.contract.datasets import Source
from jointwise.contract.errors import Conflict, InvalidInput
from jointwise.contract.training import Job, TrainingRequest
from jointwise.core.knowledge import Knowledge
from jointwise.core.training.progress import Report, share_of
from jointwise.services import datasets
from jointwise.services.catalogue import LoadedVersion
from jointwise.services.enqueueing import ADAPTATION, Enqueue, start_job
from jointwise.services.publishing import Candidate, publish
from jointwise.services.runs import gather
from jointwise.services.training import recipe_for
from jointwise.store import jobs, observations, parts, processes, versions
from jointwise.store.database import Database
from jointwise.store.processes import StoredProcess
from jointwise.store.tables import now

_QUIET_SECONDS = 1.0
_LONGEST_BURST_SECONDS = 30.0
_MOST_DRIFT_ROWS = 1000


class _Order(BaseModel):
    parent: int
    datasets: list[int]
    promotions_seen: int
    strategy: Strategy = "auto"
    seed: int = 0
    promote: bool = False
    one_by_one: bool = False


def request_adaptation(database: Database, enqueue: Enqueue, name: str, request: AdaptationRequest, key: str) -> Job:
    with database.writing() as connection:
        processes.lock(connection, name)
        owner = processes.get(connection, name)
        if (parent := request.version or owner.process.live_version) is None:
            raise Conflict(f"Process '{name}' has no model to adapt. Train one first.")
        versions.get(connection, owner, parent)
        chosen = datasets.require_datasets(connection, owner.id, name, request.datasets)
        order = _Order(
            parent=parent,
            datasets=[dataset.summary.id for dataset in chosen],
            promotions_seen=len(processes.promotion_history(connection, owner.id)),
            **request.model_dump(include={"strategy", "seed", "promote"}),
        )
        return jobs.get(connection, start_job(connection, enqueue, owner.id, ADAPTATION, order.model_dump(), key))


def run_adaptation(database: Database, job: Job, report: Report) -> None:
    with database.reading() as connection:
        order = _Order.model_validate(jobs.request_of(connection, job.id))
    _adapt(database, job, order, report)


def wait_for_the_burst_to_end(database: Database, job: Job) -> None:
    """While the job is still queued, further observations join it."""
    deadline = time.monotonic() + _LONGEST_BURST_SECONDS
    while time.monotonic() < deadline:
        with database.reading() as connection:
            latest = observations.latest_time(connection, processes.get(connection, job.process).id)
        if latest is None or (now() - latest).total_seconds() > _QUIET_SECONDS:
            return
        time.sleep(_QUIET_SECONDS / 4)


def run_assimilation(database: Database, job: Job, report: Report) -> None:
    """Of every observation that the live version has not learned from."""
    with database.reading() as connection:
        owner = processes.get(connection, job.process)
        order = _from_the_live_version(connection, owner)
        waiting = observations.unlearned(connection, owner.id, versions.get(connection, owner, order.parent).datasets)
    _adapt_to_observations(database, job, order.model_copy(update={"one_by_one": True}), waiting, report)


def run_drift_candidate(database: Database, job: Job, report: Report) -> None:
    with database.reading() as connection:
        owner, request = processes.get(connection, job.process), jobs.request_of(connection, job.id)
        order = _from_the_live_version(connection, owner)
        since = observations.production_since(connection, owner.id, request["onset"], _MOST_DRIFT_ROWS)
    if order.parent != request["version"]:
        raise Conflict(f"Version {request['version']}, which drifted, is no longer live.")
    _adapt_to_observations(database, job, order, since, report)


def _from_the_live_version(connection: sa.Connection, owner: StoredProcess) -> _Order:
    history = processes.promotion_history(connection, owner.id)
    return _Order(parent=history[-1].version, datasets=[], promotions_seen=len(history))


def _adapt_to_observations(
    database: Database, job: Job, order: _Order, observed: list[observations.StoredObservation], report: Report
) -> None:
    if not observed:
        with database.writing() as connection:
            result = {"version": order.parent, "warnings": ["No observation is left to learn from."]}
            jobs.end(connection, job.id, "succeeded", result=result)
        return
    # Versions descend from datasets alone.
    by_source = groupby(sorted(observed, key=lambda each: each.record.source), lambda each: each.record.source)
    frozen = [datasets.freeze(database, job.process, list(own), source, job.key) for source, own in by_source]
    _adapt(database, job, order.model_copy(update={"datasets": frozen}), report)


def _figures(by_source: dict[Source, dict[str, dict[str, Any]]]) -> dict[str, Any]:
    """An output's are those of the highest source that measured it, with the objections of every source."""
    outputs: dict[str, dict[str, Any]] = {}
    for source, figures in by_source.items():
        for name, own in figures.items():
            lower = outputs.get(name)
            objections = (lower["objections"] if lower else []) + own["objections"]
            outputs[name] = (lower if lower and not own["rows"] else own | {"source": source}) | {
                "objections": objections
            }
    return {"outputs": outputs} | ({"by_source": by_source} if len(by_source) > 1 else {})


def _adapt(database: Database, job: Job, order: _Order, report: Report) -> None:
    # Only a worker needs scikit-learn, which would cost every API process a second and 60 MB.
    from jointwise.core.adaptation.adapt import adapt
    from jointwise.core.adaptation.zone_changes import Task

    with database.reading() as connection:
        owner = processes.get(connection, job.process)
        version, card = versions.get(connection, owner, order.parent), versions.card(connection, owner, order.parent)
        whole = parts.load(connection, version.manifest)
        knowledge, then = Knowledge.from_part(whole), processes.get(connection, job.process, version.revision).process
        parent = LoadedVersion(order.parent, then, version.datasets, knowledge.model, whole.nbytes)
        stored = datasets.require_datasets(connection, owner.id, job.process, order.datasets)
        spec = parent.reading_spec(owner.process)
        gathered = gather(connection, stored, spec, parent.spell)
    # A child keeps its parent's variables, filters and method.
    training = TrainingRequest.model_validate({"method": card.method, "options": card.options, "seed": order.seed})
    recipe = recipe_for(
        training, spec.model_copy(update=owner.process.model_dump(include={"confidence", "sufficiency"}))
    )
    warnings, passed, runs, by_source = gathered.warnings, True, gathered.by_source, {}
    for done, source in enumerate(runs):
        task = Task(recipe, order.strategy, source, order.one_by_one)
        adapted = adapt(knowledge, runs[source], task, share_of(report, done, len(runs)))
        if adapted.unusable:
            raise InvalidInput(adapted.warnings[0])
        knowledge, passed = adapted.knowledge, passed and adapted.passed
        warnings += adapted.warnings
        warnings += [
            f"{name} fails the gate: {text}." for name, own in adapted.every_output.items() for text in own.objections
        ]
        by_source[source] = {name: own.model_dump(mode="json") for name, own in adapted.every_output.items()}
    adaptation = {"strategy": order.strategy, "passed": passed, "datasets": order.datasets, **_figures(by_source)}
    lineage = sorted({*parent.datasets, *order.datasets})
    wants_live = passed and (order.promote or owner.process.auto_promote)

    def reason_to_promote(connection: sa.Connection, current: StoredProcess) -> str | None:
        """Never over a model that its parent has not seen, nor after anyone has moved the pointer."""
        unmoved = len(processes.promotion_history(connection, current.id)) == order.promotions_seen
        if not (wants_live and unmoved and order.parent >= (current.process.live_version or 0)):
            return None
        if any(observations.any_withdrawn(connection, dataset) for dataset in order.datasets):
            return None
        return f"The {job.kind} passed the gate."

    candidate = Candidate(knowledge, parent.spec, recipe, order.parent, lineage, warnings, adaptation)
    publish(database, job, candidate, wants_live, reason_to_promote)
