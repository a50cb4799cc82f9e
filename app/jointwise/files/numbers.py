"""Numbers that were saved as text, under either decimal mark."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from jointwise.contract.errors import InvalidInput
from jointwise.core.arrays import Floats, Ints

_IMPLAUSIBLE_FACTOR = 30
_GAPS = " \u00a0\u202f\u2009'’"
_OTHER = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    """Fortran writes its exponents with a D."""
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{_OTHER[decimal]}{_GAPS}][0-9]{{3}})+)"
    return rf"[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:(?:[eE][-+−]?|D[-+])[0-9]+)?"


_NUMBER = {mark: re.compile(_pattern(mark)) for mark in ".,"}
_READ_BY_ONE = re.compile(
    "|".join(rf"^(?!{_pattern(other)}$)({_pattern(mark)})$" for mark, other in _OTHER.items()), re.MULTILINE
)
_TO_PYTHON = {
    mark: str.maketrans({"−": "-", "D": "e", mark: ".", **dict.fromkeys(other + _GAPS)})
    for mark, other in _OTHER.items()
}


def is_number(text: str) -> bool:
    """Under either mark."""
    return any(number.fullmatch(text) for number in _NUMBER.values())


def parse_plain(texts: Sequence[Any], decimal: str) -> Floats | None:
    """The quick way, for cells that are all texts of bare numbers, or empty. None for any others."""
    with suppress(ValueError, TypeError):
        if not "".join(texts).encode().translate(None, f"0123456789eE+-{decimal}".encode()):
            if decimal == ",":
                texts = "\n".join(texts).replace(",", ".").split("\n") if texts else []
            return np.array([text or "nan" for text in texts] if "" in texts else texts, dtype=float)
    return None


def parse(texts: Sequence[str], decimal: str) -> Floats:
    """NaN where a text is not a number."""
    if (values := parse_plain(texts, decimal)) is not None:
        return values
    number, to_python = _NUMBER[decimal], _TO_PYTHON[decimal]
    return np.array([float(text.translate(to_python)) if number.fullmatch(text) else np.nan for text in texts])


def decimal_mark(columns: Iterable[tuple[str, Ints, Sequence[str]]], presumed: str | None) -> str | None:
    """From the first text that only one mark can read. 1,234 alone settles nothing."""
    ambiguous = None
    for header, rows, texts in columns:
        lines = "\n".join(texts)
        if "." not in lines and "," not in lines:
            continue
        if settling := _READ_BY_ONE.search(lines):
            return "." if settling[1] else ","
        if ambiguous is None and (doubts := [mark for mark in ".," if mark != presumed and mark in lines]):
            doubtful = (row for row, text in enumerate(texts) if any(m in text for m in doubts) and is_number(text))
            if (row := next(doubtful, None)) is not None:
                ambiguous = _ambiguous(header, rows[row], texts[row])
    if ambiguous:
        raise ambiguous
    return presumed


def require_plausible_thousands(header: str, rows: Ints, texts: Sequence[str], values: Floats, decimal: str) -> None:
    """A stray 1.500 among 1,2 and 1,4 is a slip of the other decimal mark, not 1500."""
    other = _OTHER[decimal]
    doubtful = [index for index, text in enumerate(texts) if other in text and _NUMBER[other].fullmatch(text)]
    if doubtful:
        sizes = np.abs(np.nan_to_num(values))
        largest = np.delete(sizes, doubtful).max(initial=0)
        for index in doubtful:
            if 0 < largest * _IMPLAUSIBLE_FACTOR < sizes[index]:
                raise _ambiguous(header, rows[index], texts[index])


def _ambiguous(header: str, row: int, text: str) -> InvalidInput:
    return InvalidInput(
        f"Row {row}, column '{header}': '{text}' could have a decimal mark or a thousands separator. "
        "Correct it, or upload with decimal=. or decimal=,"
    )
