"""Cross-validation folds that never split a group."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from jointwise.core.arrays import Floats, Ints, Mask


def merge_groups(first: Ints, second: Ints) -> Ints:
    """The finest grouping that keeps together the rows sharing either id."""
    offset = first.max() + 1
    size = offset + second.max() + 1
    links = coo_array((np.ones(len(first)), (first, second + offset)), shape=(size, size))
    components: Ints = connected_components(links, directed=False)[1]
    return components[first]


def assign_folds(groups: Ints, count: int, seed: int, strata: Mask | None = None) -> Ints:
    """Deal the shuffled groups round the folds, those with rows in `strata` first, so that they spread."""
    ids, members = np.unique(groups, return_inverse=True)
    order = np.random.default_rng(seed).permutation(len(ids))
    if strata is not None:
        marked = np.bincount(members, strata) > 0
        order = order[np.argsort(~marked[order], kind="stable")]
    fold_of_group = np.empty(len(ids), dtype=np.intp)
    fold_of_group[order] = np.arange(len(ids)) % count
    return fold_of_group[members]


def stretches(groups: Ints, count: int) -> Ints:
    """Folds of consecutive rows. A group goes where its first row is."""
    ids, first_rows, members = np.unique(groups, return_index=True, return_inverse=True)
    rank: Ints = first_rows.argsort().argsort()
    return (rank * min(count, len(ids)) // len(ids))[members]


def splits(folds: Ints) -> Iterator[tuple[Mask, Mask]]:
    """The rows to fit and the rows held out, for each fold."""
    for fold in np.unique(folds):
        yield folds != fold, folds == fold


def group_weights(groups: Ints) -> Floats:
    """Row weights that sum to 1 in each group: a group is one piece of evidence however often repeated."""
    _, members, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    weights: Floats = 1 / sizes[members]
    return weights
