"""A process proposed from a table alone. Every choice comes with its reason, for an engineer to correct."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import MAX_TEXT, label_key, label_text
from jointwise.contract.inspection import InspectedColumn, Role
from jointwise.contract.process import ProcessSpec
from jointwise.files.cells import is_error
from jointwise.files.mistakes import empty_wherever
from jointwise.files.proposal import replicates, results
from jointwise.files.proposal.profiles import Profile, blank_markers, profile
from jointwise.files.proposal.roles import OTHER_RESULT, assign_roles
from jointwise.files.sheet_survey import UNCALCULATED
from jointwise.files.table import Table
from jointwise.files.units import is_unit

_MOST_LEVELS = 50
_SAMPLES = 5
_MOST_MARKERS = 20
_COUNT = re.compile(r"\b(count|number of|no of|anzahl)\b")


class Proposal(NamedTuple):
    process: ProcessSpec
    columns: list[InspectedColumn]
    groups: int | None
    warnings: list[str]


def propose(table: Table, chosen_outputs: Sequence[str], chosen_inputs: Sequence[str]) -> Proposal:
    profiles = profile(table)
    roles = assign_roles(profiles, chosen_outputs, chosen_inputs)
    inputs, outputs, named_groups = (
        [own for own in profiles if roles[own][0] == role] for role in ("input", "output", "group")
    )
    if not inputs or not outputs:
        unused = [f"'{own.header}': {roles[own][1]}" for own in profiles if roles[own][0] == "unused"]
        raise InvalidInput(
            f"No column looks like an {'output' if inputs else 'input'}. Name them in `inputs` and `outputs`. "
            + " ".join(unused)[:1000]
        )
    missing, warnings = _missing_markers([*inputs, *outputs, *named_groups])
    grouping = named_groups[:1] or replicates.replicate_settings(inputs, outputs)
    process = {
        "inputs": [_variable(own) | {"kind": "category" if own.is_category else "number"} for own in inputs],
        "outputs": [_output(own, [*inputs, *outputs], warnings) for own in outputs],
        "group_by": [own.header if named_groups else own.name for own in grouping],
        "missing": missing,
    }
    if left_out := [own.name for own in profiles if roles[own][1] == OTHER_RESULT]:
        warnings.append(f"Left out as further results: {', '.join(left_out)}. Name any that is a setting in `inputs`.")
    if constants := [own.name for own in inputs if own.distinct == 1]:
        warnings.append(
            f"The same in every row: {', '.join(constants)}. As inputs they teach nothing, but a joint with another "
            "value is then flagged as outside. Remove those that cannot change."
        )
    warnings += [
        f"'{own.name}' has units in its cells, so it reads as a category. To model it as a number, move the unit "
        "to the header."
        for own in profiles
        if not own.holds_numbers and own.distinct and _has_a_unit(own.values[own.known][0])
    ]
    columns = [_described(own, *roles[own]) for own in profiles if own.header or own.known.any()]
    groups = int(replicates.group_ids(grouping).max()) + 1 if grouping else None
    return Proposal(ProcessSpec.model_validate(process), columns, groups, warnings)


def _has_a_unit(text: str) -> bool:
    parts = re.fullmatch(r"[-+]?\d[\d.,]* ?(\D{2,}|[%°])", text)
    return parts is not None and is_unit(parts[1])


def _missing_markers(used: list[Profile]) -> tuple[list[str], list[str]]:
    """The markers, and the warnings that say so."""
    missing, warnings = [], []
    for marker, holders in blank_markers(used).items():
        missing.append(label_text(marker))
        names = " and ".join(f"'{own.name}'" for own in holders)
        warnings.append(f"{missing[-1]} in {names} is taken to mean no value. If it is one, remove it from `missing`.")
    labels = {label_key(level) for own in used if not own.holds_numbers for level in own.levels()}
    for own in used:
        for text, row in sorted(own.strays.items(), key=lambda stray: stray[1])[:3]:
            # "<0.1" and "1.2 mm" say something about the value.
            is_word = text != UNCALCULATED and (is_error(text) or not re.search(r"\d|\0", text))
            if is_word and len(text) <= 30 and label_key(text) not in labels and len(missing) < _MOST_MARKERS:
                missing.append(text)
                warnings.append(f"'{text}' in '{own.name}', first in row {row}, is taken to mean no value.")
    return list(dict.fromkeys(missing)), warnings


def _variable(own: Profile) -> dict[str, Any]:
    unit = own.unit if own.unit and len(own.unit) <= MAX_TEXT and "\0" not in own.unit else None
    return {"name": own.name, "unit": unit, "column": None if own.name == own.header else own.header}


def _output(own: Profile, used: list[Profile], warnings: list[str]) -> dict[str, Any]:
    if own.is_category or (own.distinct == 2 and not own.unit and set(own.levels()) == {"0", "1"}):
        good = [level for level in own.levels()[:_MOST_LEVELS] if label_key(level) in results.GOOD_LABELS]
        return _variable(own) | {"kind": "class", "ok": good or None}
    others = {other.name: other.values for other in used}
    cause = empty_wherever(~own.known, others, np.ones(len(own.values), dtype=bool))
    if cause and own.whole and _COUNT.search(" ".join(own.words)) and 0 not in own.numbers:
        warnings.append(f"'{own.name}' is empty wherever '{cause[0]}' is {cause[1]}, which is taken to mean 0.")
        return _variable(own) | {"empty_means": 0.0}
    return _variable(own)


def _described(own: Profile, role: Role, reason: str) -> InspectedColumn:
    numbers = own.numbers[own.known] if own.holds_numbers else np.empty(0)
    return InspectedColumn(
        name=own.name,
        header=own.header,
        kind="category" if own.is_category else "number",
        unit=own.unit,
        role=role,
        reason=reason,
        missing=int((~own.known).sum()),
        distinct=own.distinct,
        min=numbers.min() if len(numbers) else None,
        max=numbers.max() if len(numbers) else None,
        levels=own.levels() if own.distinct <= _MOST_LEVELS else None,
        samples=[text[:MAX_TEXT] for text in own.column.take(slice(_SAMPLES)).as_texts()],
    )
