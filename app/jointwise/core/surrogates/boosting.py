"""Gradient-boosted trees, which catch the steps and kinks that smooth methods blur. A member of blends only."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from jointwise.core.arrays import Floats, Ints, blocks
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.scaling import Scaling
from jointwise.core.surrogates.protocol import Estimate, Fitting, Sample, Surrogate
from jointwise.core.trees import children_of

_TREES = 300
_RATE = 0.1
_MOST_ROWS_A_TREE = 5000
_DEEP_FROM_ROWS = 2000


@dataclass(frozen=True)
class Boosting(Surrogate):
    """Full binary trees, one a row: node i of `inputs` and `cuts` has the children 2i + 1 and 2i + 2."""

    kind: ClassVar[str] = "boosting"
    surer_of_own_rows: ClassVar[bool] = False
    cost: ClassVar[float] = 0.3

    scaling: Scaling
    inputs: Ints
    cuts: Floats
    leaves: Floats

    @classmethod
    def fit(cls, sample: Sample, fitting: Fitting) -> Self:
        # Serving reads the arrays alone, and should not pay for this import.
        from sklearn import config_context
        from sklearn.ensemble import GradientBoostingRegressor

        scaling, x, target = Scaling.fit(sample.points, sample.values)
        forest = GradientBoostingRegressor(
            n_estimators=_TREES,
            learning_rate=_RATE,
            max_depth=4 if len(x) < _DEEP_FROM_ROWS else 7,
            subsample=min(0.7, _MOST_ROWS_A_TREE / len(x)),
            max_features=0.5,
            min_samples_leaf=3,
            init="zero",
            random_state=fitting.seed,
        )
        # scikit-learn would check the same arguments again for each tree, which shows on a small table.
        with config_context(assume_finite=True, skip_parameter_validation=True):
            forest.fit(_padded(x), target, monitor=lambda *_: fitting.pulse())
        return cls.of_forest(scaling, forest)

    @classmethod
    def of_forest(cls, scaling: Scaling, forest: Any) -> Self:
        """A leaf above the last level becomes a subtree that gives its value on both sides."""
        inputs, cuts, leaves = [], [], []
        for (estimator,) in forest.estimators_:
            tree = estimator.tree_
            children = children_of(tree)
            levels: list[Ints] = [np.zeros(1, dtype=np.intp)]
            for _ in range(forest.max_depth):
                levels.append(children[levels[-1]].ravel())
            branches = np.concatenate(levels[:-1])
            inputs.append(np.maximum(tree.feature[branches], 0))
            cuts.append(tree.threshold[branches])
            leaves.append(forest.learning_rate * tree.value[levels[-1], 0, 0])
        return cls(scaling, np.array(inputs, np.int32), np.array(cuts), np.array(leaves))

    def predict(self, points: Points) -> Estimate:
        """Trees know nothing of their own uncertainty; a blend takes it from another member."""
        x = _padded(self.scaling.inputs.apply(points))
        (trees, branches), total = self.cuts.shape, np.empty(len(x))
        roots = np.arange(trees) * branches
        for rows in blocks(len(x), 64):
            block = x[rows]
            starts = np.arange(len(block))[:, None] * x.shape[1]
            nodes = np.zeros((len(block), trees), dtype=np.intp)
            for _ in range(branches.bit_length()):
                flat = roots + nodes
                nodes = 2 * nodes + 1 + (block.take(starts + self.inputs.take(flat)) > self.cuts.take(flat))
            total[rows] = self.leaves.take(nodes + (roots + np.arange(trees) - branches)).sum(axis=1)
        return Estimate(*self.scaling.restore(total, np.zeros(len(x))))

    def describe(self) -> dict[str, Any]:
        return {"trees": len(self.cuts), "depth": self.cuts.shape[1].bit_length()}

    def to_part(self) -> Part:
        arrays = {"inputs": self.inputs, "cuts": self.cuts, "leaves": self.leaves}
        return Part(self.kind, 1, arrays=arrays, children={"scaling": self.scaling.to_part()})

    @classmethod
    def from_part(cls, part: Part) -> Self:
        part.expect(cls.kind, 1)
        return cls(Scaling.from_part(part.children["scaling"]), **part.arrays)


def _padded(x: Floats) -> Floats:
    """In single precision, as scikit-learn compares, and with one column at least."""
    return np.ascontiguousarray(x if x.shape[1] else np.zeros((len(x), 1)), dtype=np.float32)
