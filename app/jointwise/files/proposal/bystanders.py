"""Columns that are neither settings nor results: ids, constants, notes and what follows from other columns."""

import re
from collections import Counter
from itertools import combinations

import numpy as np

from jointwise.contract.fields import MAX_TEXT, text_key
from jointwise.contract.process import FAILED_COLUMN
from jointwise.files.mistakes import proportional
from jointwise.files.proposal.profiles import Profile

_MINITAB = {"stdorder", "runorder", "pttype", "centerpt", "blocks", "block"}
_MINITAB |= {"stdrfolge", "dlaufrfolg", "punkttyp", "zentrpkt", "ztrlpunkt", "blöcke"}
_ID = re.compile(
    r"(.* )?(id|nr|no|#|index|idx|serial|vin|uuid)|.*(number|nummer)|unnamed|file ?name|file|datei(name)?|name"
    r"|case|run|sample|specimen|test|trial|row|exp|experiment|versuch|probe|reference|joint"
    r"|rep|replicate|repeat|repetition|wiederholung"
)
_NOTE = re.compile(r"(comment|note|remark|bemerkung|kommentar|notiz)(s|en|e)?|date|datum|time ?stamp|uhrzeit")
_DATE = re.compile(r"\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}|\d\d?:\d\d")
_MOST_CATEGORIES = 50
_LEAST_VALUES = 5
_SUMS_AMONG = 40


def unreadable(profiles: list[Profile]) -> dict[Profile, str]:
    """Why no process could read a column."""
    keys, reasons = Counter(text_key(own.header) for own in profiles), {}
    for own in profiles:
        if not (key := text_key(own.header)):
            reasons[own] = "It has no header."
        elif len(own.header) > MAX_TEXT or "\0" in own.header:
            reasons[own] = f"Its header is not a text of up to {MAX_TEXT} characters."
        elif key == FAILED_COLUMN:
            reasons[own] = "It marks the runs that failed."
        elif keys[key] > 1:
            reasons[own] = "Another column has the same header. Rename one."
    return reasons


def by_itself(own: Profile) -> str | None:
    name, count = " ".join(own.words), int(own.known.sum())
    if not count:
        return "It is empty."
    if name.replace(" ", "") in _MINITAB:
        return "It tells how the design was laid out."
    if _NOTE.fullmatch(name) or (not own.holds_numbers and _DATE.match(own.values[own.known][0])):
        return "It holds dates or notes."
    if _is_id(own, name, count):
        return "It looks like an id."
    if count < min(_LEAST_VALUES, len(own.values)):
        return f"Only {count} rows have a value."
    if own.distinct == 1 and not own.known.all():
        return f"It is {own.levels()[0][:50]} wherever it is given."
    if not own.holds_numbers and own.distinct > _MOST_CATEGORIES:
        return f"It has {own.distinct:,} different texts, too many for a category."
    return None


def _is_id(own: Profile, name: str, count: int) -> bool:
    if own.unit or (own.holds_numbers and not own.whole):
        return False
    if _ID.fullmatch(name):
        # "Material no." and "Die name" say what was used.
        return not (own.stepped and own.names_a_thing)
    unique = own.distinct == count >= 2 * _LEAST_VALUES
    return unique and (not own.holds_numbers or np.ptp(own.numbers[own.known]) == count - 1)


def derived(profiles: list[Profile]) -> dict[Profile, str]:
    """Why a column adds nothing to those on its left."""
    reasons: dict[Profile, str] = {}
    earlier: list[Profile] = []
    for own in (own for own in profiles if not own.is_category):
        # Two settings with two levels each are easily in proportion by chance.
        if own.distinct > 2 and (source := _source(own, earlier)):
            reasons[own] = source
        else:
            earlier.append(own)
    for category in (own for own in profiles if own.is_category and own.distinct > 2 and own.stepped):
        described = [own for own in earlier if own.distinct == category.distinct and _go_together(own, category)]
        if len(described) >= category.distinct:
            reasons |= dict.fromkeys(described, f"It describes '{category.name}', which stands for it.")
    return reasons


def _source(own: Profile, earlier: list[Profile]) -> str | None:
    for other in earlier[-_SUMS_AMONG:]:
        if other.distinct == own.distinct and proportional(own.numbers, other.numbers):
            return f"It is a copy or a multiple of '{other.name}'."
    row = int(own.known.argmax())
    for first, second in combinations(earlier[-_SUMS_AMONG:], 2):
        if abs(first.numbers[row] + second.numbers[row] - own.numbers[row]) <= 1e-9 * abs(own.numbers[row]):
            total = first.numbers + second.numbers
            if own.known.sum() >= 2 * _LEAST_VALUES and np.allclose(total, own.numbers, 1e-9, 0, equal_nan=True):
                return f"It is the sum of '{first.name}' and '{second.name}'."
    return None


def _go_together(first: Profile, second: Profile) -> bool:
    return len(set(zip(first.codes.tolist(), second.codes.tolist(), strict=True))) == first.distinct
