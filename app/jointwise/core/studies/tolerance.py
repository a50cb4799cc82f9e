"""What the inputs' scatter does to the outputs."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from jointwise.contract.studies import ClassTolerance, Histogram, OutputTolerance, ToleranceFindings
from jointwise.core.arrays import Floats, deviation
from jointwise.core.checks import OutputCheck
from jointwise.core.outputs import OutputModel
from jointwise.core.parts import Part
from jointwise.core.points import Points
from jointwise.core.studies.question import Question, chance, share_outside
from jointwise.core.studies.scatter import Scatter
from jointwise.core.surrogates.protocol import Estimate, Predictor, predict_in_blocks

_EXACT_SAMPLES = 3000
_MOST_TERMS = 300
_BINS = 40
# A stand-in may miss by this share of the output's spread, or of the model's own error if that is more.
_MISS_OF_SPREAD, _MISS_OF_ERROR = 0.03, 0.4


def tolerance(question: Question, setting: Points, scatter: Scatter) -> ToleranceFindings:
    points, standard = scatter.around(setting), scatter.offsets / np.maximum(scatter.offsets.std(axis=0), 1e-300)
    if len(points) > 2 * _EXACT_SAMPLES:
        question = _with_stand_ins(question, points, scatter)
    check, limited = question.check(points), question.limited

    def ppm(name: str, p_ok: Floats) -> float | None:
        return 1e6 * max(1 - float(chance(p_ok).mean()), 0) if name in limited else None

    outputs: dict[str, OutputTolerance | ClassTolerance] = {
        name: _of_a_number(output, ppm(name, output.p_ok), scatter.names, standard)
        for name, output in check.outputs.items()
    }
    for name, own in check.classes.items():
        shares = dict(zip(question.model.classes[name].labels, own.probabilities.mean(axis=0).tolist(), strict=True))
        explained = _variance_shares(chance(own.p_ok), scatter.names, standard)
        outputs[name] = ClassTolerance(probabilities=shares, ppm=ppm(name, own.p_ok), variance_shares=explained)
    p_ok = float(chance(check.p_ok).mean()) if limited else None
    return ToleranceFindings(p_ok=p_ok, share_outside=share_outside(check), outputs=outputs)


def _of_a_number(output: OutputCheck, ppm: float | None, names: list[str], standard: Floats) -> OutputTolerance:
    values = output.estimate.value
    if np.isnan(values).any():
        return OutputTolerance(ppm=ppm)
    mean, sd = float(values.mean()), float(deviation(values))
    with_error = float(np.sqrt(sd**2 + np.mean(output.deviation**2)))
    room = float(min(mean - output.band.low[0], output.band.high[0] - mean))
    counts, edges = np.histogram(values if sd else np.full(len(values), mean), _BINS if sd else 1)
    return OutputTolerance(
        mean=mean,
        sd=sd,
        cpk=room / (3 * sd) if sd and np.isfinite(room) else None,
        cpk_with_model_error=room / (3 * with_error) if with_error and np.isfinite(room) else None,
        ppm=ppm,
        histogram=Histogram(edges=edges.tolist(), counts=counts.tolist()),
        variance_shares=_variance_shares(values, names, standard),
    )


def _variance_shares(values: Floats, names: list[str], standard: Floats) -> dict[str, float]:
    """Each input's cubic effect, by its covariance with the output (Pratt, 1987). Interactions take the rest."""
    if not deviation(values) or not names:
        return dict.fromkeys(names, 0.0)
    terms = standard[:20_000, :, None] ** np.arange(1, 4)
    terms, centred = (terms - terms.mean(axis=0)).reshape(len(terms), -1), values[:20_000] - values[:20_000].mean()
    moments = centred @ terms
    effects = np.linalg.lstsq(terms.T @ terms, moments)[0] * moments / max(centred @ centred, 1e-300)
    return dict(zip(names, effects.reshape(-1, 3).sum(axis=1).tolist(), strict=True))


@dataclass(frozen=True)
class _StandIn(Predictor):
    """A polynomial in the scattering inputs, fitted to the model's value and log uncertainty. It is never stored."""

    kind: ClassVar[str] = "stand_in"

    names: tuple[str, ...]
    centre: Floats
    scale: Floats
    weights: Floats

    def terms(self, points: Points) -> Floats:
        x = (points.numbers_of(self.names) - self.centre) / self.scale
        first, second = np.triu_indices(x.shape[1])
        return np.column_stack([np.ones(len(x)), x, x[:, first] * x[:, second], x * x * x])

    def predict(self, points: Points) -> Estimate:
        value, log_uncertainty = (self.terms(points) @ self.weights).T
        return Estimate(value, np.exp(np.minimum(log_uncertainty, 300)))

    def describe(self) -> dict[str, Any]:
        return {}

    def to_part(self) -> Part:
        raise TypeError("A stand-in serves one study only.")


def _with_stand_ins(question: Question, points: Points, scatter: Scatter) -> Question:
    """Within a tolerance most models are nearly a polynomial, which is a hundred times quicker to ask."""
    zones = np.unique(question.model.route(points))
    names = tuple(name for name, offsets in zip(scatter.names, scatter.offsets.T, strict=True) if offsets.std())
    if len(zones) > 1 or len(names) * (len(names) + 5) / 2 > _MOST_TERMS:
        return question
    values = points.numbers_of(names)
    # The first samples are evenly spread, and the outermost hold the polynomial to the tails.
    outermost = np.argsort(-np.abs((values - values.mean(axis=0)) / values.std(axis=0)).max(axis=1, initial=0))[:200]
    exact = points.take(np.union1d(np.arange(_EXACT_SAMPLES), outermost))
    blank = _StandIn(names, values.mean(axis=0), values.std(axis=0), np.empty(0))
    terms = blank.terms(exact)
    solver = np.linalg.pinv(terms)

    def quickened(output: OutputModel) -> OutputModel:
        estimate = predict_in_blocks(output.predictor, exact)
        weights = solver @ np.column_stack([estimate.value, np.log(estimate.uncertainty + 1e-300)])
        error = float(np.mean(output.calibration.scale(estimate)))
        allowed = max(_MISS_OF_SPREAD * float(estimate.value.std()), _MISS_OF_ERROR * error)
        close = np.std(terms @ weights[:, 0] - estimate.value) < allowed
        return replace(output, predictor=replace(blank, weights=weights)) if close else output

    zone = question.model.zones[zones[0]]
    quick = replace(zone, outputs={name: quickened(output) for name, output in zone.outputs.items()})
    return replace(question, model=replace(question.model, zones=[quick]))
