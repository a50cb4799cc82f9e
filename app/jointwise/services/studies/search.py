"""The search study: from fixed values, ranges, choices, a catalogue and stacks to ranked settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

import numpy as np

from jointwise.contract.adaptation import Range
from jointwise.contract.errors import InvalidInput
from jointwise.contract.studies import MAX_OPTIONS, Choices, Found, SearchFindings, SearchRequest, ToolSet
from jointwise.core.adaptation.plans import Space
from jointwise.core.arrays import Floats, Ints
from jointwise.core.points import Points
from jointwise.core.studies.question import Question
from jointwise.core.studies.scatter import Scatter, sobol_points
from jointwise.core.studies.search import Judged, best_settings, fewest_tools, judged, under_scatter
from jointwise.core.trust.region import WELL_BEYOND
from jointwise.core.trust.verdict import OK, VERDICTS
from jointwise.services.catalogue import Serving
from jointwise.services.replies import pick, reply_columns
from jointwise.services.studies.explore import question_of, require_all, require_inputs, require_numbers, scatter_of

_SCATTER_SAMPLES = 128
_SAMPLED_TOOLS = 256
_SETTINGS_A_TOOL = 16
_MOST_EVALUATIONS = 200_000
Setting = dict[str, Any]


@dataclass(frozen=True)
class _Candidates:
    """Settings made of one of the `options`, and a place within the `ranges`."""

    serving: Serving
    options: Sequence[Setting]
    ranges: Space

    def points(self, picks: Ints, unit: Floats) -> Points:
        varied, rows = self.ranges.columns(unit), picks.tolist()
        return self.serving.version.columns_as_points(
            lambda name: varied.get(name) or [self.options[row][name] for row in rows], len(rows)
        )

    def found(self, question: Question, picks: Ints, unit: Floats, judgement: Judged) -> list[Found]:
        if not len(picks):
            return []
        varied = self.ranges.columns(unit)
        outputs = reply_columns(question.check(self.points(picks, unit), explain=True), self.serving)["outputs"]
        names = [variable.name for variable in self.serving.version.spec.inputs]
        return [
            Found(
                inputs={name: varied[name][row] if name in varied else option[name] for name in names},
                tool=option.get(_TOOL),
                stack=option.get(_STACK),
                p_ok=judgement.p_ok[row],
                margin=judgement.margin[row],
                verdict=VERDICTS[judgement.verdict[row]],
                outputs=pick(outputs, row),
            )
            for row, option in enumerate(self.options[index] for index in picks)
        ]


# No input's name can hold a NUL.
_TOOL, _STACK = "\0tool", "\0stack"


def search(serving: Serving, request: SearchRequest) -> dict[str, Any]:
    question = question_of(serving, request)
    if not question.limited:
        raise InvalidInput("No output has a limit, so no setting is better than another. Give `limits`.")
    _require_each_input_once(serving, request)
    spans = {name: _reachable(serving, name, own) for name, own in request.free.items() if isinstance(own, Range)}
    ranges = Space({name: span for name, span in spans.items() if span[0] < span[1]}, [])
    fixed = request.fixed | {name: low for name, (low, high) in spans.items() if low == high}
    listed = {name: own.choices for name, own in request.free.items() if isinstance(own, Choices)}
    if len(request.catalogue or [{}]) * prod(map(len, listed.values())) > MAX_OPTIONS:
        raise InvalidInput(f"The catalogue and the choices combine to over {MAX_OPTIONS:,} options. List fewer.")
    choices = [dict(zip(listed, values, strict=True)) for values in product(*listed.values())]
    scatter = scatter_of(serving, request, _SCATTER_SAMPLES) if request.scatter else None
    if request.stacks:
        return _tool_sets(serving, question, request, fixed, choices, ranges, scatter).model_dump()
    tools: Sequence[Setting | None] = request.catalogue or [None]
    options = [fixed | (tool or {}) | choice | {_TOOL: tool} for tool in tools for choice in choices]
    candidates = _Candidates(serving, options, ranges)
    best = best_settings(
        question, candidates.points, len(options), ranges.dimensions, request.count, scatter, request.seed
    )
    found = candidates.found(question, best.picks, best.unit, best.judged)
    feasible = any(each.verdict == "ok" for each in found)
    blocking, detail = ([], "The best settings come first.") if feasible else _obstacle(found[:1])
    hopeless = np.array([*question.limits, *question.model.classes])[~best.ever_cleared].tolist()
    if found and hopeless:
        blocking, detail = hopeless, f"Nothing is feasible: no setting meets the limit on {' or '.join(hopeless)}."
    return SearchFindings(feasible=feasible, blocking=blocking, detail=detail, candidates=found).model_dump()


def _reachable(serving: Serving, name: str, asked: Range) -> tuple[float, float]:
    """The part of a range that the domain can reach, so that samples are not wasted beyond it."""
    trained = serving.version.model.domain.describe()[name]
    slack = WELL_BEYOND * (trained["max"] - trained["min"])
    low, high = max(asked.min, trained["min"] - slack), min(asked.max, trained["max"] + slack)
    return (low, high) if low <= high else (asked.min, asked.max)


def _require_each_input_once(serving: Serving, request: SearchRequest) -> None:
    inputs = {variable.name for variable in serving.version.spec.inputs}
    require_inputs(serving, "fixed", request.fixed.items())
    require_numbers(serving, "free", [name for name, own in request.free.items() if isinstance(own, Range)])
    for name, own in request.free.items():
        require_inputs(serving, "free", ((name, choice) for choice in getattr(own, "choices", [])))
    given = [*request.fixed, *request.free]
    tables: dict[str, Sequence[Setting]] = {"catalogue": request.catalogue or [], "stacks": request.stacks or []}
    for field, rows in tables.items():
        named = {name for row in rows for name in row if name in inputs or field == "stacks"}
        for index, row in enumerate(rows):
            require_inputs(serving, f"{field}.{index}", ((name, row.get(name)) for name in named))
        given += named
    if twice := [name for name in given if given.count(name) > 1]:
        raise InvalidInput(f"'{twice[0]}' is given twice. Put it in only one of fixed, free, catalogue and stacks.")
    require_all(serving, given, "fixed, free, catalogue or stacks")


def _obstacle(nearest: list[Found]) -> tuple[list[str], str]:
    """The limits that the best candidates do not clear, the worst first, and that in words."""
    if not nearest:
        return [], "Nothing is feasible: every setting lies outside the model's domain."
    unmet = [
        (own["p_ok"] or 0, name)
        for each in nearest
        for name, own in each.outputs.items()
        if own["verdict"] not in ("ok", "undefined")
    ]
    blocking = list(dict.fromkeys(name for _, name in sorted(unmet, key=lambda each: np.nan_to_num(each[0]))))
    cause = (
        f"the limit on {' and '.join(blocking)} blocks"
        if blocking
        else "the risk of failure, or the scatter, is too high"
    )
    return blocking, f"Nothing is feasible: even at the best setting, {cause}."


def _tool_sets(
    serving: Serving,
    question: Question,
    request: SearchRequest,
    fixed: Setting,
    choices: list[Setting],
    ranges: Space,
    scatter: Scatter | None,
) -> SearchFindings:
    """A tool is an entry of the catalogue, else a combination of the choices, else a sample of the ranges.

    Whatever else is free is set anew for each stack.
    """
    tools: Sequence[Setting] | None = request.catalogue
    if tools is None and (len(choices) > 1 or not ranges.dimensions):
        tools, choices = choices, [{}]
    elif tools is None:
        sampled = ranges.columns(sobol_points(ranges.dimensions, _SAMPLED_TOOLS, request.seed))
        tools, ranges = (
            [dict(zip(sampled, row, strict=True)) for row in zip(*sampled.values(), strict=True)],
            Space({}, []),
        )
    stacks, places = request.stacks or [], _SETTINGS_A_TOOL if ranges.dimensions else 1
    pairs, tries = len(stacks) * len(tools), len(choices) * places
    if pairs * (tries + (_SCATTER_SAMPLES if scatter else 0)) > _MOST_EVALUATIONS:
        raise InvalidInput(f"These stacks and tools need over {_MOST_EVALUATIONS:,} predictions. List fewer.")
    options = [
        fixed | stack | tool | choice | {_TOOL: tool, _STACK: index}
        for index, stack in enumerate(stacks)
        for tool in tools
        for choice in choices
    ]
    candidates = _Candidates(serving, options, ranges)
    picks = np.repeat(np.arange(len(options)), places)
    unit = np.tile(sobol_points(ranges.dimensions, places, request.seed), (len(options), 1))
    every = judged(question.check(candidates.points(picks, unit)))
    standing = every.ranking().argsort() + len(picks) * (every.verdict != OK)
    best = np.arange(pairs) * tries + standing.reshape(pairs, tries).argmin(axis=1)
    picks, unit, each = picks[best], unit[best], every.take(best)
    if scatter:
        each = under_scatter(question, candidates.points(picks, unit), each, scatter)
    joins, p_ok = (each.verdict == OK).reshape(len(stacks), -1), each.p_ok.reshape(len(stacks), -1)
    chosen = fewest_tools(joins, (p_ok * joins).sum(axis=0))
    # A stack that nothing joins shows its nearest miss.
    preferred = joins & np.isin(np.arange(len(tools)), chosen)
    assigned = (each.ranking().argsort().reshape(joins.shape) + pairs * ~preferred).argmin(axis=1)
    rows = np.arange(len(stacks)) * len(tools) + assigned
    rows = rows[each.inside[rows]]
    found = candidates.found(question, picks[rows], unit[rows], each.take(rows))
    unjoinable = np.flatnonzero(~joins.any(axis=1)).tolist()
    blocking, detail = _obstacle([own for own in found if own.stack in unjoinable]) if unjoinable else ([], "")
    return SearchFindings(
        feasible=not unjoinable,
        blocking=blocking,
        detail=f"Stacks {unjoinable}. {detail}"
        if unjoinable
        else f"{len(chosen)} tool sets join all {len(stacks)} stacks.",
        candidates=found,
        tool_sets=[
            ToolSet(tool=tools[tool], stacks=np.flatnonzero(joins[:, tool] & (assigned == tool)).tolist())
            for tool in chosen
        ],
        unjoinable=unjoinable,
    )
