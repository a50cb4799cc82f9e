"""Exporting the decisions of a time range, page by page."""

from hashlib import blake2b
from typing import NamedTuple, Self
from uuid import UUID

import sqlalchemy as sa
from pydantic_core import from_json, to_json

from jointwise.contract.archive import DecisionExport, DownloadOptions, ExportRequest, ExportSeal
from jointwise.contract.errors import Conflict, InvalidInput
from jointwise.contract.fields import MAX_ID
from jointwise.contract.paging import Page
from jointwise.files import decision_files
from jointwise.files.exports import as_csv
from jointwise.services.decisions import whole
from jointwise.store import blobs, decisions, exports, observations, processes, ranges
from jointwise.store.database import Database
from jointwise.store.exports import EPOCH, StoredExport
from jointwise.store.ranges import KeyRange
from jointwise.store.tables import now

ID_BYTES = 16


class Mark(NamedTuple):
    """Of one page of a file."""

    last_id: bytes
    fingerprint: bytes

    @classmethod
    def of(cls, ids: list[bytes]) -> Self:
        return cls(ids[-1], blake2b(b"".join(ids), digest_size=ID_BYTES).digest())


class Download(NamedTuple):
    """`span` is what is still to be written. Only a table has `titles`."""

    export: DecisionExport
    span: KeyRange
    titles: list[str] | None


class WrittenPage(NamedTuple):
    data: bytes
    decisions: int
    mark: Mark


def create(database: Database, request: ExportRequest, key: str) -> DecisionExport:
    start, end = request.start or EPOCH, min(request.end or now(), now())
    if start >= end:
        raise InvalidInput("The range is empty: `from` must be in the past, and before `to`.")
    with database.writing() as connection:
        process_id = None if request.process is None else processes.get(connection, request.process).id
        warnings = [
            f"Export {other} has been pruned from this range. Only its own file holds those decisions."
            for other in exports.pruned_within(connection, start, end, process_id)
        ]
        export_id = exports.add(
            connection, process_id=process_id, starts_at=request.start, ends_at=end, warnings=warnings, key_name=key
        )
        return exports.get(connection, export_id).record


def get(database: Database, export_id: int) -> DecisionExport:
    with database.reading() as connection:
        return exports.get(connection, export_id).record


def newest(database: Database, before: int | None, limit: int) -> Page[DecisionExport]:
    with database.reading() as connection:
        found = exports.newest(connection, before or MAX_ID, limit + 1)
    return Page[DecisionExport].of(found, limit, lambda export: export.id)


def span_of(stored: StoredExport) -> KeyRange:
    return KeyRange(ranges.key_at(stored.record.start or EPOCH), ranges.key_at(stored.record.end), stored.process_id)


def begin_download(database: Database, export_id: int, options: DownloadOptions) -> Download:
    with database.reading() as connection:
        stored = exports.get(connection, export_id)
        export, titles = stored.record, None
        _require_whole(connection, stored)
        if options.format == "csv":
            names = [export.process] if export.process else [process.name for process in processes.every(connection)]
            specs = [spec for name in names for spec in processes.history(connection, name)]
            titles = decision_files.joint_titles(
                dict.fromkeys(variable.name for spec in specs for variable in spec.inputs),
                dict.fromkeys(variable.name for spec in specs for variable in spec.outputs),
            )
    return Download(export, span_of(stored)._replace(reference=options.reference), titles)


def _require_whole(connection: sa.Connection, stored: StoredExport) -> None:
    """What is left of a range must not pass for the file that was saved before, and replace it."""
    export = stored.record
    start = export.start or EPOCH
    if pruned := exports.pruned_within(connection, start, export.end, stored.process_id, since=export.created_at):
        raise Conflict(
            f"The range of export {export.id} has been pruned (see export {', '.join(map(str, pruned))}), so its "
            "file cannot be made again. Make a new export for what is left."
        )


def write_page(database: Database, download: Download) -> WrittenPage | None:
    """None after the last."""
    with database.reading() as connection:
        if not (ids := ranges.first_page(connection, download.span)):
            return None
        observed = observations.of_decisions(connection, [UUID(bytes=each) for each in ids])
        lines = [
            to_json(whole(connection, stored, observed[stored.record.decision_id]), inf_nan_mode="strings") + b"\n"
            for stored in decisions.these(connection, ids)
        ]
    if (titles := download.titles) is None:
        return WrittenPage(b"".join(lines), len(lines), Mark.of(ids))
    joints = (joint for line in lines for joint in decision_files.joint_rows(from_json(line), download.span.reference))
    table = as_csv(titles, ([joint.get(title) for title in titles] for joint in joints))
    return WrittenPage(table.removeprefix(table_head(titles)), len(lines), Mark.of(ids))


def table_head(titles: list[str]) -> bytes:
    return as_csv(titles, [])


def seal(database: Database, download: Download, count: int, sha256: str) -> bytes:
    """The last line. A file that a prune has overtaken gets none."""
    with database.reading() as connection:
        _require_whole(connection, exports.get(connection, download.export.id))
    facts = {"format": decision_files.FORMAT, "reference": download.span.reference, "decisions": count}
    return decision_files.seal_line(ExportSeal.model_validate(vars(download.export) | facts | {"sha256": sha256}))


def record_download(database: Database, export_id: int, sha256: str, marks: bytes, key: str) -> None:
    blobs.save(database, [marks])
    with database.writing() as connection:
        exports.add_file(connection, export_id, sha256, blobs.digest_of(marks), key)
