"""Running a study, recording it, and reading it back."""

from collections.abc import Callable
from typing import Any

import orjson

from jointwise.contract.batch_files import TableFormat
from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.contract.studies import Study, StudyKind, StudyRequest
from jointwise.files.exports import as_table
from jointwise.services.catalogue import Catalogue, Serving
from jointwise.services.studies import explore, search, tables, tool_tables
from jointwise.store import blobs, processes, studies
from jointwise.store.database import Database

_STUDIES: dict[StudyKind, Callable[[Serving, Any], dict[str, Any]]] = {
    "tolerance": explore.tolerance,
    "sensitivity": explore.sensitivity,
    "sweep": explore.grid,
    "map": explore.grid,
    "search": search.search,
}


def run(
    database: Database,
    catalogue: Catalogue,
    name: str,
    kind: StudyKind,
    request: StudyRequest,
    tools: tool_tables.Upload | None,
    format: TableFormat | None,
    key: str,
) -> bytes:
    """The reply, once it is recorded. `tools` is a search's catalogue as a file."""
    with database.reading() as connection:
        catalogue.refresh(connection)
        serving = catalogue.serving(connection, name, request.version)
    if tools:
        request = tool_tables.with_catalogue(request, tools, serving)
    findings = orjson.dumps(_STUDIES[kind](serving, request))
    # With the version and the limits that applied, so that sending it again repeats the study.
    asked = orjson.dumps(request.model_dump(mode="json", exclude_unset=True) | explore.as_applied(serving, request))
    blobs.save(database, [asked, findings])
    with database.writing() as connection:
        study_id = studies.add(
            connection,
            process_id=serving.process_id,
            revision=serving.process.revision,
            version=serving.version.number,
            kind=kind,
            seed=request.seed,
            synthetic=serving.synthetic,
            request=blobs.digest_of(asked),
            findings=blobs.digest_of(findings),
            key_name=key,
        )
        record = studies.get(connection, study_id).record
    return _reply(record, asked, findings, format)


def get(database: Database, study_id: int, format: TableFormat | None) -> bytes:
    with database.reading() as connection:
        record, *digests = studies.get(connection, study_id)
        asked, findings = (blobs.load(connection, digest) for digest in digests)
    return _reply(record, asked, findings, format)


def newest(database: Database, name: str, before: int | None, limit: int) -> Page[Study]:
    with database.reading() as connection:
        found = studies.newest(connection, processes.get(connection, name).id, before or MAX_ID, limit + 1)
    return Page[Study].of(found, limit, lambda study: study.study_id)


def _reply(record: Study, asked: bytes, findings: bytes, format: TableFormat | None) -> bytes:
    if format:
        stamp = record.model_dump(include={"study_id", "version", "seed", "synthetic"})
        rows = [row | stamp for row in tables.rows_of(record.kind, orjson.loads(findings))]
        titles = list(dict.fromkeys(title for row in rows for title in row)) or list(stamp)
        return as_table(format, titles, ([row.get(title) for title in titles] for row in rows))
    # Joined as text, since a map's findings are megabytes.
    return orjson.dumps(record.model_dump(mode="json") | {"request": orjson.Fragment(asked)})[:-1] + b"," + findings[1:]
