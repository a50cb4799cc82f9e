"""A catalogue of tools, uploaded as a table."""

from typing import Any, NamedTuple

from pydantic import ValidationError

from jointwise.contract.datasets import FileOptions
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT
from jointwise.contract.process import ProcessSpec
from jointwise.contract.studies import MAX_OPTIONS, SearchRequest, StudyRequest
from jointwise.files import headers
from jointwise.files.reader import read_for
from jointwise.files.variables import interpret
from jointwise.services.catalogue import Serving


class Upload(NamedTuple):
    data: bytes
    options: FileOptions


def with_catalogue(request: StudyRequest, upload: Upload, serving: Serving) -> SearchRequest:
    """The table must hold the inputs that the request gives nowhere else. Its other columns describe the tool."""
    assert isinstance(request, SearchRequest)
    given = {*request.fixed, *request.free, *(name for stack in request.stacks or [] for name in stack)}
    inputs = serving.version.spec.inputs
    wanted = [variable.model_copy(update={"lag": 0}) for variable in inputs if variable.name not in given]
    if request.catalogue or not wanted:
        raise InvalidInput("The request already has a catalogue or every input, so the table would have no say.")
    spec = ProcessSpec.model_construct(inputs=wanted, outputs=[], missing=serving.process.missing)
    table = read_for(upload.data, spec, upload.options, most_rows=MAX_OPTIONS).table
    rows, used = interpret(table, spec), headers.match([column.header for column in table.columns], inputs)
    if twice := sorted(used.keys() & given):
        raise InvalidInput(f"'{twice[0]}' is both in the table and in the request. Give it in one.")
    for note in rows.notes.values():
        raise InvalidInput(f"Row {note.row} of the catalogue: {note.reason}.")
    columns: dict[str, list[Any]] = {name: own.tolist() for name, own in (rows.numbers | rows.labels).items()}
    for index, column in enumerate(table.columns):
        if index not in used.values() and column.header:
            columns[column.header] = [text[:MAX_TEXT] or None for text in column.as_texts()]
    tools = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    try:
        return SearchRequest.model_validate(request.model_dump(exclude_unset=True) | {"catalogue": tools})
    except ValidationError as error:
        raise InvalidInput(f"The catalogue cannot be used: {error.errors()[0]['msg']}.") from error
