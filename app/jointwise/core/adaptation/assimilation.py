"""Taking in a few runs where they lie, and changing nothing elsewhere."""

from dataclasses import replace

import numpy as np

from jointwise.contract.adaptation import Strategy
from jointwise.core.arrays import Floats, evenly_spaced, squared_distances
from jointwise.core.folds import splits
from jointwise.core.knowledge import Zone
from jointwise.core.runs import Runs
from jointwise.core.scaling import InputScaling
from jointwise.core.surrogates.neural import Neural
from jointwise.core.surrogates.protocol import Fitting, Predictor, Sample
from jointwise.core.surrogates.transferred import Corrected
from jointwise.core.training.failure import fit_failure_model

MOST_CORRECTIONS = 200
_REPLAYED_ROWS = 16
_OTHER_CATEGORY = 0.01
_LEAST_NOISE = 0.01


def corrections(zone: Zone) -> int:
    predictors = [output.predictor for output in zone.model.outputs.values()]
    return max((len(predictor.places) for predictor in predictors if isinstance(predictor, Corrected)), default=0)


def assimilate(zone: Zone, new: Runs, strategy: Strategy, fitting: Fitting) -> tuple[Zone, dict[str, Floats]]:
    """Also gives the new runs' held-out residuals. The intervals and the domain stay as they were."""
    outputs, residuals = dict(zone.model.outputs), {}
    for name, output in zone.model.outputs.items():
        residuals[name] = np.full(len(new), np.nan)
        if not len(rows := np.flatnonzero(~np.isnan(new.outputs[name]) & (~new.failed | _keeps_failed(zone, name)))):
            continue
        sample = new.sample(name).take(rows)
        update = _replayed if strategy == "classic" and isinstance(output.predictor, Neural) else _corrected
        outputs[name] = replace(output, predictor=update(zone, name, sample, fitting))
        # By row and not by setting: these runs are only meant to help at their own settings.
        for fitted, held in splits(np.arange(len(rows)) % 5):
            others = update(zone, name, sample.take(fitted), fitting) if fitted.any() else output.predictor
            residuals[name][rows[held]] = sample.values[held] - others.value(sample.points.take(held))
    model, findings = replace(zone.model, outputs=outputs), zone.findings
    if new.failed.any():
        runs = (zone.base.runs.then(zone.all_runs) if zone.base and not zone.superseded else zone.all_runs).then(new)
        failure, card = fit_failure_model(runs.points, runs.failed, runs.independent_groups(), fitting)
        model, findings = replace(model, failure=failure), findings.model_copy(update={"failure": card})
    return zone._replace(model=model, findings=findings), residuals


def _keeps_failed(zone: Zone, name: str) -> bool:
    """Only where training found failed runs' values to be real ones."""
    return bool((zone.runs.failed & ~np.isnan(zone.residuals[name])).any())


def _replayed(zone: Zone, name: str, new: Sample, fitting: Fitting) -> Predictor:
    """The paper's way, for its network."""
    network, old = zone.model.outputs[name].predictor, zone.runs.sample(name).take(zone.runs.usable(name))
    assert isinstance(network, Neural)
    old = old.take(np.random.default_rng(fitting.seed).permutation(len(old.values))[:_REPLAYED_ROWS])
    values = np.append(old.values, new.values)
    return network.nudged(Sample(old.points.then(new.points), values, np.arange(len(values))), fitting)


def _corrected(zone: Zone, name: str, new: Sample, fitting: Fitting) -> Predictor:
    output = zone.model.outputs[name]
    earlier = output.predictor if isinstance(output.predictor, Corrected) else _uncorrected(zone, output.predictor)
    _, first_rows, settings, counts = np.unique(
        new.points.setting_ids(), return_index=True, return_inverse=True, return_counts=True
    )
    errors = np.bincount(settings, new.values - earlier.base.value(new.points)) / counts
    places = earlier.scaling.apply(new.points.take(first_rows)) / earlier.lengths
    # An error far beyond the usual is believed nearly whole: doubting a bad result would keep the joint `ok`.
    expected = np.maximum(np.abs(errors), max(zone.findings.outputs[name].metrics.rmse or 0, 1e-150))
    noise = np.clip((output.scatter / expected) ** 2 / counts, _LEAST_NOISE, 1)
    kept = squared_distances(earlier.places, places).min(axis=1) > 1e-6
    merged = {"places": places, "errors": errors, "noise": noise}
    latest = {
        key: np.concatenate([getattr(earlier, key)[kept], own])[-MOST_CORRECTIONS:] for key, own in merged.items()
    }
    return Corrected(earlier.base, earlier.scaling, earlier.lengths, **latest)


def _uncorrected(zone: Zone, predictor: Predictor) -> Corrected:
    """A correction reaches about half way to the next training setting, and never into another category."""
    points = zone.all_runs.points
    scaling = InputScaling.fit(points)
    x = np.unique(scaling.apply(points.take(evenly_spaced(len(points), 1000))), axis=0)
    spacing = np.median(np.sqrt(np.partition(squared_distances(x, x), 1)[:, 1])) if len(x) > 1 else 1.0
    lengths = np.where(np.arange(x.shape[1]) < len(scaling.number_names), spacing / 2, _OTHER_CATEGORY)
    return Corrected(predictor, scaling, lengths, np.empty((0, x.shape[1])), np.empty(0), np.empty(0))
