"""One card for all the zones of a model."""

from typing import Any

import numpy as np

from jointwise.contract.training import Findings, OutputCard
from jointwise.core.knowledge import Knowledge
from jointwise.core.metrics import score
from jointwise.core.surrogates.protocol import Estimate


def summarise(knowledge: Knowledge) -> Findings:
    """Metrics are pooled over the zones' held-out rows. The rest of an output's card is the last zone's."""
    findings = [zone.findings.model_copy(update={"rows": len(zone.runs)}) for zone in knowledge.zones]
    if len(findings) == 1:
        return findings[0]
    inputs: dict[str, dict[str, Any]] = {}
    for name, first in findings[0].inputs.items():
        seen = [each.inputs[name] for each in findings]
        if "categories" in first:
            inputs[name] = {"categories": sorted({label for each in seen for label in each["categories"]})}
        else:
            inputs[name] = {"min": min(each["min"] for each in seen), "max": max(each["max"] for each in seen)}
    outputs = {name: _pooled(knowledge, name) for name in findings[0].outputs}
    rows = sum(each.rows for each in findings)
    return findings[-1].model_copy(update={"rows": rows, "inputs": inputs, "outputs": outputs, "warnings": []})


def _pooled(knowledge: Knowledge, name: str) -> OutputCard:
    cards = [zone.findings.outputs[name] for zone in knowledge.zones]
    residuals = np.concatenate([zone.residuals[name] for zone in knowledge.zones])
    truth = np.concatenate([zone.runs.outputs[name] for zone in knowledge.zones])[~np.isnan(residuals)]
    held_out = truth - residuals[~np.isnan(residuals)]
    covered = [(card.metrics.coverage, card.rows) for card in cards if card.metrics.coverage is not None]
    coverage = sum(share * rows for share, rows in covered) / sum(rows for _, rows in covered) if covered else None
    pooled = {
        "rows": len(truth),
        "metrics": score(truth, Estimate(held_out, np.zeros(len(truth))), coverage),
        "sufficient": all(card.sufficient for card in cards),
        "warnings": [f"Zone {number}: {text}" for number, card in enumerate(cards, 1) for text in card.warnings],
    }
    return cards[-1].model_copy(update=pooled)
