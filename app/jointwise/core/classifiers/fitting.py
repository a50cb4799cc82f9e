"""The seven classifiers at scikit-learn's defaults, and their export to arrays."""

import warnings
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from jointwise.contract.training import SingleClassifier
from jointwise.core.arrays import Floats, Ints
from jointwise.core.classifiers.singles import Bayes, Classifier, Forest, Layers, Neighbours, SupportVectors
from jointwise.core.trees import children_of


def estimator(name: SingleClassifier, x: Floats, seed: int) -> Any:
    return {
        "mlp": MLPClassifier(random_state=seed),
        "tree": DecisionTreeClassifier(random_state=seed),
        "forest": RandomForestClassifier(random_state=seed),
        "bayes": GaussianNB(),
        # Its default, spelt out so that it can be read back.
        "svm": SVC(gamma=1 / (x.shape[1] * x.var()) if x.var() else 1.0, decision_function_shape="ovo"),
        "knn": KNeighborsClassifier(min(5, len(x))),
        "logistic": LogisticRegression(),
    }[name]


def fitted(unfitted: Any, x: Floats, classes: Ints, **weights: Floats) -> Any:
    with warnings.catch_warnings():
        # The paper's defaults stop early, and held-out rows judge the result.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return unfitted.fit(x, classes, **weights)


def fit_single(name: SingleClassifier, x: Floats, classes: Ints, seed: int) -> Classifier:
    present, counts = np.unique(classes, return_counts=True)
    if len(present) == 1 or not x.var(axis=0).any():
        # Nothing to tell apart, or nothing to tell it by.
        leaf = np.zeros(1, dtype=np.intp)
        return Forest(present, leaf, np.zeros((1, 2), dtype=np.intp), leaf, np.zeros(1), counts[None] / len(classes))
    return export(fitted(estimator(name, x, seed), x, classes), x, classes)


def export(model: Any, x: Floats, classes: Ints) -> Classifier:
    """`x` and `classes` are what it was fitted to."""
    known = model.classes_
    if isinstance(model, MLPClassifier):
        return Layers(known, model.coefs_[1], model.intercepts_[1], model.coefs_[0], model.intercepts_[0])
    if isinstance(model, LogisticRegression):
        return Layers(known, model.coef_.T, model.intercept_, np.empty(0), np.empty(0))
    if isinstance(model, GaussianNB):
        return Bayes(known, model.class_prior_, model.theta_, model.var_)
    if isinstance(model, KNeighborsClassifier):
        return Neighbours(known, x, np.searchsorted(known, classes), np.array(model.n_neighbors))
    if isinstance(model, SVC):
        return _support_vectors(model)
    trees = [each.tree_ for each in getattr(model, "estimators_", [model])]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    children = [root + children_of(tree) for root, tree in zip(roots, trees, strict=True)]
    return Forest(
        known,
        roots,
        np.vstack(children).astype(np.int32),
        np.concatenate([np.maximum(tree.feature, 0) for tree in trees]).astype(np.int32),
        np.concatenate([tree.threshold for tree in trees]),
        np.vstack([tree.value[:, 0] for tree in trees]),
    )


def _support_vectors(model: SVC) -> SupportVectors:
    """libsvm packs the pairs' coefficients into K - 1 rows, and scikit-learn flips their sign for two classes."""
    count = len(model.classes_)
    owners, columns = np.repeat(np.arange(count), model.n_support_), []
    for first, second in combinations(range(count), 2):
        columns.append((owners == first) * model.dual_coef_[second - 1] + (owners == second) * model.dual_coef_[first])
    sign = 1 if count == 2 else -1
    return SupportVectors(
        model.classes_,
        model.support_vectors_,
        np.array(model.gamma),
        sign * np.column_stack(columns),
        sign * model.intercept_,
    )
