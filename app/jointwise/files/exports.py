"""Tables for spreadsheets, in which users' text is never taken for a formula."""

import csv
from collections.abc import Iterable, Sequence
from io import StringIO

from jointwise.contract.fields import label_text

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    text = StringIO()
    writer = csv.writer(text)
    writer.writerow(map(_cell, titles))
    writer.writerows(map(_cell, row) for row in rows)
    # The byte order mark tells Excel that it is UTF-8.
    return text.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, str):
        return f"'{value}" if value.startswith(_FORMULA_STARTS) else value
    return label_text(value) if isinstance(value, float) else value


def as_written(text: str) -> str:
    """A cell's text without the apostrophe that `as_csv` put before it."""
    return text[1:] if text.startswith("'") and text[1:].startswith(_FORMULA_STARTS) else text
