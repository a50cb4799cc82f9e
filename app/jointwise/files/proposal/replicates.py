"""Which rows repeat one setting, exactly or up to the scatter of what was measured with it."""

import numpy as np

from jointwise.core.arrays import Floats, Ints
from jointwise.files.proposal.profiles import Profile

# With fewer, too little would be left to train on in each fold.
MIN_GROUPS = 5
_GROUP_WORDS = {"stack", "batch", "lot", "charge", "coil", "heat", "group", "gruppe", "setting", "specimen", "probe"}
_SLIGHT_EFFECT = 0.05


def group_ids(columns: list[Profile]) -> Ints:
    ids = np.zeros(len(columns[0].values), dtype=np.intp)
    for own in columns:
        ids = np.unique(ids * len(ids) + own.codes, return_inverse=True)[1]
    return ids


def names_groups(own: Profile) -> bool:
    """A stack's or a batch's name: no setting, but rows that share it are alike."""
    words = [word for word in own.words if word not in ("id", "nr", "no", "number", "name")]
    if not words or words[-1] not in _GROUP_WORDS or own.unit or not own.known.all():
        return False
    return (own.whole or not own.holds_numbers) and MIN_GROUPS <= own.distinct <= len(own.values) / 2


def replicate_settings(inputs: list[Profile], outputs: list[Profile]) -> list[Profile]:
    """The inputs in which replicates are equal. None of them, if no rows repeat a setting."""
    count, inputs = len(inputs[0].values), [own for own in inputs if own.distinct > 1]
    stepped = [own for own in inputs if own.stepped or own.is_category]
    for settings in filter(None, (stepped, inputs)):
        ids = group_ids(settings)
        if not MIN_GROUPS <= ids.max() + 1 <= 0.9 * count:
            continue
        if all(_only_scatters(own.numbers, ids) for own in inputs if own not in settings):
            # A place along a weld is set, but the cuts of one weld are hardly separate evidence.
            for own in reversed(settings):
                others = [other for other in settings if other is not own]
                if others and count >= 2 * (ids.max() + 1) and _is_a_subsample(own, group_ids(others), outputs):
                    return others
            return settings
    return []


def _deviations(values: Floats, ids: Ints) -> Floats:
    """From each group's mean, for the rows with a value and a replicate."""
    known = ~np.isnan(values)
    values, ids = values[known], ids[known]
    sizes = np.bincount(ids)[ids]
    deviations: Floats = (values - np.bincount(ids, values)[ids] / sizes) * np.sqrt(sizes / np.maximum(sizes - 1, 1))
    return deviations[sizes > 1]


def _only_scatters(values: Floats, ids: Ints) -> bool:
    deviations = np.abs(_deviations(values, ids))
    allowed = max(0.4 * np.nanstd(values), 0.02 * abs(np.nanmean(values)))
    return not len(deviations) or bool(np.median(deviations) <= allowed)


def _is_a_subsample(own: Profile, ids: Ints, outputs: list[Profile]) -> bool:
    """Whether every setting has all its levels, and they hardly move most outputs."""
    groups = ids.max() + 1
    if groups < MIN_GROUPS or len(np.unique(ids * len(ids) + own.codes)) < groups * own.distinct:
        return False
    left = [
        np.square(_deviations(output.numbers, own.codes)).sum() / (np.nanvar(output.numbers) * output.known.sum())
        for output in outputs
        if output.holds_numbers and output.distinct > 1
    ]
    return bool(left and np.median(left) >= 1 - _SLIGHT_EFFECT)
