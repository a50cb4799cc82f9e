"""Listings of processes, datasets, jobs and keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jointwise.cli.screen import Figure, command, say, table, warn

if TYPE_CHECKING:
    from jointwise.contract.datasets import DatasetSummary
    from jointwise.contract.keys import Key
    from jointwise.contract.process import Process
    from jointwise.contract.studies import Study
    from jointwise.contract.training import Job


def processes(every: list[Process]) -> None:
    table(
        ["Process", "Live version", "Inputs", "Outputs", "Synthetic"],
        (
            [own.name, own.live_version, len(own.inputs), ", ".join(o.name for o in own.outputs), own.synthetic or None]
            for own in every
        ),
        "There is no process yet. Make one with `jointwise train FILE --outputs ...`.",
    )


def datasets(every: list[DatasetSummary]) -> None:
    table(
        ["Dataset", "File", "Source", "Rows", "Failed", "Archived", "By", "When"],
        (
            [
                *(own.id, "observations" if own.from_observations else own.filename, own.source),
                *(own.rows, own.counts["failed"], own.archived or None, own.key, own.created_at),
            ]
            for own in every
        ),
        "There is no dataset yet.",
    )


def jobs(every: list[Job]) -> None:
    table(
        ["Job", "Process", "Kind", "Status", "Done", "Version", "By", "When", "Error"],
        (
            [
                *(own.id, own.process, own.kind, own.status, None if own.ended else Figure(f"{own.progress:.0%}")),
                *((own.result or {}).get("version"), own.key, own.created_at, own.error),
            ]
            for own in every
        ),
        "There has been no job.",
    )


def job(job: Job) -> None:
    jobs([job])
    result = job.result or {}
    warn(result.get("warnings", []))
    if result.get("passed") is False:
        say(f"Version {result['version']} failed the gate.", "bold red")
    elif result.get("live") is False:
        say(f"To make it live: {command('promote', job.process, result['version'])}")


def studies(every: list[Study]) -> None:
    table(
        ["Study", "Kind", "Version", "By", "When"],
        ([own.study_id, own.kind, own.version, own.key, own.created_at] for own in every),
        "No study has been made.",
    )


def keys(every: list[Key]) -> None:
    table(
        ["Name", "Role", "Issued", "By", "Revoked", "By"],
        ([own.name, own.role, own.created_at, own.created_by, own.revoked_at, own.revoked_by] for own in every),
        "No key has been issued.",
    )
