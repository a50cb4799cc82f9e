"""Verdicts and measured results over time, at a cost that does not grow with the record."""

import time
from datetime import UTC, datetime

import numpy as np

from jointwise.contract.trends import MeasuredOutput, Period, ProductionResults, TrendQuery, VerdictTrend
from jointwise.core.trust.region import OUTSIDE
from jointwise.services.catalogue import Catalogue
from jointwise.store import observations, processes, trends
from jointwise.store.database import Database
from jointwise.store.tables import DECISION_COUNTS

MOST_DECISIONS_READ = 50_000
# A period is sampled in this many places, so that its first moments do not stand for all of it.
_SPANS_A_PERIOD = 5


def verdict_trend(database: Database, name: str, query: TrendQuery) -> VerdictTrend:
    step = query.hours * 3_600_000 // (query.periods * _SPANS_A_PERIOD)
    length = step * _SPANS_A_PERIOD
    end = (time.time_ns() // 1_000_000 // length + 1) * length
    with database.reading() as connection:
        process_id = processes.get(connection, name).id
        spans = [trends.Span(process_id, at, at + step) for at in range(end - query.periods * length, end, step)]
        sizes = np.array([trends.decisions_within(connection, span) for span in spans])
        read = np.minimum(sizes, _fair_share(sizes.tolist(), MOST_DECISIONS_READ))
        sums = np.zeros((len(spans), len(DECISION_COUNTS)))
        for index in np.flatnonzero(read).tolist():
            sums[index] = trends.counts_of_the_first(connection, spans[index], int(read[index]))
    sums *= (sizes / np.maximum(read, 1))[:, None]
    totals = sums.reshape(query.periods, _SPANS_A_PERIOD, -1).sum(axis=1).round().astype(int)
    sampled = ((read < sizes) | (sizes > trends.MOST_COUNTED)).reshape(query.periods, -1).any(axis=1)
    periods = [
        Period(
            start=datetime.fromtimestamp(span.start / 1000, UTC),
            counts=dict(zip(DECISION_COUNTS, counts, strict=True)),
            estimated=estimated,
        )
        for span, counts, estimated in zip(spans[::_SPANS_A_PERIOD], totals.tolist(), sampled.tolist(), strict=True)
    ]
    return VerdictTrend(period_seconds=length / 1000, periods=periods)


def _fair_share(sizes: list[int], budget: int) -> int:
    """The most that each may take, once the small ones have taken all they have."""
    for served, size in enumerate(sorted(sizes)):
        if size > (share := budget // (len(sizes) - served)):
            return share
        budget -= size
    return max(sizes)


def production_results(database: Database, catalogue: Catalogue, name: str, limit: int) -> ProductionResults:
    with database.reading() as connection:
        catalogue.refresh(connection)
        live = catalogue.serving(connection, name, None)
        latest = observations.latest_production(connection, live.process_id, limit)
    version, confidence, outputs = live.version, live.process.confidence, {}
    if latest := [each for each in latest if version.can_read(each.inputs)]:
        check = version.model.check(version.points([each.inputs for each in latest]), {}, confidence, explain=False)
        for variable in version.spec.outputs:
            if (own := check.outputs.get(variable.name)) is None:
                continue
            inside = np.flatnonzero((check.domain.status != OUTSIDE) & (own.domain.status != OUTSIDE))
            rows = [row for row in inside.tolist() if variable.name in latest[row].record.outputs]
            records = [latest[row].record for row in rows]
            outputs[variable.name] = MeasuredOutput(
                unit=variable.unit,
                observation=[record.id for record in records],
                created_at=[record.created_at for record in records],
                measured=[float(record.outputs[variable.name]) for record in records],
                predicted=own.estimate.value[rows].tolist(),
                lower=own.lower[rows].tolist(),
                upper=own.upper[rows].tolist(),
            )
    return ProductionResults(version=version.number, synthetic=live.synthetic, confidence=confidence, outputs=outputs)
