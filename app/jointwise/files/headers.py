"""Which column of a table holds which variable, and in what unit."""

import re
from collections.abc import Sequence

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import text_key
from jointwise.contract.process import Variable

_SUFFIX = re.compile(r"(.*?) ?(?:\[([^\[\]]*)\]|\(([^()]*)\))")
_SAME_UNIT = {
    **dict.fromkeys(["°", "degree", "degrees", "grad"], "deg"),
    **dict.fromkeys(["n/mm2", "n/mm^2"], "mpa"),
    **dict.fromkeys(["μm", "micron"], "um"),
    "inch": "in",
    "sec": "s",
    "percent": "%",
}
_KNOWN_UNITS = re.compile(r"[nucm]?m|in|[km]?n|lbf|[kmg]?pa|bar|[pk]si|deg|rad|m?s|min|h|[mk]?a|v|k?[wjg]|°c|k|l|%")


def unit_key(unit: str) -> str:
    key = text_key(unit).strip("[]() ")
    return _SAME_UNIT.get(key, key)


def is_unit(text: str, variable: Variable) -> bool:
    """Square brackets always hold a unit. Round ones may hold anything, as in "Thickness (top)"."""
    key = unit_key(text)
    known = all(_KNOWN_UNITS.fullmatch(term) for term in key.split("/"))
    return text.startswith("[") or known or key == unit_key(variable.unit or "[?]")


def split_unit(header: str, variable: Variable) -> tuple[str, str | None]:
    """The header's key without its unit, and that unit."""
    header = " ".join(header.split())
    if parts := _SUFFIX.fullmatch(header):
        name, square, round_ = parts.groups()
        if square is not None or is_unit(round_, variable):
            return text_key(name), square or round_
    return text_key(header), None


def candidates(headers: Sequence[str], variables: Sequence[Variable]) -> dict[str, list[int]]:
    """The columns that match each variable best: by its column, else by its name, else apart from a unit."""
    keys = [text_key(header) for header in headers]
    claimed = {text_key(variable.header) for variable in variables}
    free = [index for index, key in enumerate(keys) if key and key not in claimed]
    # A column named after a lagged variable would hold values that are lagged already.
    names = {variable.source[0]: text_key(variable.name) for variable in variables if not variable.source[1]}
    found = {}
    for variable in variables:
        exact = variable.source[0]
        name = names.get(exact, exact)
        bare = (split_unit(variable.header, variable)[0], name)
        found[variable.name] = (
            [index for index, key in enumerate(keys) if key == exact]
            or [index for index in free if keys[index] == name]
            or [
                index
                for index in free
                if keys[index].startswith(bare) and split_unit(headers[index], variable)[0] in bare
            ]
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
    given = [unit for unit in (split_unit(header, variable)[1], units_row) if unit and unit_key(unit).strip("-")]
    expected = variable.unit or split_unit(variable.header, variable)[1]
    for unit in given:
        if expected and unit_key(unit) != unit_key(expected):
            raise InvalidInput(
                f"Column '{header}' is in {unit}, but the process has '{variable.name}' in {expected}. "
                "Convert the values and correct the unit in the file."
            )
    return given[0] if given else None
