"""Reading scikit-learn's fitted trees."""

from typing import Any

import numpy as np

from jointwise.core.arrays import Ints


def children_of(tree: Any) -> Ints:
    """(nodes, 2). A leaf is its own child, so a walk may go on past it."""
    children = np.column_stack([tree.children_left, tree.children_right])
    return np.where(children < 0, np.arange(tree.node_count)[:, None], children)
