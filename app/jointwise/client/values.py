"""Callers' dicts, arrays and data frames as JSON. NumPy and pandas are known by their methods, never imported."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

from pydantic import BaseModel
from pydantic_core import PydanticSerializationError, to_json

from jointwise.client.errors import InvalidInput


class Named(Protocol):
    """Values by name: a dict, or a data frame's row."""

    def items(self) -> Iterable[tuple[Any, Any]]: ...


class Array(Protocol):
    def tolist(self) -> Any: ...


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...

    def __getitem__(self, name: Any, /) -> Any: ...


File: TypeAlias = str | os.PathLike[str]
Table: TypeAlias = Mapping[str, Any] | Sequence[Mapping[str, Any]] | Frame | Array
# By output, {"min": ..., "max": ...}. None removes a bound, or all of an output's.
Limits: TypeAlias = Mapping[str, Mapping[str, Any] | None]


def as_json(fields: Mapping[str, Any]) -> bytes:
    """Fields that are None are left to their defaults."""
    given = {name: value for name, value in fields.items() if value is not None}
    try:
        # NaN goes as it is, to be refused. As null, it would remove a limit.
        return to_json(_without_defaults(given), inf_nan_mode="constants", fallback=_plain)
    except PydanticSerializationError as error:
        raise InvalidInput(f"The request cannot be sent as JSON: {error}") from None


def _without_defaults(value: Any) -> Any:
    """A bound that a contract type leaves unset must not be sent as null either."""
    if isinstance(value, BaseModel):
        return value.model_dump(exclude_unset=True)
    if isinstance(value, Mapping):
        return {name: _without_defaults(own) for name, own in value.items()}
    return value


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, Sequence):
        return list(value)
    raise TypeError(f"{type(value).__name__} is no number, text, list or dict")


def as_columns(table: Table, names: Sequence[str] | None = None) -> dict[str, list[Any]]:
    """Empty cells become None. `names` picks the columns, or names those of a plain array."""
    given = _columns_of(table, names)
    if absent := [name for name in names or () if name not in given]:
        raise InvalidInput(f"The table has no column {absent[0]!r}. It has: {', '.join(given)}.")
    picked = {name: _listed(given[name]) for name in names or given}
    lengths = {name: len(column) for name, column in picked.items() if isinstance(column, list)}
    if len(set(lengths.values())) > 1:
        raise InvalidInput(f"The columns differ in length: {lengths}.")
    count = max(lengths.values(), default=1)
    return {name: _cells(own if isinstance(own, list) else [own] * count) for name, own in picked.items()}


def as_rows(table: Table, names: Sequence[str] | None = None) -> list[dict[str, Any]]:
    columns = as_columns(table, names)
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _columns_of(table: Any, names: Sequence[str] | None) -> dict[str, Any]:
    if isinstance(table, Mapping):
        return {str(name): column for name, column in table.items()}
    titles = table.columns if hasattr(table, "columns") else getattr(getattr(table, "dtype", None), "names", None)
    if titles is not None:
        if len(columns := {str(title): table[title] for title in titles}) < len(titles):
            raise InvalidInput("Two of the table's columns have the same name.")
        return columns
    rows = _listed(table)
    if isinstance(rows, list) and all(isinstance(row, Mapping) for row in rows):
        return {
            str(name): [row.get(name) for row in rows] for name in dict.fromkeys(key for row in rows for key in row)
        }
    if names and isinstance(rows, list) and all(hasattr(row, "__len__") and len(row) == len(names) for row in rows):
        return {name: [row[place] for row in rows] for place, name in enumerate(names)}
    raise InvalidInput(
        "Give a data frame, a dict of columns, a list of dicts, or a two-dimensional array with a name in `columns` "
        "for each of its columns."
    )


def _listed(column: Any) -> Any:
    """A list, unless it is a single value."""
    if hasattr(column, "tolist"):
        return column.tolist()
    return list(column) if isinstance(column, Iterable) and not isinstance(column, str) else column


def _cells(column: list[Any]) -> list[Any]:
    # NaN alone differs from itself, and pandas' NA cannot be compared at all.
    if set(map(type, column)) <= {float, int, str}:
        return [cell if cell == cell else None for cell in column]
    return [None if type(cell).__name__ == "NAType" or cell != cell else cell for cell in column]
