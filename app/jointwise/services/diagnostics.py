"""The held-out points behind a card, an adaptation's before and after, and the regions trained on."""

from collections import defaultdict
from functools import reduce

import numpy as np

from jointwise.contract.adaptation import Range
from jointwise.contract.diagnostics import MAX_POINTS, HeldOut, OutputPoints, TrainedDomain, TrainedRegion
from jointwise.contract.errors import NotFound
from jointwise.contract.studies import StudyRequest
from jointwise.contract.training import OutputCard
from jointwise.core.arrays import Floats, evenly_spaced
from jointwise.core.knowledge import Knowledge
from jointwise.core.points import Points
from jointwise.core.runs import Runs
from jointwise.core.studies.question import Question
from jointwise.core.trust.domain import Domain
from jointwise.core.trust.region import INSIDE, Region
from jointwise.core.trust.verdict import OK, REUSE
from jointwise.services.catalogue import Catalogue, load_version
from jointwise.services.studies.explore import question_of
from jointwise.store import parts, processes, versions
from jointwise.store.database import Database

_SETTINGS_TRIED = 1000
_SURE_ENOUGH = 0.97


def held_out(database: Database, name: str, number: int, against_parent: bool) -> HeldOut:
    """`against_parent` keeps the runs that an adaptation added, and sets the parent's predictions beside them."""
    with database.reading() as connection:
        owner = processes.get(connection, name)
        card, parent = versions.card(connection, owner, number), None
        if against_parent:
            if not (card.adaptation and card.parent):
                raise NotFound(f"Version {number} was not adapted from another, so it has no before and after.")
            parent = load_version(connection, owner, card.parent).model
        zones = Knowledge.from_part(parts.load(connection, versions.get(connection, owner, number).manifest)).zones
    runs, outputs = reduce(Runs.then, [zone.runs for zone in zones]), {}
    assert runs.origins is not None
    wanted = np.isin(runs.origins[:, 0], card.adaptation["datasets"]) if parent and card.adaptation else True
    for output, own in card.outputs.items():
        if not isinstance(own, OutputCard):
            continue
        residuals = np.concatenate([zone.residuals[output] for zone in zones])
        every = np.flatnonzero(~np.isnan(residuals) & wanted)
        rows = every[evenly_spaced(len(every), MAX_POINTS)]
        actual = runs.outputs[output][rows]
        outputs[output] = OutputPoints(
            unit=own.unit,
            rows=len(every),
            actual=actual.tolist(),
            predicted=(actual - residuals[rows]).tolist(),
            before=parent and (parent.value(runs.points.take(rows), output).tolist() if len(rows) else []),
            failed=runs.failed[rows].tolist(),
            dataset=runs.origins[rows, 0].tolist(),
            row=runs.origins[rows, 1].tolist(),
        )
    return HeldOut(version=number, synthetic=card.synthetic, outputs=outputs)


def trained_domain(database: Database, catalogue: Catalogue, name: str, number: int) -> TrainedDomain:
    with database.reading() as connection:
        catalogue.refresh(connection)
        serving = catalogue.serving(connection, name, number)
    model, question = serving.version.model, question_of(serving, StudyRequest())
    domain, of_zones = model.domain, defaultdict[tuple[str, ...], list[Region]](list)
    for zone in model.zones:
        for labels, region in zone.domain.regions.items():
            of_zones[labels].append(region)
    regions = []
    for labels, own in sorted(of_zones.items(), key=lambda item: -len(item[1][0].settings)):
        settings = np.vstack([region.settings for region in own])
        categories = dict(zip(domain.category_names, labels, strict=True))
        spans = zip(domain.number_names, settings.min(axis=0).tolist(), settings.max(axis=0).tolist(), strict=True)
        typical = _typical(question, domain, labels, own[0], _SETTINGS_TRIED // len(of_zones))
        regions.append(
            TrainedRegion(
                categories=categories,
                ranges={input_name: Range(min=low, max=high) for input_name, low, high in spans},
                typical=categories | dict(zip(domain.number_names, typical.tolist(), strict=True)),
            )
        )
    return TrainedDomain(
        version=number, synthetic=serving.synthetic, regions=regions, linked=sorted(domain.linked_names)
    )


def _typical(question: Question, domain: Domain, labels: tuple[str, ...], region: Region, most: int) -> Floats:
    """Of the `most` central settings: the first that is safely ok and needs no run, else the likeliest to be ok."""
    remoteness = np.abs((region.settings - np.median(region.settings, axis=0)) / region.scale).sum(axis=1)
    central = region.settings[np.argsort(remoteness, kind="stable")[:most]]
    categories = np.tile(np.array(labels, str), (len(central), 1))
    check = question.check(Points(domain.number_names, central, domain.category_names, categories))
    trusted = (check.domain.status == INSIDE) & (check.action == REUSE)
    merit = 2 * (check.verdict == OK) + np.minimum(np.nan_to_num(check.p_ok), _SURE_ENOUGH) + trusted / 2
    chosen: Floats = central[merit.argmax()]
    return chosen
