"""A process's definition, from a file's proposal, what is already stored and the command's options."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jointwise.cli.options import LimitOptions, pairs_option
from jointwise.cli.pairs import Vocabulary, listed
from jointwise.contract.errors import Conflict, InvalidInput

if TYPE_CHECKING:
    from jointwise.contract.process import Process, ProcessSpec

Words = list[str] | None
_PANEL = "What the columns mean"


@dataclass
class Roles:
    outputs: Annotated[Words, typer.Option(metavar="A,B", help="The result columns.")] = None
    inputs: Annotated[Words, typer.Option(metavar="C,D", help="The settings. Proposed when absent.")] = None


@dataclass
class Judging(LimitOptions):
    """What applies at once, with no training."""

    ok: Annotated[Words, pairs_option("--ok", "OUTPUT=LABEL", "A class's good label. Repeat it for more.")] = None
    confidence: Annotated[float | None, typer.Option(help="Of intervals and verdicts; 0.9 at first.")] = None


@dataclass
class Meaning:
    valid_min: Annotated[Words, pairs_option("--valid-min", "OUTPUT=X", "A run below this has failed.", _PANEL)] = None
    valid_max: Annotated[Words, pairs_option("--valid-max", "OUTPUT=X", "A run above this has failed.", _PANEL)] = None
    unit: Annotated[Words, pairs_option("--unit", "NAME=UNIT", "A unit that the header lacks.", _PANEL)] = None
    categories: Annotated[
        Words, typer.Option(metavar="C,D", help="Inputs whose numbers are codes.", rich_help_panel=_PANEL)
    ] = None
    group_by: Annotated[
        Words, typer.Option(metavar="C,D", help="Rows equal in these are replicates.", rich_help_panel=_PANEL)
    ] = None
    missing: Annotated[
        Words, typer.Option(metavar="TEXT", help="A cell that means no value, such as -99.", rich_help_panel=_PANEL)
    ] = None


def with_variables(stored: "Process", proposed: "ProcessSpec", roles: Roles) -> "ProcessSpec":
    """The stored process with the variables that were asked for. Those that it has stay as they are."""

    def asked(own: list[Any], wanted: list[Any]) -> list[Any]:
        headers = {variable.source[0] for variable in wanted}
        kept = [variable for variable in own if variable.source[0] in headers]
        return kept + [new for new in wanted if all(new.source[0] != old.source[0] for old in kept)]

    outputs = asked(stored.outputs, proposed.outputs) if roles.outputs else stored.outputs
    judged = [own.name for own in stored.outputs if own not in outputs and _is_judged(own)]
    if judged and stored.live_version:
        raise Conflict(
            f"The process exists and has limits on {', '.join(judged)}, which --outputs leaves out. "
            "Name those too, or make another process with --process."
        )
    added = {own.source for own in outputs if own not in stored.outputs}
    inputs = asked(stored.inputs, proposed.inputs) if roles.inputs else stored.inputs
    return stored.model_copy(update={"inputs": [own for own in inputs if own.source not in added], "outputs": outputs})


def _is_judged(output: Any) -> bool:
    return bool(output.limits or output.valid or output.acceptable)


def with_options(spec: "ProcessSpec", judging: Judging, meaning: Meaning) -> "ProcessSpec":
    from jointwise.contract.process import ProcessSpec

    words, fields = Vocabulary(spec.variables), spec.model_dump(include=set(ProcessSpec.model_fields))

    def variable(name: str, *roles: str) -> dict[str, Any]:
        known: dict[str, dict[str, Any]] = {own["name"]: own for role in roles for own in fields[role]}
        if name not in known:
            raise InvalidInput(f"'{name}' is not among the {' and '.join(roles)}: {', '.join(known)}.")
        return known[name]

    for field, given in (("limits", judging), ("valid", LimitOptions(meaning.valid_min, meaning.valid_max))):
        for name, bounds in words.limits(given).items():
            output = variable(name, "outputs")
            merged = (output[field] or {}) | bounds
            output[field] = merged if any(bound is not None for bound in merged.values()) else None
    labels = [words.split(word) for word in judging.ok or []]
    for name in dict(labels):
        variable(name, "outputs").update(kind="class", ok=[label for own, label in labels if own == name])
    for name, unit in words.texts(meaning.unit).items():
        variable(name, "inputs", "outputs")["unit"] = unit
    for name in listed(meaning.categories):
        variable(words.name(name), "inputs")["kind"] = "category"
    if meaning.group_by is not None:
        fields["group_by"] = [words.name(name) for name in listed(meaning.group_by)]
    fields["missing"] = list(dict.fromkeys([*fields["missing"], *(meaning.missing or [])]))
    if judging.confidence is not None:
        fields["confidence"] = judging.confidence
    return ProcessSpec.model_validate(fields)


def trains_alike(one: "ProcessSpec", other: "ProcessSpec") -> bool:
    """Whether they differ only in what needs no training."""
    learned: dict[str, Any] = dict.fromkeys(["inputs", "group_by", "series", "missing", "sufficiency"], True)
    first, second = (
        (spec.model_dump(include=learned), [own.model_dump(exclude={"limits"}) for own in spec.outputs])
        for spec in (one, other)
    )
    return first == second
