"""Proposing a process from a file. Nothing is stored."""

from jointwise.contract.errors import InvalidInput
from jointwise.contract.inspection import Inspection, InspectOptions
from jointwise.files.mistakes import probable_mistakes
from jointwise.files.proposal import propose
from jointwise.files.reader import read_unknown
from jointwise.files.variables import interpret


def inspect(data: bytes, options: InspectOptions) -> Inspection:
    (table, body, _decimal), sheets = read_unknown(data, options)
    process, columns, groups, warnings = propose(table, options.outputs, options.inputs)
    if len(sheets) > 1:
        warnings.append(f"Sheet '{sheets[0]}' was read. Choose another with `sheet`: {', '.join(sheets[1:])}.")
    try:
        warnings += probable_mistakes(interpret(table, process), process)
    except InvalidInput as error:
        warnings.insert(0, f"The upload would be refused. {error}")
    return Inspection(
        process=process,
        columns=columns,
        rows=len(table),
        groups=groups,
        warnings=warnings,
        sheet=body.header.grid.sheet,
        sheets=sheets,
        header_row=body.header.row,
    )
