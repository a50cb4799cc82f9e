"""Classifiers as plain arrays. scikit-learn fits them, and is not needed to serve them."""

from jointwise.core.classifiers.ensembles import Mixture, Stack, Vote
from jointwise.core.classifiers.singles import Bayes, Classifier, Forest, Layers, Neighbours, SupportVectors
from jointwise.core.parts import Part

_SINGLES = {single.kind: single for single in (Layers, Forest, Bayes, SupportVectors, Neighbours)}
_ENSEMBLES = {ensemble.kind: ensemble for ensemble in (Vote, Stack, Mixture)}


def classifier_from_part(part: Part) -> Classifier:
    if part.format == 1 and part.kind in _SINGLES:
        return _SINGLES[part.kind](**part.arrays)
    if part.format == 1 and part.kind in _ENSEMBLES:
        members = [classifier_from_part(part.children[str(index)]) for index in range(len(part.children))]
        return _ENSEMBLES[part.kind](members, **part.arrays)
    raise part.unreadable()
