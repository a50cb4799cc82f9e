"""Exported decisions: JSON lines under a seal, and a table with one row for each joint."""

import gzip
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

import orjson
from pydantic import ValidationError

from jointwise.contract.archive import ExportSeal

FORMAT = 1
Decision = dict[str, Any]
Row = dict[str, Any]
_SEAL_START = b'{"export":'
_OF_THE_DECISION = ("created_at", "decision_id", "process", "version", "revision", "key", "request_id", "synthetic")
_OF_THE_JOINT = ("reference", "joint", "verdict", "p_ok", "action")
_OF_AN_OUTPUT = ("value", "unit", "lower", "upper", "p_ok", "verdict")


def seal_line(seal: ExportSeal) -> bytes:
    return _SEAL_START + seal.model_dump_json().encode() + b"}\n"


def joint_titles(inputs: Iterable[str], outputs: Iterable[str]) -> list[str]:
    return [
        *_OF_THE_DECISION,
        *("row", *_OF_THE_JOINT, "domain", "confidence", "error"),
        *(f"input: {name}" for name in inputs),
        *(f"{field}: {name}" for name in outputs for field in (*_OF_AN_OUTPUT, "min", "max", "observed")),
    ]


def joint_rows(decision: Decision, reference: str | None = None) -> Iterator[Row]:
    """By `joint_titles`. `observed` is the latest observation that has not been withdrawn."""
    observed: defaultdict[int | None, dict[str, Any]] = defaultdict(dict)
    for observation in decision["observations"]:
        if not observation["withdrawn"]:
            observed[observation["row"]] |= observation["outputs"]
    for row in range(decision["counts"]["joints"]) if decision["batch"] else [None]:
        if reference in (None, _at(decision["reference"], row)):
            yield _joint_row(decision, row) | {f"observed: {name}": value for name, value in observed[row].items()}


def _at(given: Any, row: int | None) -> Any:
    """A batch gives a column, or one value for all its rows."""
    return given[row] if row is not None and isinstance(given, list) else given


def _joint_row(decision: Decision, row: int | None) -> Row:
    cells = {name: _at(decision[name], row) for name in (*_OF_THE_DECISION, *_OF_THE_JOINT, "confidence")}
    cells.update(row=row, domain=_at(decision["domain"]["status"], row), error=_at(decision.get("errors"), row))
    cells.update((f"input: {name}", _as_a_cell(_at(given, row))) for name, given in decision["inputs"].items())
    for name, output in decision["outputs"].items():
        fields = {field: output.get(field) for field in _OF_AN_OUTPUT} | output.get("limits", {})
        cells.update((f"{field}: {name}", _at(given, row)) for field, given in fields.items())
    return cells


def _as_a_cell(given: Any) -> Any:
    """A row that was refused may hold any JSON."""
    return repr(given) if isinstance(given, list | dict) else given


class Searched(NamedTuple):
    """`sha256` is of the whole unpacked file. `fault` says why it may lack decisions that it should hold."""

    decisions: list[Decision]
    seal: ExportSeal | None
    sha256: str
    fault: str | None


def search(path: Path, reference: str | None) -> Searched:
    """Reads a `.jsonl` or `.jsonl.gz` file line by line, and checks its seal on the way."""
    found, digest, last = [], sha256(), b""
    wanted = orjson.dumps(reference)
    try:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            for line in file:
                digest.update(last)
                last = line
                if reference is not None and wanted in line and (decision := _naming(line, reference)):
                    found.append(decision)
    except (OSError, EOFError, zlib.error) as error:
        return Searched(found, None, "", f"it cannot be read to its end ({error})")
    sealed = digest.hexdigest()
    digest.update(last)
    try:
        seal = ExportSeal.model_validate(orjson.loads(last)["export"])
    except (orjson.JSONDecodeError, ValidationError, KeyError, TypeError):
        return Searched(found, None, "", "it lacks its last line, so it is cut short or is no export")
    fault = None if seal.sha256 == sealed else "it was changed after the export"
    if seal.format > FORMAT:
        fault = f"it is in format {seal.format}, which a newer release wrote"
    return Searched(found, seal, digest.hexdigest(), fault)


def _naming(line: bytes, reference: str) -> Decision | None:
    """A damaged line is passed over: the seal tells of it."""
    try:
        decision: Decision = orjson.loads(line)
        return decision if any(joint_rows(decision, reference)) else None
    except (orjson.JSONDecodeError, LookupError, TypeError):
        return None
