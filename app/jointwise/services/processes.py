"""Defining and reading processes."""

import re

import sqlalchemy as sa

from jointwise.contract.errors import Conflict, InvalidInput
from jointwise.contract.fields import text_key
from jointwise.contract.process import NAME_PATTERN, Process, ProcessSpec
from jointwise.files.units import unit_key
from jointwise.store import datasets, processes, versions
from jointwise.store.database import Database


def define(database: Database, name: str, spec: ProcessSpec, key: str) -> Process:
    """Makes a revision unless nothing changes."""
    require_a_valid_name(name)
    with database.writing() as connection:
        process_id = processes.reserve(connection, name)
        history = processes.history(connection, name)
        if history and spec_of(history[-1]).model_dump() == spec.model_dump():
            return history[-1]
        require_fit_with_what_is_stored(connection, process_id, history, spec)
        processes.add_revision(connection, process_id, len(history) + 1, spec, key)
        return processes.get(connection, name).process


def require_a_valid_name(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise InvalidInput(
            "A process's name has up to 100 letters, digits, spaces, dots, hyphens and underscores, "
            "and starts with a letter or digit."
        )


def spec_of(process: ProcessSpec) -> ProcessSpec:
    """Without a revision's name, number and time."""
    return ProcessSpec.model_construct(**{name: getattr(process, name) for name in ProcessSpec.model_fields})


def require_fit_with_what_is_stored(
    connection: sa.Connection, process_id: int, history: list[Process], spec: ProcessSpec
) -> None:
    used = [dataset.summary.revision for dataset in datasets.of_process(connection, process_id).values()]
    # An imported version comes without a dataset.
    if used := used + [version.revision for version in versions.descent(connection, process_id)]:
        # Every revision since the first use, so that removing and re-adding is no way round.
        for earlier in history[min(used) - 1 :]:
            require_same_meaning(earlier, spec)


def require_same_meaning(earlier: ProcessSpec, spec: ProcessSpec) -> None:
    for old in earlier.variables:
        for new in spec.variables:
            if text_key(old.name) != text_key(new.name) and old.source != new.source:
                continue
            if old.kind != new.kind:
                change = f"kind from {old.kind} to {new.kind}"
            elif old.unit and unit_key(old.unit) != unit_key(new.unit or ""):
                change = f"unit from {old.unit} to {new.unit or 'none'}"
            else:
                continue
            raise Conflict(f"'{new.name}' cannot change its {change}: data is stored for it. Make a new process.")


def get(database: Database, name: str, revision: int | None = None) -> Process:
    with database.reading() as connection:
        return processes.get(connection, name, revision).process


def every(database: Database) -> list[Process]:
    with database.reading() as connection:
        return processes.every(connection)
