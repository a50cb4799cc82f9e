"""Defining and reading processes."""

import re

from jointwise.contract.errors import Conflict, InvalidInput
from jointwise.contract.fields import text_key
from jointwise.contract.process import NAME_PATTERN, Process, ProcessSpec
from jointwise.files.headers import unit_key
from jointwise.store import datasets, processes
from jointwise.store.database import Database


def define(database: Database, name: str, spec: ProcessSpec, key: str) -> Process:
    """Makes a revision unless nothing changes."""
    if not re.fullmatch(NAME_PATTERN, name):
        raise InvalidInput(
            "A process's name has up to 100 letters, digits, spaces, dots, hyphens and underscores, "
            "and starts with a letter or digit."
        )
    with database.writing() as connection:
        process_id = processes.reserve(connection, name)
        history = processes.history(connection, name)
        if history and history[-1].model_dump(include=set(ProcessSpec.model_fields)) == spec.model_dump():
            return history[-1]
        if stored := datasets.of_process(connection, process_id):
            # Every revision since the first upload, so that removing and re-adding is no way round.
            for earlier in history[min(dataset.summary.revision for dataset in stored.values()) - 1 :]:
                _require_same_meaning(earlier, spec)
        processes.add_revision(connection, process_id, len(history) + 1, spec, key)
        return processes.get(connection, name).process


def _require_same_meaning(earlier: ProcessSpec, spec: ProcessSpec) -> None:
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
