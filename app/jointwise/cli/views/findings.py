"""What the studies found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jointwise.cli.screen import Verdict, chance, label_synthetic, number, percent, say, table, with_unit
from jointwise.cli.views.answers import tally

if TYPE_CHECKING:
    from jointwise.cli.pairs import Vocabulary
    from jointwise.contract.studies import Grid, Search, Sensitivity, Tolerance

_MARKS = {"ok": "#", "not_ok": "x", "not_decidable": "?", "undefined": "-"}
_BEST_SHOWN = 10


def study(study: Any, names: Vocabulary, saved: Path | None) -> None:
    views = {"tolerance": _tolerance, "search": _search, "sensitivity": _sensitivity, "sweep": _sweep, "map": _map}
    views[study.kind](study, names)  # type: ignore[operator]
    label_synthetic(study.synthetic)
    say(f"Version {study.version}, study {study.study_id}" + (f". The table is in {saved}" if saved else ""), "dim")


def _title(name: str, names: Vocabulary) -> str:
    return with_unit(name, names.unit(name))


def _tolerance(study: Tolerance, names: Vocabulary) -> None:
    rows = []
    for name, own in study.outputs.items():
        figures = [getattr(own, field, None) for field in ("mean", "sd", "cpk", "cpk_with_model_error")]
        largest = sorted(own.variance_shares.items(), key=lambda each: -each[1])[:2]
        causes = ", ".join(f"{cause} {share:.0%}" for cause, share in largest if share >= 0.005)
        rows.append([_title(name, names), number(figures[0]), *(number(x, 3) for x in [*figures[1:], own.ppm]), causes])
    table(["Output", "Mean", "SD", "Cpk", "With model error", "ppm", "Scatter comes from"], rows)
    say(f"Good joints: {chance(study.p_ok)}. Outside the model's domain: {percent(study.share_outside)}.", "bold")


def _search(study: Search, names: Vocabulary) -> None:
    found = study.candidates
    settings = [(own.tool or {}) | own.inputs for own in found]
    titles = list(dict.fromkeys(name for own in settings for name in own))
    varied = [name for name in titles if len(found) == 1 or len({own.get(name) for own in settings}) > 1]
    outputs = list(found[0].outputs) if found else []
    table(
        ["Stack", *(_title(name, names) for name in [*varied, *outputs]), "Chance", "Verdict"],
        (
            [None if own.stack is None else own.stack + 1, *map(setting.get, varied)]
            + [own.outputs[name]["value"] for name in outputs]
            + [chance(own.p_ok), Verdict(own.verdict)]
            for own, setting in zip(found, settings, strict=True)
        ),
    )
    if shared := [name for name in titles if name not in varied]:
        say(f"All with {_pairs({name: settings[0][name] for name in shared})}")
    for tools in study.tool_sets or []:
        say(f"{_pairs(tools.tool)} joins stacks {', '.join(str(stack + 1) for stack in tools.stacks)}")
    # The service counts stacks from 0.
    unjoinable = ", ".join(str(stack + 1) for stack in study.unjoinable or [])
    detail = study.detail.replace(f"Stacks {study.unjoinable}.", f"No tool joins stacks {unjoinable}.")
    say(detail, "bold" if study.feasible else "bold red")


def _pairs(setting: Mapping[str, float | str | None]) -> str:
    return " ".join(f"{name}={own if isinstance(own, str) else number(own)}" for name, own in setting.items())


def _sensitivity(study: Sensitivity, names: Vocabulary) -> None:
    table(
        ["Output", "Input", "Alone", "With others", "Direction"],
        (
            [None if place else output, name, *(percent(max(x, 0)) for x in (own.first, own.total)), own.direction]
            for output, effects in study.outputs.items()
            for place, (name, own) in enumerate(sorted(effects.items(), key=lambda each: -each[1].total))
        ),
    )
    say(f"Shares of each output's variance. Outside the model's domain: {percent(study.share_outside)} of the samples.")


def _sweep(study: Grid, names: Vocabulary) -> None:
    ((name, steps),), statuses = study.axes.items(), study.domain["status"]

    def cell(own: Mapping[str, Any], row: int) -> object:
        if "lower" not in own or own["lower"][row] is None:
            return own["value"][row]
        return f"{number(own['value'][row])} ({number(own['lower'][row])} to {number(own['upper'][row])})"

    table(
        [*(_title(each, names) for each in [name, *study.outputs]), "Verdict", "Domain"],
        (
            [step, *(cell(own, row) for own in study.outputs.values()), Verdict(study.verdict[row]), statuses[row]]
            for row, step in enumerate(steps)
        ),
    )


def _map(study: Grid, names: Vocabulary) -> None:
    (x, across), (y, up) = study.axes.items()
    marks = [
        "." if status == "outside" else _MARKS[word]
        for word, status in zip(study.verdict, study.domain["status"], strict=True)
    ]
    ends = [own if isinstance(own, str) else number(own) for own in across]
    evenly = isinstance(across[0], float) and len(across) > 5
    gap = " " if len(across) <= 32 else ""
    table(
        [_title(y, names), f"{_title(x, names)}: {f'{ends[0]} to {ends[-1]}' if evenly else ', '.join(ends)}"],
        ([up[row], gap.join(marks[row * len(across) : (row + 1) * len(across)])] for row in reversed(range(len(up)))),
    )
    say("# ok   x not_ok   ? not_decidable   . outside the domain   - no limits")
    say(tally(Counter(study.verdict)), "bold")


def comparison(result: Mapping[str, Any]) -> None:
    for name, own in result["outputs"].items():
        best = sorted(own["candidates"], key=lambda each: -each["f_score"])[:_BEST_SHOWN]
        say(f"{name}: the best {len(best)} of {len(own['candidates'])}, on {own['rows']:,} rows", "bold")
        table(
            ["Classifier", "F-score", "SD", "AUC"], ([c["name"], c["f_score"], c["f_score_sd"], c["auc"]] for c in best)
        )
    test = result["friedman"]
    table(["Classifier", "Mean rank"], sorted(test["mean_ranks"].items(), key=lambda each: each[1]))
    say(f"Friedman test: p = {number(test['p_value'], 2)}")
    label_synthetic(result["synthetic"])
