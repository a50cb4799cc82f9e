"""Checks on a model that was not trained here: that it ends, fits in memory, and answers as it did at home."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from jointwise.contract.training import NeuralOptions
from jointwise.core.arrays import Floats
from jointwise.core.knowledge import Knowledge
from jointwise.core.parts import Part
from jointwise.core.trust.verdict import Band

_TRIAL_ROWS = 20
# Well above what training makes. Memory grows with the square of the first, and with the second.
_MOST_KERNEL_ROWS = 3000
_MOST_RULES = 5000
_MOST_CLASSES = 100
_OF_AN_OUTPUT = ("lower", "upper", "p_ok", "scatter", "uncertainty_threshold")
_TOLERANCE = 1e-3


def _descends(part: Part) -> bool:
    """A node that pointed back up its tree would keep a request walking for ever."""
    children = part.arrays["children"]
    return bool((children >= np.arange(len(children))[:, None]).all())


def _has_few_rules(part: Part) -> bool:
    _, inputs, bells = part.arrays["bells"].shape
    return bool(inputs * np.log(max(bells, 2)) <= np.log(_MOST_RULES))


# For the kinds whose work is not bounded by the size of their arrays.
_IS_BOUNDED: dict[str, Callable[[Part], bool]] = {
    "forest": _descends,
    "anfis": _has_few_rules,
    "gp": lambda part: len(part.arrays["rows"]) <= _MOST_KERNEL_ROWS and len(part.settings["kernels"]) <= 4,
    "neural": lambda part: part.settings["passes"] is None or bool(NeuralOptions(passes=part.settings["passes"])),
}


def require_bounded(part: Part) -> None:
    many_classes = len(part.arrays.get("classes", ())) > _MOST_CLASSES
    if many_classes or not _IS_BOUNDED.get(part.kind, bool)(part):
        raise ValueError(f"its '{part.kind}' part is not one that training makes")
    for child in part.children.values():
        require_bounded(child)


def without_datasets(part: Part) -> Part:
    """Its runs name dataset 0, since the ids that they had at home mean other datasets here."""
    arrays = dict(part.arrays)
    if part.kind == "runs" and "origins" in arrays:
        rows = arrays["origins"][:, 1].astype(np.int64, casting="safe")
        arrays["origins"] = np.column_stack([np.zeros(len(arrays["failed"]), np.int64), rows])
    return replace(part, arrays=arrays, children={name: without_datasets(own) for name, own in part.children.items()})


def trial_answers(knowledge: Knowledge) -> dict[str, Floats]:
    """What the model says about some of each zone's own runs."""
    answers, model = dict[str, Floats](), knowledge.model
    for index, zone in enumerate(knowledge.zones):
        runs = zone.all_runs
        points = runs.take(np.linspace(0, len(runs) - 1, _TRIAL_ROWS).astype(np.intp)).points
        # A limit among the values puts their probabilities to the test. It is kept clear of a constant output.
        limits = {name: Band.of(len(points), model.value(points, name).mean() - 1e-6) for name in zone.model.outputs}
        check = model.check(points, limits)
        own = {"distance": check.domain.distance, "failure": check.p_failure, "failure limit": check.failure_threshold}
        for name, output in check.outputs.items():
            fields = {field: getattr(output, field) for field in _OF_AN_OUTPUT} | {"value": output.estimate.value}
            fields["held-out total"] = np.nansum(np.abs(zone.runs.outputs[name] - zone.residuals[name]), keepdims=True)
            own |= {f"{field} of {name}": values for field, values in fields.items()}
        own |= {f"probabilities of {name}": output.probabilities.ravel() for name, output in check.classes.items()}
        answers |= {f"{title} in zone {index}": values for title, values in own.items() if values is not None}
    return {title: np.where(np.isfinite(values), values, np.nan) for title, values in answers.items()}


def require_same_answers(knowledge: Knowledge, expected: Mapping[str, Sequence[float | None]]) -> None:
    """Within what another processor's rounding explains."""
    for title, values in trial_answers(knowledge).items():
        wanted = np.array(expected[title], dtype=float)
        slack = _TOLERANCE * np.abs(np.nan_to_num(wanted)).max(initial=1e-3)
        if wanted.shape != values.shape or not np.allclose(values, wanted, rtol=0, atol=slack, equal_nan=True):
            raise ValueError(f"the {title} is not the one recorded at the export")
