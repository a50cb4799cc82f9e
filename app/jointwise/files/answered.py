"""A table of joints as it came, with a batch's answers beside it."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from jointwise.contract.batch_files import TableFormat
from jointwise.files.batches import Batch
from jointwise.files.cells import text_of
from jointwise.files.exports import Dialect, as_csv, as_xlsx
from jointwise.files.reader import Reading

_COLOURS = {"ok": "#C6EFCE", "not_ok": "#FFC7CE", "not_decidable": "#FFEB9C"}
_APPLIED = {"min": "accepted from", "max": "accepted to"}
_DECISION = "decision_id"
_VERDICT = "verdict"
# As a number it would lose its leading zeros or its last digits.
_SERIAL = re.compile(r"\s*(0\d+|\d{16,})\s*")


def answered_table(batch: Batch, reply: dict[str, Any], format: TableFormat) -> bytes:
    body = batch.reading.body
    titles, kept = body.header.texts, list(range(len(body.header.texts)))
    if _VERDICT in titles and _DECISION in titles:
        # An answered table that is sent again: its old answers make way.
        first = len(titles) - titles[::-1].index(_VERDICT) - 1
        if titles[first + 1 : first + 2] == ["p_ok"]:
            kept = [index for index in kept if not first <= index <= titles.index(_DECISION)]
    given = [_given_cells(batch.reading, index, format) for index in kept]
    answers = list(_answers(reply, batch.faults))
    own_titles = [titles[index] for index in kept]
    all_titles = own_titles + [title for title, _ in answers]
    rows: list[Sequence[object]] = list(zip(*given, *(cells for _, cells in answers), strict=True))
    if any(body.units):
        rows.insert(0, [body.units[index] for index in kept] + [""] * len(answers))
    if format == "csv":
        return as_csv(all_titles, rows, _dialect(batch.reading))
    verdicts = [index for index, (title, _) in enumerate(answers, len(given)) if title.endswith(_VERDICT)]
    return as_xlsx(all_titles, rows, dict.fromkeys(verdicts, _COLOURS))


def _dialect(reading: Reading) -> Dialect:
    """Where no cell shows the decimal mark, the delimiter tells which Excel saved the file."""
    text = reading.body.header.grid.text
    shown = text and len(reading.body.header.texts) > 1 and (text.delimiter or "\t")
    delimiter = shown or (";" if reading.decimal == "," else ",")
    decimal = reading.decimal or ("," if delimiter == ";" else ".")
    # Excel takes UTF-8 for what it is only by a byte order mark, and only without a `sep=` line.
    if text is None or (text.encoding in ("ascii", "utf_8") and not text.declared):
        return Dialect(delimiter, decimal)
    return Dialect(delimiter, decimal, text.encoding, text.declared)


def _given_cells(reading: Reading, index: int, format: TableFormat) -> list[Any]:
    """Into a workbook, a text file's numbers go as numbers."""
    cells, column = reading.body.cells(index), reading.table.columns[index]
    if format == "csv" or reading.body.header.grid.text is None:
        return cells
    is_label = column.texts is not None and not np.isnan(column.numbers).any()
    return [
        text_of(cell) if is_label or not np.isfinite(number) or _SERIAL.fullmatch(cell) else number
        for cell, number in zip(cells, column.numbers.tolist(), strict=True)
    ]


def _answers(reply: dict[str, Any], faults: dict[int, str]) -> Iterator[tuple[str, Sequence[Any]]]:
    count = len(reply["verdict"])
    yield _VERDICT, reply["verdict"]
    yield "p_ok", reply["p_ok"]
    for name, output in reply["outputs"].items():
        unit = f" [{output['unit']}]" if output.get("unit") else ""
        yield f"{name} predicted{unit}", output["value"]
        for label, shares in output.get("probabilities", {}).items():
            yield f"{name} p({label})", shares
        bounds = {side: output[side] for side in ("lower", "upper") if side in output}
        applied = {_APPLIED[side]: values for side, values in output.get("limits", {}).items()}
        for title, values in (bounds | applied).items():
            if title in bounds or any(value is not None for value in values):
                yield f"{name} {title}{unit}", values
        if set(output["verdict"]) - {"undefined", "not_decidable"} or any(own is not None for own in output["p_ok"]):
            yield f"{name} p_ok", output["p_ok"]
            yield f"{name} {_VERDICT}", output["verdict"]
    if reply["failure"]:
        yield "p_failure", reply["failure"]["probability"]
    yield "action", reply["action"]
    yield "domain", reply["domain"]["status"]
    notes = [" ".join([*(reasons or ()), *reply["warnings"]]) for reasons in reply["domain"]["reasons"]]
    yield "reasons", notes
    yield "error", [faults.get(row, error) for row, error in enumerate(reply["errors"])]
    if reply["synthetic"]:
        yield "synthetic", [True] * count
    yield "model_version", [reply["version"]] * count
    yield _DECISION, [reply["decision_id"]] * count
