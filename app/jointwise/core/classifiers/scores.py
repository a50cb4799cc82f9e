"""How well probabilities match the true classes."""

from collections.abc import Collection, Sequence

import numpy as np
import scipy

from jointwise.contract.fields import label_key
from jointwise.contract.training import ClassMetrics
from jointwise.core.arrays import Floats, Ints, Mask


def log_losses(probabilities: Floats, truth: Ints) -> Floats:
    return -np.log(np.maximum(probabilities[np.arange(len(truth)), truth], 1e-6))


def precision_recall_f(predicted: Ints, truth: Ints, of_interest: Sequence[int]) -> Floats:
    """Each averaged over the classes of interest."""
    called, actual = (np.equal.outer(of_interest, classes) for classes in (predicted, truth))
    hits, calls, cases = (called & actual).sum(axis=1), called.sum(axis=1), actual.sum(axis=1)
    return np.mean(
        [hits / np.maximum(calls, 1), hits / np.maximum(cases, 1), 2 * hits / np.maximum(calls + cases, 1)], axis=1
    )


def auc(probabilities: Floats, truth: Ints, of_interest: Sequence[int]) -> float | None:
    """Each class against the rest, averaged. None if none has both members and others."""
    areas = [_area(probabilities[:, own], truth == own) for own in of_interest if 0 < np.sum(truth == own) < len(truth)]
    return float(np.mean(areas)) if areas else None


def _area(scores: Floats, members: Mask) -> float:
    count = members.sum()
    return float(
        (scipy.stats.rankdata(scores)[members].sum() - count * (count + 1) / 2) / (count * (len(members) - count))
    )


def defects(labels: Sequence[str], acceptable: Collection[str] | None) -> list[int]:
    """The classes that scores are about: those whose keys are not acceptable, or all where that says nothing."""
    return [index for index, label in enumerate(labels) if label_key(label) not in (acceptable or ())] or list(
        range(len(labels))
    )


def class_metrics(
    probabilities: Floats, truth: Ints, labels: Sequence[str], of_interest: Sequence[int]
) -> ClassMetrics:
    predicted = probabilities.argmax(axis=1)
    precision, recall, f_score = precision_recall_f(predicted, truth, of_interest).tolist()
    confusion = np.bincount(truth * len(labels) + predicted, minlength=len(labels) ** 2).reshape(len(labels), -1)
    return ClassMetrics(
        f_score=f_score,
        precision=precision,
        recall=recall,
        auc=auc(probabilities, truth, of_interest),
        accuracy=float(np.mean(predicted == truth)),
        log_loss=float(log_losses(probabilities, truth).mean()),
        labels=list(labels),
        scored_labels=[labels[index] for index in of_interest],
        confusion_matrix=confusion.tolist(),
    )
