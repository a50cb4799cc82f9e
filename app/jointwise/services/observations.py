"""Attaching true results to decisions, and withdrawing them."""

from collections.abc import Sequence
from typing import NamedTuple
from uuid import UUID

import numpy as np
import sqlalchemy as sa

from jointwise.contract.adaptation import ObservationFileOptions, ObservationRequest, Observed, ObservedFile, Withdrawn
from jointwise.contract.errors import InvalidInput
from jointwise.contract.limits import MAX_OBSERVATION_ROWS
from jointwise.contract.process import DEFECT_LABELS, ProcessSpec
from jointwise.files import headers
from jointwise.files.batches import PART_NAMES
from jointwise.files.columns import ColumnReader
from jointwise.files.reader import read_for, read_json
from jointwise.files.variables import interpret, require_columns
from jointwise.services import drift
from jointwise.services.asked_joints import AskedJoints
from jointwise.services.catalogue import Catalogue
from jointwise.services.enqueueing import ASSIMILATION, Enqueue, start_job
from jointwise.services.joint_finder import JointFinder
from jointwise.store import datasets, decisions, jobs, observations, processes, versions
from jointwise.store.database import Database

_ROWS_A_COMMIT = 50
_AS_MEASURED = {"valid": None, "kind": "number", "defect_above": None, "defect_below": None}
_REFERENCE, _JOINT = PART_NAMES


class _Result(NamedTuple):
    joints: AskedJoints
    row: int | None
    request: ObservationRequest


def observe(
    database: Database, catalogue: Catalogue, enqueue: Enqueue, decision_id: UUID, request: ObservationRequest, key: str
) -> Observed:
    with database.reading() as connection:
        joints = AskedJoints(connection, decisions.get(connection, decision_id))
        name = joints.record.process
        known = {output.name: output for spec in processes.history(connection, name) for output in spec.outputs}
    for output, value in request.outputs.items():
        if output not in known:
            raise InvalidInput(f"outputs.{output[:200]} is not an output of '{name}'. It has: {', '.join(known)}.")
        words = DEFECT_LABELS if known[output].kind == "class" else ()
        if isinstance(value, str) and known[output].holds_numbers and value not in words:
            raise InvalidInput(f"outputs.{output} must be {' or '.join(['a number', *words])}.")
    result = _Result(joints, joints.checked_row(request.row), request)
    (observation_id,), job = _record(database, catalogue, enqueue, name, [result], key)
    with database.reading() as connection:
        return Observed(**vars(observations.get(connection, observation_id).record), job=job)


def observe_file(
    database: Database,
    catalogue: Catalogue,
    enqueue: Enqueue,
    name: str,
    data: bytes,
    is_file: bool,
    options: ObservationFileOptions,
    key: str,
) -> ObservedFile:
    """Every row is matched before any is stored."""
    with database.reading() as connection:
        process_id, process = processes.get(connection, name)
        # Filters and thresholds apply when the observations are learned from, and their inputs are at hand.
        outputs = [output.model_copy(update=_AS_MEASURED if output.holds_numbers else {}) for output in process.outputs]
        classes = [output for output in outputs if output.kind == "class"]
        spec = ProcessSpec.model_construct(inputs=[_REFERENCE], outputs=outputs, missing=process.missing)
        table = (
            read_for(data, spec, options, lambda _: [_JOINT], MAX_OBSERVATION_ROWS).table
            if is_file
            else read_json(data)
        )
        if len(table) > MAX_OBSERVATION_ROWS:
            raise InvalidInput(f"A file of observations may have {MAX_OBSERVATION_ROWS:,} rows at most. Split it.")
        require_columns(table, spec)
        rows, columns = interpret(table, spec), headers.match([c.header for c in table.columns], [_REFERENCE, _JOINT])
        cells = ColumnReader(table.row_numbers, spec)
        texts = {title: cells.names(table.columns[index]) for title, index in columns.items()}
        results, finder = [], JointFinder(connection, process_id, texts["reference"], texts.get("joint"))
        for index, (number, status) in enumerate(zip(table.row_numbers.tolist(), rows.statuses, strict=True)):
            values: dict[str, float | str] = {
                own.name: rows.labels[own.name][index] for own in classes if rows.labels[own.name][index]
            }
            values |= {title: own[index] for title, own in rows.numbers.items() if not np.isnan(own[index])}
            if not values and status != "failed":
                continue
            try:
                joints, row = finder.find(index)
            except InvalidInput as error:
                raise InvalidInput(f"Row {number}: {error}") from error
            request = ObservationRequest(outputs=values, failed=status == "failed", source=options.source)
            results.append(_Result(joints, row, request))
    if not results:
        raise InvalidInput("No row has a value for any output.")
    ids, job = _record(database, catalogue, enqueue, name, results, key)
    return ObservedFile(ids=ids, job=job)


def _record(
    database: Database, catalogue: Catalogue, enqueue: Enqueue, name: str, results: Sequence[_Result], key: str
) -> tuple[list[int], int | None]:
    """In short commits, so that predictions are not held up. Sending the same again adds nothing twice."""
    ids, job = [], None
    for start in range(0, len(results), _ROWS_A_COMMIT):
        chunk = results[start : start + _ROWS_A_COMMIT]
        with database.reading() as connection:
            catalogue.refresh(connection)
            live = catalogue.serving(connection, name, None)
        watched = [
            (joints.inputs(row), request.outputs) for joints, row, request in chunk if request.source == "production"
        ]
        residuals = iter(drift.residuals(live, watched))
        with database.writing() as connection:
            processes.lock(connection, name)
            watch = drift.Watch(connection, live)
            for result in chunk:
                observation_id, is_new = _add(connection, live.process_id, result, key)
                ids.append(observation_id)
                if result.request.source == "production":
                    residual = next(residuals)
                    if is_new:
                        watch.add(observation_id, residual)
                elif is_new and result.joints.action(result.row) == "simulate_point":
                    job = jobs.join_queued(connection, live.process_id, ASSIMILATION) or start_job(
                        connection, enqueue, live.process_id, ASSIMILATION, {}, key
                    )
            if watched:
                job = watch.finish(enqueue, key) or job
    return ids, job


def _add(connection: sa.Connection, process_id: int, result: _Result, key: str) -> tuple[int, bool]:
    joints, row, request = result
    said = request.model_dump(include={"source", "outputs", "failed"})
    for earlier in observations.standing_at(connection, joints.id, row):
        if earlier.model_dump(include=set(said)) == said:
            return earlier.id, False
    asked = {"decision_id": joints.id.bytes, "row": row, "inputs": joints.inputs(row), "action": joints.action(row)}
    return observations.add(connection, process_id=process_id, key_name=key, **asked, **said), True


def withdraw(database: Database, observation_id: int, reason: str, key: str) -> Withdrawn:
    """The datasets that hold it are archived, so that no later model learns from it unasked."""
    with database.writing() as connection:
        process_id = observations.get(connection, observation_id).process_id
        # Against a job that freezes or publishes it at the same moment.
        processes.lock_by_id(connection, process_id)
        observations.withdraw(connection, observation_id, reason, key)
        holding = observations.datasets_holding(connection, observation_id)
        for dataset_id in holding:
            datasets.set_archived(connection, dataset_id, True)
        learned = [
            step.version for step in versions.descent(connection, process_id) if set(holding) & set(step.datasets)
        ]
        return Withdrawn(**vars(observations.get(connection, observation_id).record), learned_by=learned)
