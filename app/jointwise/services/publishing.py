"""A job's last transaction: storing its version, moving the live pointer and ending the job."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import sqlalchemy as sa

from jointwise.contract.process import Process
from jointwise.contract.training import Job
from jointwise.core.knowledge import Knowledge
from jointwise.core.summary import summarise
from jointwise.core.training.recipe import Recipe
from jointwise.store import alerts, blobs, jobs, parts, processes, versions
from jointwise.store.database import Database
from jointwise.store.processes import StoredProcess


@dataclass(frozen=True)
class Candidate:
    """`spec` is the revision that it was made under. `adaptation` goes on its card and into the job's result."""

    knowledge: Knowledge
    spec: Process
    recipe: Recipe
    parent: int | None
    datasets: list[int]
    warnings: list[str]
    adaptation: dict[str, Any] = field(default_factory=dict)


def make_live(
    connection: sa.Connection, process_id: int, version: int, reason: str, key: str, job: int | None = None
) -> None:
    processes.make_live(connection, process_id, version, reason, key, job)
    alerts.start_afresh(connection, process_id, f"Version {version} went live.")


def publish(
    database: Database,
    job: Job,
    candidate: Candidate,
    wants_live: bool,
    reason_to_promote: Callable[[sa.Connection, StoredProcess], str | None],
) -> None:
    """`reason_to_promote` is asked within the transaction, and gives None to leave the live version."""
    manifest, contents = parts.flatten(candidate.knowledge.to_part())
    blobs.save(database, contents)
    card = _card(candidate)
    outputs = {
        name: {key: own[key] for key in ("method", "sufficient", "warnings")}
        | candidate.adaptation.get("outputs", {}).get(name, {})
        for name, own in card["outputs"].items()
    }
    warnings = card["warnings"] + [f"{name}: {text}" for name, own in outputs.items() for text in own["warnings"]]
    with database.writing() as connection:
        processes.lock(connection, job.process)
        # Cancelled meanwhile, or finished by another delivery of the same job.
        if not jobs.mark_running(connection, job.id, 1.0):
            return
        owner = processes.get(connection, job.process)
        reason = reason_to_promote(connection, owner)
        version = versions.add(
            connection,
            owner.id,
            revision=candidate.spec.revision,
            # A model trained anew descends from nothing, so it names the version that it succeeds.
            parent=owner.process.live_version if reason and not candidate.adaptation else candidate.parent,
            job_id=job.id,
            datasets=candidate.datasets,
            card=card,
            manifest=manifest,
            key_name=job.key,
        )
        if reason:
            make_live(connection, owner.id, version, reason, job.key, job.id)
        elif wants_live:
            warnings.append("Not promoted: the live version, or the data, has changed since this job set out.")
        result = candidate.adaptation | {
            "version": version,
            "live": bool(reason),
            "sufficient": all(own["sufficient"] for own in outputs.values()),
            "warnings": warnings,
            "outputs": outputs,
        }
        jobs.end(connection, job.id, "succeeded", result=result)


def _card(candidate: Candidate) -> dict[str, Any]:
    zones, recipe = candidate.knowledge.zones, candidate.recipe
    card = summarise(candidate.knowledge).model_dump(mode="json")
    card["warnings"] += candidate.warnings
    card["zones"] = [zone.findings.model_dump(mode="json") for zone in zones] if len(zones) > 1 else []
    for findings in (card, *card["zones"]):
        for output in candidate.spec.outputs:
            findings["outputs"].get(output.name, {})["unit"] = output.unit
    classes = candidate.knowledge.classes.outputs if candidate.knowledge.classes else {}
    cards = card["outputs"] | {name: own.card.model_dump(mode="json") for name, own in classes.items()}
    return card | {
        "outputs": {output.name: cards[output.name] for output in candidate.spec.outputs},
        "method": recipe.method,
        "options": recipe.options.model_dump(mode="json", exclude_defaults=True),
        "seed": recipe.seed,
        "sources": sorted({zone.source for zone in zones}),
        "synthetic": candidate.spec.synthetic,
        "adaptation": candidate.adaptation or None,
    }
