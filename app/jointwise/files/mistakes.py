"""What is probably wrong in a table that can be read: worth a look, but no ground for a refusal."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from jointwise.contract.fields import label_key, label_text
from jointwise.contract.process import Output, ProcessSpec
from jointwise.core.arrays import Floats, Ints, Labels, Mask
from jointwise.files.variables import Rows

_NINES = (99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 99999, 999999, 1e30, 1e99)
_MARKERS = (*_NINES, *(-nines for nines in _NINES), -9, -999.25, -32768, 32767, 65535)
_ROWS_NAMED = 5
_ENOUGH_ROWS = 5
_LEAP = 50


def probable_mistakes(rows: Rows, spec: ProcessSpec) -> list[str]:
    found: list[str] = []
    failed = np.array(rows.statuses) == "failed"
    for variable in {variable.source[0]: variable for variable in spec.variables}.values():
        name, header = variable.name, variable.header
        if name not in rows.numbers:
            found += _near_spellings(header, rows.labels[name])
            continue
        values = np.where(failed, np.nan, rows.numbers[name])
        for marker in markers(values):
            found.append(
                f"'{header}' is {label_text(marker)} in {_listed(rows.row_numbers[values == marker])}, far from its "
                "other values. If that means no value, add it to the process's `missing`."
            )
            values[values == marker] = np.nan
        if (odd := out_of_scale(values)).any():
            found.append(
                f"'{header}' is {values[odd][0]:g} in {_listed(rows.row_numbers[odd], ' and as far off in ')}, where "
                f"most are near {np.nanmedian(values):g}. Look for another unit or a slipped decimal mark."
            )
    by_name: dict[str, Floats | Labels] = {**rows.labels, **rows.numbers}
    columns = {variable.header: by_name[variable.name] for variable in spec.variables}
    for output in (output for output in spec.outputs if output.name in rows.numbers):
        found += _copies(output, rows, spec)
        if cause := empty_wherever(np.isnan(rows.numbers[output.name]), columns, ~failed):
            found.append(
                f"'{output.header}' is empty in just the rows where '{cause[0]}' is {cause[1]}. If empty means 0 "
                "there, give the output `empty_means`: 0; otherwise it is learned from the other rows alone."
            )
    return found


def markers(values: Floats) -> list[float]:
    """The likes of -99 that lie apart from the column's other values."""
    suspect = np.isin(values, _MARKERS)
    others = values[~suspect & ~np.isnan(values)]
    if not suspect.any() or len(others) < _ENOUGH_ROWS:
        return []
    low, high = others.min(), others.max()
    room = max(high - low, abs(high), abs(low))
    return [own for own in np.unique(values[suspect]).tolist() if own < 0 <= low or not low - room < own < high + room]


def out_of_scale(values: Floats) -> Mask:
    """A few values beyond a leap in size, which a factor of 100 or 1,000 would put among the rest."""
    sizes = np.abs(values)
    ordered = np.sort(sizes[sizes > 0])
    odd = np.zeros(len(values), dtype=bool)
    if len(ordered) < _ENOUGH_ROWS:
        return odd
    for leap in np.flatnonzero(ordered[1:] / _LEAP > ordered[:-1]).tolist():
        below = leap + 1
        if 4 * (len(ordered) - below) <= len(ordered):
            odd |= sizes > ordered[leap]
        # Values that pass through zero come as near to it as they like.
        elif 4 * below <= len(ordered) and ordered[-1] / _LEAP < ordered[below]:
            odd |= (sizes > 0) & (sizes <= ordered[leap])
    return odd


def proportional(first: Floats, second: Floats) -> bool:
    """Whether they are one quantity, perhaps in two units."""
    both = np.flatnonzero(~np.isnan(first[:1000] + second[:1000]))
    if len(both) < _ENOUGH_ROWS or not np.ptp(first[both]) or not np.ptp(second[both]):
        return False
    largest = both[np.abs(second[both]).argmax()]
    scaled = second * (first[largest] / second[largest])
    return all(not (np.abs(first[own] - scaled[own]) > 1e-6 * np.abs(first[own])).any() for own in (both, slice(None)))


def empty_wherever(empty: Mask, others: dict[str, Floats | Labels], among: Mask) -> tuple[str, str] | None:
    """The column and its value that go with just the empty cells."""
    gaps, rest = empty & among, ~empty & among
    if gaps.sum() < 3 or rest.sum() < 3:
        return None
    for header, values in others.items():
        value = values[gaps.argmax()].item()
        if value != "" and np.array_equal((values == value) & among, gaps):
            return header, label_text(value)
    return None


def _copies(output: Output, rows: Rows, spec: ProcessSpec) -> Iterator[str]:
    for own in spec.inputs:
        if own.holds_numbers and proportional(rows.numbers[output.name], rows.numbers[own.name]):
            yield (
                f"Output '{output.name}' is a copy or a multiple of input '{own.name}', so its model will look perfect "
                "and tell nothing. Check both columns."
            )


def _near_spellings(header: str, labels: Labels) -> Iterator[str]:
    alike = defaultdict(list)
    for label in sorted(set(labels.tolist()) - {""}):
        # Between digits a mark counts: 1.25 is not 12.5.
        alike[re.sub(r"(?<!\d)[ _.-]|[ _.-](?!\d)", "", label_key(label)) or label].append(label)
    for first, second, *_ in [own for own in alike.values() if len(own) > 1][:_ROWS_NAMED]:
        yield f"'{header}' has both '{first}' and '{second}', which count as two. If they are one, spell them alike."


def _listed(row_numbers: Ints, joined_by: str | None = None) -> str:
    if joined_by and len(row_numbers) > 1:
        return _listed(row_numbers[:1]) + joined_by + _listed(row_numbers[1:])
    more = f" and {len(row_numbers) - _ROWS_NAMED:,} more" if len(row_numbers) > _ROWS_NAMED else ""
    return f"row{'s' * (len(row_numbers) > 1)} {', '.join(map(str, row_numbers[:_ROWS_NAMED]))}{more}"
