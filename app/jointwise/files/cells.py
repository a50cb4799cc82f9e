"""What a cell says."""

import re
from collections.abc import Iterable
from contextlib import suppress

from jointwise.contract.fields import label_text
from jointwise.files.exports import as_written
from jointwise.files.sheet_survey import UNCALCULATED

# As `label_key` gives them.
MISSING = frozenset({"", "na", "n/a", "n.a.", "nan", "null", "-", "–", "—", "*", ".", "#n/a", "#nv"})
_ERROR = re.compile(rf"#[A-ZÜ/0]+[!?]|Err:\d+|#{{3,}}|{UNCALCULATED}")


def text_of(cell: object) -> str:
    if isinstance(cell, str):
        return as_written(cell.strip())
    return "" if cell is None else label_text(cell) if isinstance(cell, float) else str(cell)


def filled(cells: Iterable[object]) -> bool:
    with suppress(TypeError):
        return bool("".join(cells).strip())  # type: ignore[arg-type]
    return any(map(text_of, cells))


def is_error(text: str) -> bool:
    """Whether a spreadsheet wrote it in place of a value, in any language."""
    return _ERROR.fullmatch(text) is not None
