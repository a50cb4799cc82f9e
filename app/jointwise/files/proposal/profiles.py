"""What each column of an unknown table holds."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from jointwise.contract.adaptation import LARGEST_VALUE
from jointwise.contract.fields import MAX_TEXT, label_key, label_text, text_key
from jointwise.contract.process import FAILED_COLUMN
from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.files.cells import MISSING
from jointwise.files.columns import commonest_spellings
from jointwise.files.mistakes import markers
from jointwise.files.table import Column, Table
from jointwise.files.units import split_unit

_FEW_LEVELS = 12
_CODE_WORDS = {"type", "typ", "code", "grade", "class", "klasse", "kind", "category", "kategorie", "variant"}
_THING = re.compile(
    r".*(material|werkstoff|machine|maschine|tool|werkzeug|die|matrize|rivet|niet|coating|supplier|operator)"
    r"(id|nr|no|number|nummer|name)?"
)


@dataclass(eq=False)
class Profile:
    """`values` is NaN or "" where there is none. `strays` are texts among numbers, each with its first row."""

    column: Column
    name: str
    unit: str | None
    values: Floats | Labels
    strays: dict[str, int]

    @property
    def header(self) -> str:
        return self.column.header

    @property
    def holds_numbers(self) -> bool:
        return self.values.dtype.kind == "f"

    @property
    def numbers(self) -> Floats:
        return self.values.astype(float, copy=False)

    @cached_property
    def words(self) -> list[str]:
        """Of its name: "StdOrder" and "std_order" are both two. A remark in brackets does not count."""
        spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)", " ", self.name[:MAX_TEXT])
        return re.findall(r"[^\W\d_]+|#", text_key(spaced))

    @cached_property
    def known(self) -> Mask:
        known: Mask = ~np.isnan(self.numbers) if self.holds_numbers else self.values != ""
        return known

    @cached_property
    def distinct(self) -> int:
        return len(np.unique(self.values[self.known]))

    @property
    def codes(self) -> Ints:
        """Equal for equal values, and in their order."""
        return np.unique(self.values, return_inverse=True)[1]

    @property
    def whole(self) -> bool:
        return self.holds_numbers and not (self.numbers[self.known] % 1).any()

    @property
    def stepped(self) -> bool:
        """A few values that recur, as settings do and measurements do not."""
        return self.distinct <= min(_FEW_LEVELS, self.known.sum() / 2)

    @property
    def names_a_thing(self) -> bool:
        return _THING.fullmatch("".join(self.words)) is not None

    @property
    def is_category(self) -> bool:
        """Text, or small numbers that its name shows to be codes."""
        coded = self.names_a_thing or bool(_CODE_WORDS & set(self.words))
        return not self.holds_numbers or (coded and self.stepped and self.whole and not self.unit)

    def levels(self) -> list[str]:
        return [label_text(value) for value, _ in Counter(self.values[self.known].tolist()).most_common()]


def profile(table: Table) -> list[Profile]:
    profiles = [_profile(column, table.row_numbers) for column in table.columns]
    taken = Counter(key for own in profiles for key in {text_key(own.name), text_key(own.header)})
    for own in profiles:
        if text_key(own.name) in ("", FAILED_COLUMN) or taken[text_key(own.name)] > 1:
            own.name = own.header
    return profiles


def _profile(column: Column, row_numbers: Ints) -> Profile:
    name, unit = split_unit(column.header)
    unit = (unit or column.unit or "").strip("[]()-– ") or None
    numbers = np.where(np.abs(column.numbers) > LARGEST_VALUE, np.nan, column.numbers)
    if column.texts is None:
        return Profile(column, name, unit, numbers, {})
    others = [(column.texts[row], row) for row in np.flatnonzero(np.isnan(numbers)).tolist()]
    words = {text for text, _ in others}
    words -= {text for text in words if label_key(text) in MISSING}
    strays = {text: int(row_numbers[row]) for text, row in reversed(others) if text in words}
    # Steel grades such as 1.4301 and DC04 are one category, while a few words among many numbers mark gaps.
    numeric, worded = len(numbers) - len(others), sum(text in words for text, _ in others)
    varied = len(np.unique(numbers)) > min(2 * len(words) + 1, _FEW_LEVELS / 2)
    if not words or (3 * numeric >= worded and (unit or varied)):
        return Profile(column, name, unit, numbers, strays)
    spellings = {
        text: "" if label_key(text) in MISSING else label_text(spelling)[: MAX_TEXT + 1]
        for text, spelling in commonest_spellings(column.texts).items()
    }
    return Profile(column, name, unit, np.array([spellings[text] for text in column.texts]), {})


def blank_markers(profiles: list[Profile]) -> dict[float, list[Profile]]:
    """Takes out each -99 and its like, unless some column has it as a plain value: `missing` holds for them all."""
    numeric = [own for own in profiles if own.holds_numbers]
    apart = [markers(own.numbers) for own in numeric]
    found = {}
    for marker in sorted({marker for own in apart for marker in own}):
        holders = [(own, marker in its) for own, its in zip(numeric, apart, strict=True) if marker in own.numbers]
        if all(is_apart for _, is_apart in holders):
            found[marker] = [own for own, _ in holders]
            for own in found[marker]:
                own.values = np.where(own.numbers == marker, np.nan, own.numbers)
                for cached in ("known", "distinct"):
                    vars(own).pop(cached, None)
    return found
