"""Which column of a table holds which variable, and in what unit."""

from collections.abc import Sequence
from difflib import get_close_matches

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT, text_key
from jointwise.contract.process import ProcessSpec, Variable
from jointwise.files.units import split_unit, unit_key


def _bare_key(header: str, variable: Variable) -> str:
    return text_key(split_unit(header, variable.unit)[0])


def candidates(headers: Sequence[str], variables: Sequence[Variable]) -> dict[str, list[int]]:
    """The columns that match each variable best: by its column, else by its name, else apart from a unit."""
    keys = [text_key(header[: 2 * MAX_TEXT]) for header in headers]
    claimed = {text_key(variable.header) for variable in variables}
    free = [index for index, key in enumerate(keys) if key and key not in claimed]
    # A column named after a lagged variable would hold values that are lagged already.
    names = {variable.source[0]: text_key(variable.name) for variable in variables if not variable.source[1]}
    found = {}
    for variable in variables:
        exact = variable.source[0]
        name = names.get(exact, exact)
        bare = (_bare_key(variable.header, variable), name)
        found[variable.name] = (
            [index for index, key in enumerate(keys) if key == exact]
            or [index for index in free if keys[index] == name]
            or [index for index in free if keys[index].startswith(bare) and _bare_key(headers[index], variable) in bare]
        )
    return found


def match(headers: Sequence[str], variables: Sequence[Variable]) -> dict[str, int]:
    """The column of each variable that has one."""
    found, owners = candidates(headers, variables), dict[int, Variable]()
    for variable in variables:
        name, columns = variable.name, found[variable.name]
        if len(columns) > 1:
            listed = " and ".join(f"column {index + 1} ('{headers[index]}')" for index in columns[:2])
            raise InvalidInput(f"Two columns match '{name}': {listed}. Remove or rename one.")
        if columns and (owner := owners.setdefault(columns[0], variable)).source[0] != variable.source[0]:
            raise InvalidInput(f"Column '{headers[columns[0]]}' could be '{owner.name}' or '{name}'. Rename it.")
    return {name: columns[0] for name, columns in found.items() if columns}


def checked_unit(header: str, units_row: str | None, variable: Variable) -> str | None:
    """The unit that the file gives the column, which must be the process's."""
    given = [unit for unit in (split_unit(header, variable.unit)[1], units_row) if unit and unit_key(unit).strip("-")]
    expected = variable.unit or split_unit(variable.header)[1]
    for unit in given:
        if expected and unit_key(unit) != unit_key(expected):
            raise InvalidInput(
                f"Column '{header}' is in {unit}, but the process has '{variable.name}' in {expected}. "
                "Convert the values and correct the unit in the file."
            )
    return given[0] if given else None


def require_inputs(titles: Sequence[str], spec: ProcessSpec) -> None:
    found = candidates(titles, spec.variables)
    if absent := [variable.header for variable in spec.inputs if not found[variable.name]]:
        unused = [title[:MAX_TEXT] for index, title in enumerate(titles) if [index] not in found.values()]
        close = get_close_matches(absent[0], unused, n=1)
        hint = f"Is it '{close[0]}'?" if close else f"Its header reads: {', '.join(titles)[:300]!r}."
        raise InvalidInput(
            f"The table has no column for {', '.join(map(repr, absent))}. {hint} "
            "Correct the header, or set the input's `column` in the process."
        )
