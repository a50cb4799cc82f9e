"""From a file of joints to a file of answers, recorded as one decision."""

from typing import NamedTuple, get_args

import orjson

from jointwise.contract.batch_files import BatchFileOptions, TableFormat
from jointwise.contract.prediction import Verdict
from jointwise.files.answered import answered_table
from jointwise.files.batches import read_batch
from jointwise.services.catalogue import Catalogue
from jointwise.services.prediction import Ask, answer
from jointwise.store.database import Database


class AnsweredFile(NamedTuple):
    """`counts` are by verdict, and `errors` for the bad rows among the `not_decidable`."""

    content: bytes
    format: TableFormat
    decision_id: str
    version: int
    counts: dict[str, int]


def predict_file(
    database: Database, catalogue: Catalogue, name: str, data: bytes, options: BatchFileOptions, key: str
) -> AnsweredFile:
    with database.reading() as connection:
        catalogue.refresh(connection)
        serving = catalogue.serving(connection, name, options.version)
    batch = read_batch(data, serving.version.reading_spec(serving.process), serving.limits, options)
    (outcome,) = answer(database, catalogue, [Ask(name, key, batch.request)])
    if isinstance(outcome, Exception):
        raise outcome
    reply = orjson.loads(outcome)
    format = options.format or ("csv" if batch.reading.body.header.grid.text else "xlsx")
    counts = {verdict: reply["verdict"].count(verdict) for verdict in get_args(Verdict)}
    counts["errors"] = sum(map(bool, reply["errors"]))
    return AnsweredFile(answered_table(batch, reply, format), format, reply["decision_id"], reply["version"], counts)
