"""Carrying one model version, with its process, to another service."""

from hashlib import sha256

import numpy as np
import sqlalchemy as sa
from pydantic import ValidationError

from jointwise.contract.archive import ImportedModel, ImportOptions
from jointwise.contract.errors import Conflict, InvalidInput, JointwiseError
from jointwise.contract.process import ProcessSpec
from jointwise.contract.training import ModelCard, TrainingRequest
from jointwise.core import vetting
from jointwise.core.knowledge import Knowledge
from jointwise.core.summary import summarise
from jointwise.files import model_file
from jointwise.files.model_file import Description, ModelFile, Origin
from jointwise.services.processes import (
    require_a_valid_name,
    require_fit_with_what_is_stored,
    require_same_meaning,
    spec_of,
)
from jointwise.services.publishing import make_live
from jointwise.store import blobs, jobs, parts, processes, versions
from jointwise.store.database import Database

_IMPORT = "import"
# Stands in for what the version's row will add to its card.
_CARD_STATE: dict[str, object] = {"parent": None, "datasets": [], "revision": 1, "job": 1, "live": False}


def export_model(database: Database, name: str, number: int) -> bytes:
    with database.reading() as connection:
        owner = processes.get(connection, name)
        stored, card = versions.get(connection, owner, number), versions.card(connection, owner, number)
        findings = versions.stored_card(connection, owner, number)
        trained_under = processes.get(connection, name, stored.revision).process
        part = parts.load(connection, stored.manifest)
    manifest, contents = parts.flatten(part)
    description = Description(
        origin=Origin.model_validate(vars(card)),
        process=spec_of(owner.process),
        trained_under=spec_of(trained_under),
        card=findings,
        model=manifest,
        answers={title: values.tolist() for title, values in vetting.trial_answers(Knowledge.from_part(part)).items()},
    )
    return model_file.write(description, {blobs.digest_of(data): data for data in contents})


def import_model(database: Database, data: bytes, options: ImportOptions, key: str) -> ImportedModel:
    """Nothing is stored of a file that is refused."""
    file = ModelFile(data)
    description, origin = file.description, file.description.origin
    require_a_valid_name(name := options.name or origin.process)
    # Written afresh, so that only what the model's own types hold is stored.
    manifest, contents = parts.flatten(_vetted(file).to_part())
    with database.reading() as connection:
        _wanted_spec(connection, name, description, options)
    blobs.save(database, contents)
    with database.writing() as connection:
        process_id = processes.reserve(connection, name)
        wanted = _wanted_spec(connection, name, description, options)
        revision = _revise(connection, process_id, name, description.trained_under, key)
        _revise(connection, process_id, name, wanted, key)
        source = {"origin": origin.model_dump(mode="json"), "sha256": sha256(data).hexdigest()}
        job = jobs.add(connection, process_id, _IMPORT, source, key)
        version = versions.add(
            connection,
            process_id,
            revision=revision,
            job_id=job,
            datasets=[],
            card=description.card,
            manifest=manifest,
            key_name=key,
        )
        if live := options.promote or processes.get(connection, name).process.live_version is None:
            reason = f"Imported: version {origin.version} of '{origin.process}'."
            make_live(connection, process_id, version, reason, key, job)
        warnings = description.card["warnings"]
        result = {"version": version, "live": live, "warnings": warnings}
        jobs.end(connection, job, "succeeded", progress=1, result=result | source)
    return ImportedModel(process=name, version=version, live=live, job=job, warnings=warnings)


def _vetted(file: ModelFile) -> Knowledge:
    """The file's arrays and settings may be anything, so any fault in using them is the file's."""
    description = file.description
    try:
        part = parts.assemble(description.model, file.array)
        vetting.require_bounded(part)
        knowledge = Knowledge.from_part(vetting.without_datasets(part))
        _require_agreement(knowledge, description)
        with np.errstate(all="ignore"):
            vetting.require_same_answers(knowledge, description.answers)
        summarise(knowledge)
    except JointwiseError as error:
        raise InvalidInput(str(error)) from error
    except ValidationError as error:
        raise model_file.damaged(f"its {error.title} is not valid ({error.errors()[0]['msg']})") from error
    except Exception as error:
        raise model_file.damaged(f"the model is inconsistent ({type(error).__name__}: {str(error)[:200]})") from error
    return knowledge


def _require_agreement(knowledge: Knowledge, description: Description) -> None:
    """Of the model, its card and its two revisions."""
    model, spec = knowledge.model, description.trained_under
    card = ModelCard.model_validate(description.card | vars(description.origin) | _CARD_STATE)
    TrainingRequest.model_validate({"method": card.method, "options": card.options})
    declared = {(variable.kind, variable.name) for variable in spec.variables}
    for zone in model.zones:
        held = {("number", name) for name in (*zone.domain.number_names, *zone.outputs)}
        held |= {("category", name) for name in zone.domain.category_names}
        held |= {("class", name) for name in model.classes}
        outputs = {*zone.outputs, *model.classes}
        if held != declared or not outputs == card.outputs.keys() == {output.name for output in spec.outputs}:
            raise ValueError("its variables are not those of its process")
    if any(getattr(card.outputs[own.name], "unit", own.unit) != own.unit for own in spec.outputs):
        raise ValueError("its units are not those of its process")
    require_same_meaning(spec, description.process)


def _wanted_spec(connection: sa.Connection, name: str, description: Description, options: ImportOptions) -> ProcessSpec:
    """What the process is to be. Limits apply at once, so neither side's may replace the other's unasked."""
    if not (history := processes.history(connection, name)):
        return description.process
    process_id, current = processes.get(connection, name)
    for spec in (description.trained_under, description.process):
        require_fit_with_what_is_stored(connection, process_id, history, spec)
        if options.process != "replace":
            require_same_meaning(current, spec)
    if (differing := _differences(current, description.process)) and not options.process:
        raise Conflict(
            f"Process '{name}' differs from the file's in: {', '.join(differing)}. Say process=keep or "
            "process=replace, or import it under another name."
        )
    return description.process if options.process == "replace" else spec_of(current)


def _differences(ours: ProcessSpec, theirs: ProcessSpec) -> list[str]:
    return [field for field in ProcessSpec.model_fields if getattr(ours, field) != getattr(theirs, field)]


def _revise(connection: sa.Connection, process_id: int, name: str, spec: ProcessSpec, key: str) -> int:
    """Makes it the current revision, unless it is already."""
    history = processes.history(connection, name)
    if history and not _differences(history[-1], spec):
        return len(history)
    processes.add_revision(connection, process_id, len(history) + 1, spec, key)
    return len(history) + 1
