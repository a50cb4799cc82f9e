"""Planning runs: the space that a request and the data leave open, and the runs within it."""

from typing import Any

import numpy as np
import sqlalchemy as sa

from jointwise.contract.adaptation import Plan, PlanRequest
from jointwise.contract.batch_files import TableFormat
from jointwise.contract.errors import InvalidInput
from jointwise.contract.fields import label_key, label_text
from jointwise.contract.process import FAILED_COLUMN, ProcessSpec
from jointwise.core.adaptation.plans import Setting, Space, latin_hypercube, most_uncertain
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.region import Region
from jointwise.files.exports import as_table
from jointwise.services.catalogue import Catalogue
from jointwise.services.runs import gather
from jointwise.store import datasets, processes
from jointwise.store.database import Database
from jointwise.store.processes import StoredProcess


def plan(database: Database, catalogue: Catalogue, name: str, request: PlanRequest) -> Plan:
    with database.reading() as connection:
        catalogue.refresh(connection)
        owner = processes.get(connection, name)
        spec = owner.process
        version = catalogue.serving(connection, name, None).version if spec.live_version else None
        domain = version.model.domain if version else _domain_of_the_data(connection, owner)
    given = _given_choices(request, spec, domain)
    space = _space(request, given, spec, domain)
    count = request.count if space.dimensions else 1
    if version and space.dimensions and not _leaves(version.model.domain, space, request, given):
        unit, design = most_uncertain(version.model, space, count, request.seed, not request.ranges), "most_uncertain"
    else:
        unit, design, version = latin_hypercube(space.dimensions, count, request.seed), "latin_hypercube", None
    columns = space.columns(unit)
    rows = [{variable.name: columns[variable.name][row] for variable in spec.inputs} for row in range(count)]
    return Plan.model_validate(
        {"rows": rows, "design": design, "version": version and version.number, "synthetic": spec.synthetic}
    )


def plan_as_table(
    database: Database, catalogue: Catalogue, name: str, request: PlanRequest, format: TableFormat
) -> bytes:
    """With empty columns for the results, so that it uploads as a dataset once they are filled in."""
    with database.reading() as connection:
        spec = processes.get(connection, name).process
    if any(variable.lag for variable in spec.inputs):
        raise InvalidInput("A table cannot hold a plan with lagged inputs. Ask for JSON.")
    titles = [*(variable.header for variable in spec.variables), *spec.extra_columns, FAILED_COLUMN]
    blanks = [""] * (len(titles) - len(spec.inputs))
    rows = plan(database, catalogue, name, request).rows
    return as_table(format, titles, ([*row.values(), *blanks] for row in rows))


def open_space(request: PlanRequest, spec: ProcessSpec, domain: Domain) -> Space:
    """Each category varies on its own, and not only in the combinations that the data has."""
    given = {name: list(labels) for name, labels in domain.labels.items()} | _given_choices(request, spec, domain)
    return _space(request, given, spec, domain)


def _domain_of_the_data(connection: sa.Connection, owner: StoredProcess) -> Domain | None:
    stored = [each for each in datasets.of_process(connection, owner.id).values() if not each.summary.archived]
    if not any(each.summary.rows > each.summary.counts["unusable"] for each in stored):
        return None
    return Domain.fit(gather(connection, stored, owner.process).runs.points)


def _given_choices(request: PlanRequest, spec: ProcessSpec, domain: Domain | None) -> dict[str, list[Any]]:
    """What the request fixes or lists, categories spelt as the data spells them."""
    kinds = {variable.name: variable.kind for variable in spec.inputs}
    named = [*request.fixed, *request.ranges, *request.choices]
    for name in named:
        if name not in kinds:
            raise InvalidInput(f"'{name[:200]}' is not an input. The inputs are: {', '.join(kinds)}.")
        if named.count(name) > 1:
            raise InvalidInput(f"'{name}' is given twice. Put it in only one of fixed, ranges and choices.")
        if name in request.ranges and kinds[name] == "category":
            raise InvalidInput(f"'{name}' is a category, so it has no range. Put it in fixed or choices.")
    given: dict[str, list[Any]] = {name: [value] for name, value in request.fixed.items()} | request.choices
    for name, values in given.items():
        if kinds[name] == "category":
            seen = {label_key(label): label for label in (domain.labels.get(name, []) if domain else [])}
            given[name] = [seen.get(label_key(value)) or label_text(value) for value in values]
        elif any(isinstance(value, str) for value in values):
            raise InvalidInput(f"'{name}' must be a number.")
    return given


def _regions_asked_for(domain: Domain, given: dict[str, list[Any]]) -> dict[tuple[str, ...], Region]:
    return {
        labels: region
        for labels, region in domain.regions.items()
        if all(label in given.get(name, [label]) for name, label in zip(domain.category_names, labels, strict=True))
    }


def _space(request: PlanRequest, given: dict[str, list[Any]], spec: ProcessSpec, domain: Domain | None) -> Space:
    """What the request leaves open is taken from the data, within the categories asked for where it has them."""
    spans = {name: (bounds.min, bounds.max) for name, bounds in request.ranges.items()}
    choices: list[list[Setting]] = [[{name: value} for value in values] for name, values in given.items()]
    if domain:
        asked = _regions_asked_for(domain, given) or domain.regions
        free = [(index, name) for index, name in enumerate(domain.category_names) if name not in given]
        combinations = sorted({tuple(labels[index] for index, _ in free) for labels in asked})
        choices.append(
            [{name: label for (_, name), label in zip(free, labels, strict=True)} for labels in combinations]
        )
        for names, levels in domain.factors.linked() if domain.factors else []:
            if not (given.keys() | spans.keys()) & set(names):
                choices.append([dict(zip(names, level, strict=True)) for level in levels])
        chosen = {name for options in choices for name in options[0]}
        low, high = np.min([r.low for r in asked.values()], axis=0), np.max([r.high for r in asked.values()], axis=0)
        for name, span in zip(domain.number_names, zip(low.tolist(), high.tolist(), strict=True), strict=True):
            if name not in chosen:
                spans.setdefault(name, span)
    covered = spans.keys() | {name for options in choices for name in options[0]}
    if absent := [variable.name for variable in spec.inputs if variable.name not in covered]:
        raise InvalidInput(f"No data says how {', '.join(absent)} may vary. Give each in ranges, choices or fixed.")
    choices += [[{name: low}] for name, (low, high) in spans.items() if low == high]
    return Space({name: span for name, span in spans.items() if span[0] < span[1]}, choices)


def _leaves(domain: Domain, space: Space, request: PlanRequest, given: dict[str, list[Any]]) -> bool:
    """Whether the request goes where the model has never been, and so cannot say what it lacks."""
    described = domain.describe()
    if described.keys() - space.columns(np.zeros((1, space.dimensions))).keys():
        return True
    if not _regions_asked_for(domain, given):
        return True
    for name, values in (given | {name: [bounds.min, bounds.max] for name, bounds in request.ranges.items()}).items():
        if (seen := described.get(name)) is None:
            return True
        if "categories" in seen:
            if set(values) - set(seen["categories"]):
                return True
        elif max(seen["min"] - min(values), max(values) - seen["max"]) > 0.1 * (seen["max"] - seen["min"]):
            return True
    return False
