"""Numbers that were saved as text, under either decimal mark."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from jointwise.contract.errors import InvalidInput
from jointwise.core.arrays import Floats

_IMPLAUSIBLE_FACTOR = 30
_GAPS = " \u00a0\u202f\u2009'’"


def _pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{thousands}{_GAPS}][0-9]{{3}})+)"
    return re.compile(rf"[-+−]?(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?")


_NUMBER = {".": _pattern(".", ","), ",": _pattern(",", ".")}
_TO_PYTHON = {
    ".": str.maketrans({"−": "-", **dict.fromkeys("," + _GAPS)}),
    ",": str.maketrans({"−": "-", ",": ".", **dict.fromkeys("." + _GAPS)}),
}
_NOT_PLAIN = {mark: re.compile(rf"[^0-9eE+\-{mark}]") for mark in ".,"}


def parse(texts: Sequence[str], decimal: str) -> Floats:
    """NaN where a text is not a number."""
    if not _NOT_PLAIN[decimal].search("".join(texts)):
        with suppress(ValueError):
            return np.array([float(text.replace(",", ".") or "nan") for text in texts])
    number, to_python = _NUMBER[decimal], _TO_PYTHON[decimal]
    return np.array([float(text.translate(to_python)) if number.fullmatch(text) else np.nan for text in texts])


def decimal_mark(cells: Iterable[tuple[str, int, str]], presumed: str | None) -> str:
    """From the first (header, row, text) that only one mark can read. 1,234 alone settles nothing."""
    ambiguous = None
    for header, row, text in cells:
        if "." in text or "," in text:
            readers = [mark for mark, number in _NUMBER.items() if number.fullmatch(text)]
            if len(readers) == 1:
                return readers[0]
            if readers and (presumed is None or presumed not in text):
                ambiguous = ambiguous or _ambiguous(header, row, text)
    if ambiguous:
        raise ambiguous
    return presumed or "."


def require_plausible_thousands(header: str, rows: Sequence[int], texts: Sequence[str], decimal: str) -> None:
    """A stray 1.500 among 1,2 and 1,4 is a slip of the other decimal mark, not 1500."""
    other = "," if decimal == "." else "."
    doubtful = [index for index, text in enumerate(texts) if other in text and _NUMBER[other].fullmatch(text)]
    if doubtful:
        sizes = np.abs(np.nan_to_num(parse(texts, decimal)))
        largest = np.delete(sizes, doubtful).max(initial=0)
        for index in doubtful:
            if 0 < largest * _IMPLAUSIBLE_FACTOR < sizes[index]:
                raise _ambiguous(header, rows[index], texts[index])


def _ambiguous(header: str, row: int, text: str) -> InvalidInput:
    return InvalidInput(
        f"Row {row}, column '{header}': '{text}' could have a decimal mark or a thousands separator. "
        "Correct it, or upload with decimal=. or decimal=,"
    )
