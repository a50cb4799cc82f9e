"""Uploading a file that may be a later state of one that is stored."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from jointwise.cli import screen
from jointwise.cli.options import FileReading
from jointwise.cli.session import Session
from jointwise.contract.errors import Conflict

if TYPE_CHECKING:
    from jointwise.client import Client
    from jointwise.contract.datasets import Dataset, DatasetSummary, Source


def upload(
    session: Session, process: str, file: Path, source: "Source", replace: bool | None, reading: FileReading
) -> "Dataset":
    """The latest upload of that name is archived if `replace` says so or, unless told, if most rows recur."""
    client = session.client
    with session.working("Uploading"):
        stored = [own for own in client.datasets(process) if not own.archived]
        dataset = client.upload(process, file, source=source, **reading.given)
        namesakes = [own for own in stored if own.filename == file.name and own.id != dataset.id]
        is_new = dataset.id not in [own.id for own in stored]
        if not namesakes or replace is False or not (is_new or replace):
            return dataset
        earlier = max(namesakes, key=lambda own: own.id)
        if replace is None and (earlier.source != source or not _share_most_rows(client, earlier, dataset)):
            client.archive_dataset(dataset.id)
            difference = f"as {earlier.source}, not {source}" if earlier.source != source else "with other rows"
            raise Conflict(
                f"{file.name} was uploaded before (dataset {earlier.id}), {difference}. Give --add to keep both, or "
                "--replace if this one corrects it."
            )
        client.archive_dataset(earlier.id)
    screen.note(f"{file.name} replaces dataset {earlier.id} ({earlier.rows:,} rows), which is archived.")
    return dataset


def _share_most_rows(client: "Client", earlier: "DatasetSummary", later: "DatasetSummary") -> bool:
    from jointwise.contract.datasets import ROWS_PER_PAGE

    def recur(pages: Collection[int | None]) -> bool:
        old, new = (
            Counter(tuple(row.values()) for page in pages for row in client.rows(own.id, page))
            for own in (earlier, later)
        )
        return 2 * (old & new).total() > old.total()

    # Where rows were only appended, three pages settle it. A sorted or shortened file is compared whole.
    last = (earlier.rows - 1) // ROWS_PER_PAGE + 1
    return (later.rows >= earlier.rows and recur({1, last // 2 + 1, last})) or recur([None])
